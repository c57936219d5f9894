"""Reads the list of surveys as an experienced surveyor would: what is missing, and what looks wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median_high

from edged.store.sessions import Visit

ENOUGH_SCANS = 10  # of a room: twice the fewest that training takes
ANOTHER_DAY_S = 12 * 3600
NAMED_ROOMS = 6  # in one piece of advice

FEWEST_SCANS = 5  # for a visit's mean levels to say anything
FLOOR_DBM = -105
# A visit is suspect if another room is this much nearer than its own...
SUSPECT_RATIO = 0.7
# ...and its ratio is this share of the site's usual one, which is low where a room's visits differ anyway.
UNUSUAL_SHARE = 0.4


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

    judged = [visit for visit in visits if visit["scans"] >= FEWEST_SCANS and visit["levels"]]
    column = {key: i for i, key in enumerate({key for visit in judged for key in visit["levels"]})}
    shapes = np.zeros((len(judged), len(column)), np.float32)
    for shape, visit in zip(shapes, judged, strict=True):
        # The strong transmitters count most, and unit length cancels a louder or softer day.
        power = np.maximum(np.array(list(visit["levels"].values())) - FLOOR_DBM, 1) ** 1.5
        shape[[column[key] for key in visit["levels"]]] = power / np.linalg.norm(power)
    rooms, sessions = (np.array([visit[name] for visit in judged]) for name in ("room", "session"))
    nearest = []
    for shape, visit in zip(shapes, judged, strict=True):
        heard = shape.nonzero()[0]
        distance = np.sqrt(np.maximum(1 - shapes[:, heard] @ shape[heard], 1e-6))
        distance[sessions == visit["session"]] = np.inf  # one day and one scanner make any two rooms alike
        own = rooms == visit["room"]
        to_own, to_others = distance[own].min(), np.where(own, np.inf, distance)
        if to_own < np.inf:
            nearest.append((visit, judged[to_others.argmin()]["room"], to_others.min() / to_own))
    usual = median_high(ratio for *_, ratio in nearest) if nearest else 0
    limit = min(SUSPECT_RATIO, UNUSUAL_SHARE * usual)
    return {(visit["session"], visit["room"]): room for visit, room, ratio in nearest if ratio < limit}
