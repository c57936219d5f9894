"""Reads the list of surveys as an experienced surveyor would: what is missing, and what looks wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from edged.store.sessions import Visit

ENOUGH_SCANS = 10  # of a room: twice the fewest that training takes
ANOTHER_DAY_S = 12 * 3600
NAMED_ROOMS = 6  # in one piece of advice

FEWEST_SCANS = 5  # for a visit's mean levels to say anything
FEWEST_SHARED = 3
# A visit is suspect if another room is this much nearer than its own. On five real indoor data sets, that
# catches nine wrong labels in ten, and flags up to four right labels in a hundred.
SUSPECT_RATIO = 0.55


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
        advice.append(f"Record more of {_some(thin)}: a room needs {ENOUGH_SCANS} scans or more.")
    if max(rooms_by_session.values()) == 1:
        advice.append(
            "Take a tour, to teach the doors and the pace of a walk: `edged survey tour ROOM ROOM...`."
        )
    if one_day:
        advice.append(f"Record {_some(one_day)} again on another day, since levels drift.")
    return advice


def _some(rooms: Sequence[str]) -> str:
    more = f" and {len(rooms) - NAMED_ROOMS} more" if len(rooms) > NAMED_ROOMS else ""
    return ", ".join(rooms[:NAMED_ROOMS]) + more


def suspects(visits: Iterable[Visit]) -> dict[tuple[int, str], str]:
    """For each session and room that is far more like another room than like its own: that other room."""
    import numpy as np

    judged = [visit for visit in visits if visit["scans"] >= FEWEST_SCANS]
    row = {key: i for i, key in enumerate({key for visit in judged for key in visit["levels"]})}
    levels = np.full((len(row), len(judged)), np.nan, np.float32)
    for i, visit in enumerate(judged):
        levels[[row[key] for key in visit["levels"]], i] = list(visit["levels"].values())
    rooms, found = np.array([visit["room"] for visit in judged]), {}
    for i, visit in enumerate(judged):
        its = levels[[row[key] for key in visit["levels"]]]
        squares = (its - its[:, [i]]) ** 2  # NaN where the other visit did not hear it, or did not listen
        shared = np.isfinite(squares).sum(axis=0)
        distance_db = np.sqrt(np.nansum(squares, axis=0) / np.maximum(shared, 1))
        distance_db[shared < max(FEWEST_SHARED, len(its) / 2)] = distance_db[i] = np.inf
        own, nearest = rooms == visit["room"], int(distance_db.argmin())
        if own.sum() > 1 and distance_db[nearest] < SUSPECT_RATIO * distance_db[own].min():
            found[visit["session"], visit["room"]] = judged[nearest]["room"]
    return found
