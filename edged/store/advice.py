"""What the surveys still lack."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from edged.phrases import some
from edged.store.sessions import Visit

ENOUGH_SCANS = 10  # of a room: twice the fewest that training takes
ANOTHER_DAY_S = 12 * 3600
NAMED_ROOMS = 6  # in one piece of advice


def what_next(visits: Iterable[Visit]) -> list[str]:
    """What to survey next, the most useful first."""
    by_room: defaultdict[str, list[Visit]] = defaultdict(list)
    for visit in visits:
        if visit["scans"]:
            by_room[visit["room"]].append(visit)
    if len(by_room) < 2:
        return [f"Record {'another' if by_room else 'a'} room with `edged survey ROOM`. A model needs two."]
    scans = Counter({room: sum(visit["scans"] for visit in its) for room, its in by_room.items()})
    thin = [room for room, count in reversed(scans.most_common()) if count < ENOUGH_SCANS]
    one_day = [
        room
        for room, its in by_room.items()
        if max(visit["end"] for visit in its) - min(visit["start"] for visit in its) < ANOTHER_DAY_S
    ]
    rooms_by_session = Counter(visit["session"] for its in by_room.values() for visit in its)
    advice = []
    if thin:
        advice.append(f"Record more of {some(thin, NAMED_ROOMS)}: a room needs {ENOUGH_SCANS} scans or more.")
    if max(rooms_by_session.values()) == 1:
        advice.append(
            "Take a tour, to teach the doors and the pace of a walk: `edged survey tour ROOM ROOM...`."
        )
    if one_day:
        advice.append(f"Record {some(one_day, NAMED_ROOMS)} again on another day, since levels drift.")
    return advice
