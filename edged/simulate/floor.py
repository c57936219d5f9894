"""The plan of the simulated floor, in metres.

+---------+-------------+---------+
| kitchen     lounge    |  study  |
+---   ---+-------   ---+---   ---+
|              hall               |
+----   ----+--   --+-----   -----+
|  bedroom  | bath  |  workshop   |
+-----------+-------+-------------+
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Point = tuple[float, float]

WIDTH_M, DEPTH_M = 14.0, 10.0
DOOR_WIDTH_M = 0.9


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    def inset(self, metres: float) -> "Box":
        return Box(self.west + metres, self.south + metres, self.east - metres, self.north - metres)

    @property
    def centre(self) -> Point:
        return (self.west + self.east) / 2, (self.south + self.north) / 2


ROOMS = {
    "kitchen": Box(0, 6, 4, 10),
    "lounge": Box(4, 6, 10, 10),
    "study": Box(10, 6, 14, 10),
    "hall": Box(0, 4, 14, 6),
    "bedroom": Box(0, 0, 5, 4),
    "bath": Box(5, 0, 8, 4),
    "workshop": Box(8, 0, 14, 4),
}
DOORS: dict[tuple[str, str], Point] = {
    ("kitchen", "lounge"): (4, 8),
    ("kitchen", "hall"): (2, 6),
    ("lounge", "hall"): (8, 6),
    ("study", "hall"): (12, 6),
    ("bedroom", "hall"): (2.5, 4),
    ("bath", "hall"): (6.5, 4),
    ("workshop", "hall"): (11, 4),
}
LAYOUT = "".join(f"{a}, {b}\n" for a, b in DOORS)  # as a layout file holds it

# Inner walls: the axis that they cut, where they cut it, and their extent along the other axis.
_WALLS = (
    (1, 6, 0, 14),
    (1, 4, 0, 14),
    (0, 4, 6, 10),
    (0, 10, 6, 10),
    (0, 5, 0, 4),
    (0, 8, 0, 4),
)


def room_at(x: float, y: float) -> str:
    return next(n for n, box in ROOMS.items() if box.west <= x <= box.east and box.south <= y <= box.north)


def walls_between(sources: Floats, places: Floats) -> Floats:
    """How many inner walls cut each straight line, by place and source. A doorway is no wall."""
    start, step = sources[None], places[:, None] - sources[None]
    count = np.zeros(step.shape[:2])
    for axis, position, low, high in _WALLS:
        with np.errstate(divide="ignore", invalid="ignore"):
            share = (position - start[..., axis]) / step[..., axis]
            along = start[..., 1 - axis] + share * step[..., 1 - axis]
        cut = (share > 0) & (share < 1) & (along >= low) & (along <= high)
        for door in DOORS.values():
            if door[axis] == position:
                cut &= abs(along - door[1 - axis]) > DOOR_WIDTH_M / 2
        count += cut
    return count
