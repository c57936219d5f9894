"""Where the scanner is carried: the papers' two survey schemes, and a walk through the doors."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from edged.simulate.floor import DOORS, ROOMS, Floats, Point

WALKING_M_PER_S = 1.0
SURVEYING_M_PER_S = 0.5
BORDER_SPACING_M = 2.5  # the Wi-Fi paper's 2-3 m
_FROM_WALLS_M = 0.4


@dataclass(frozen=True)
class Track:
    """Straight moves between waypoints, with times in seconds from the start."""

    times_s: Floats
    waypoints: Floats

    def at(self, times_s: Floats | float) -> Floats:
        return np.stack([np.interp(times_s, self.times_s, axis) for axis in self.waypoints.T], axis=-1)


def stand(point: Point) -> Track:
    return Track(np.zeros(1), np.array([point], dtype=float))


def border_points(room: str) -> list[Point]:
    """The corners of the room, and points along its walls between them."""
    west, south, east, north = ROOMS[room].inset(_FROM_WALLS_M)
    points = []
    for a, b in pairwise([(west, south), (east, south), (east, north), (west, north), (west, south)]):
        steps = max(1, round(math.dist(a, b) / BORDER_SPACING_M))
        points += [(x, y) for x, y in np.linspace(a, b, steps, endpoint=False).tolist()]
    return points


def roam(room: str, seconds: float, rng: np.random.Generator) -> Track:
    """Stroll about one room."""
    path = _Path(_somewhere_in(room, rng))
    while path.now_s < seconds:
        path.go(_somewhere_in(room, rng), SURVEYING_M_PER_S)
    return path.track()


def walk(seconds: float, stay_s: float, rng: np.random.Generator) -> Track:
    """Visit every room in a random order, again and again, pottering about in each for about `stay_s`."""
    room = "hall"
    path = _Path(_somewhere_in(room, rng))
    while path.now_s < seconds:
        for goal in rng.permutation(list(ROOMS)).tolist():
            for point in _way_between(room, goal):
                path.go(point, WALKING_M_PER_S)
            room, leave_s = goal, path.now_s + stay_s * rng.uniform(0.5, 1.5)
            while path.now_s < leave_s:
                path.go(_somewhere_in(room, rng), WALKING_M_PER_S)
                path.pause(min(rng.uniform(2, 15), stay_s))
    return path.track()


class _Path:
    def __init__(self, start: Point) -> None:
        self.now_s = 0.0
        self._times_s, self._points = [0.0], [start]

    def go(self, point: Point, m_per_s: float) -> None:
        self._arrive(point, math.dist(self._points[-1], point) / m_per_s)

    def pause(self, seconds: float) -> None:
        self._arrive(self._points[-1], seconds)

    def track(self) -> Track:
        return Track(np.array(self._times_s), np.array(self._points))

    def _arrive(self, point: Point, after_s: float) -> None:
        self.now_s += after_s
        self._times_s.append(self.now_s)
        self._points.append(point)


def _somewhere_in(room: str, rng: np.random.Generator) -> Point:
    box = ROOMS[room].inset(_FROM_WALLS_M)
    return rng.uniform(box.west, box.east), rng.uniform(box.south, box.north)


def _way_between(a: str, b: str) -> list[Point]:
    """A point on each side of each door. Every room has a door to the hall."""
    if a == b:
        return []
    door = DOORS.get((a, b)) or DOORS.get((b, a))
    if door is None:
        return _way_between(a, "hall") + _way_between("hall", b)
    x, y = door
    boxes = (ROOMS[room].inset(_FROM_WALLS_M) for room in (a, b))
    return [(min(max(x, box.west), box.east), min(max(y, box.south), box.north)) for box in boxes]
