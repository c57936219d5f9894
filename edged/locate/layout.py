"""The layout: which rooms have a door between them, and its text form."""

import csv
import heapq
import io
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from edged.errors import EdgedError, did_you_mean

MAX_BYTES = 1 << 20  # some 30,000 doors
USUAL_DOOR_M = 5.0  # between the middles of neighbouring rooms, where the layout does not say

_EXAMPLE = (
    "Write two rooms and optionally the metres between them, such as `kitchen, hall, 4`. "
    "Use commas if a name has a space, and double quotes round one with a comma or a #."
)
_COMMENT = re.compile(r'("[^"]*")|#.*')
_METRES = re.compile(r"(\d{1,6}(?:[.,]\d*)?|\.\d+)\s*m?", re.IGNORECASE)
_LENGTH_HEADING = re.compile(r"m|met(re|er)s?\b.*|dist.*|length.*", re.IGNORECASE)


class Door(NamedTuple):
    a: str
    b: str
    metres: float | None = None


def read_layout(path: str | Path) -> list[Door]:
    with Path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise EdgedError(f"{path} is over {MAX_BYTES >> 20} MiB. Is it the layout?")
    try:
        return parse_layout(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise EdgedError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except EdgedError as error:
        raise EdgedError(f"{path}: {error}") from None


def parse_layout(text: str) -> list[Door]:
    doors: list[Door] = []
    for number, line in enumerate(unicodedata.normalize("NFC", text).splitlines(), 1):
        try:
            cells = _cells(_COMMENT.sub(r"\1", line))
            if cells and (doors or not _is_header(cells)):
                doors.append(_door(cells))
        except (ValueError, csv.Error):
            raise EdgedError(f"line {number} ({line.strip()[:60]!r}) is no door. {_EXAMPLE}") from None
    return doors


def format_layout(doors: Iterable[Door]) -> str:
    text = io.StringIO()
    rows = ([a, b] if metres is None else [a, b, metres] for a, b, metres in doors)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _cells(line: str) -> list[str]:
    unquoted = re.sub(r'"[^"]*"', "", line.strip())
    if re.fullmatch(r"[^,;\s]* +[^,;\s]* +\d+,\d+ ?m?", unquoted):
        unquoted = ""  # the only comma is a decimal one
    separator = next((mark for mark in "\t;," if mark in unquoted), " ")
    row = next(csv.reader([line.strip()], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row if cell.strip()]


def _is_header(cells: Sequence[str]) -> bool:
    """A title, or the names of the columns."""
    if len(cells) == 1 or cells[0].lower() in ("from", "source"):
        return True
    return bool(cells[2:] and _LENGTH_HEADING.fullmatch(cells[2]))


def _door(cells: Sequence[str]) -> Door:
    a, b, *rest = cells
    if not rest:
        return Door(a, b)
    if not (metres := _METRES.fullmatch(" ".join(rest))):
        raise ValueError(rest)
    return Door(a, b, float(metres[1].replace(",", ".")))


def match_layout(doors: Iterable[Door], rooms: Sequence[str]) -> list[Door]:
    """The doors in the survey's spelling. Refuses a misspelt room, and one that cannot be reached."""
    spelling = {room.casefold(): room for room in rooms} | {room: room for room in rooms}

    def spelt(name: str) -> str:
        return spelling.get(name) or spelling.setdefault(name.casefold(), name)

    doors = [Door(spelt(a), spelt(b), metres) for a, b, metres in doors]
    neighbours = _neighbours(doors)
    for name in sorted(neighbours.keys() - set(rooms)):
        # A passage leads somewhere, so an unsurveyed dead end that resembles a room is a slip.
        # So is a passage whose name is a room's but for a letter; "hall 2" beside "hall 1" is not.
        suspects = [
            room
            for room in rooms
            if len(neighbours[name]) == 1 or room not in neighbours or _one_slip_apart(name, room)
        ]
        if hint := did_you_mean(name, suspects):
            raise EdgedError(
                f"The layout names {name!r}, which was not surveyed.{hint} "
                "If not, survey it or remove its door."
            )
    hub = max(rooms, key=lambda room: len(neighbours.get(room, ())))
    reached = _distances(hub, neighbours, stop_at=set())
    if missing := [room for room in rooms if room not in reached]:
        names = ", ".join(map(repr, missing[:5])) + (" and others" if missing[5:] else "")
        raise EdgedError(f"No door in the layout leads from {hub!r} to {names}. Add one: `room, room`.")
    return doors


def _one_slip_apart(name: str, room: str) -> bool:
    same_numbers = re.findall(r"\d+", name) == re.findall(r"\d+", room)
    return same_numbers and SequenceMatcher(None, name.casefold(), room.casefold()).ratio() > 0.87


def links(doors: Iterable[Door], rooms: Sequence[str]) -> list[tuple[int, int, float]]:
    """Pairs of rooms with no surveyed room between them, each weighted by how short the way is."""
    neighbours, place = _neighbours(doors), {room: index for index, room in enumerate(rooms)}
    return [
        (place[room], place[other], min(1.0, USUAL_DOOR_M / max(metres, 1.0)))
        for room in rooms
        for other, metres in _distances(room, neighbours, stop_at=place.keys() - {room}).items()
        if place.get(other, -1) > place[room]
    ]


def _neighbours(doors: Iterable[Door]) -> dict[str, dict[str, float]]:
    neighbours: dict[str, dict[str, float]] = defaultdict(dict)
    for a, b, metres in doors:
        neighbours[a][b] = neighbours[b][a] = USUAL_DOOR_M if metres is None else metres
    return dict(neighbours)


def _distances(start: str, neighbours: dict[str, dict[str, float]], stop_at: set[str]) -> dict[str, float]:
    metres_to, queue = {start: 0.0}, [(0.0, start)]
    while queue:
        so_far, here = heapq.heappop(queue)
        for there, metres in ({} if here in stop_at else neighbours.get(here, {})).items():
            if so_far + metres < metres_to.get(there, math.inf):
                metres_to[there] = so_far + metres
                heapq.heappush(queue, (so_far + metres, there))
    return metres_to
