"""The layout: which rooms have a door between them, and its text form."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from edged.errors import EdgedError

MAX_BYTES = 1 << 20  # some 30,000 doors

_EXAMPLE = (
    "Write two rooms and optionally the metres between them, such as `kitchen, hall, 4`. "
    "Use commas if a name has a space, and double quotes round one with a comma or a #."
)
_QUOTED = re.compile(r'"[^"]*"')
_COMMENT = re.compile(rf"({_QUOTED.pattern})|#.*")
_SPACED_WITH_DECIMAL_COMMA = re.compile(r"[^,;\s]* +[^,;\s]* +\d+,\d+ ?m?")  # hall study 4,5
_ROOM_HEADINGS = re.compile(r"(from|source),(to|target|dest.*)", re.IGNORECASE)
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
        doors = parse_layout(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise EdgedError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except EdgedError as error:
        raise EdgedError(f"{path}: {error}") from None
    if not doors:
        raise EdgedError(f"{path} holds no doors. Write one a line, such as `kitchen, hall`.")
    return doors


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
    unquoted = _QUOTED.sub("", line.strip())
    marks = "" if _SPACED_WITH_DECIMAL_COMMA.fullmatch(unquoted) else "\t;,"
    separator = next((mark for mark in marks if mark in unquoted), " ")
    row = next(csv.reader([line.strip()], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row if cell.strip()]


def _is_header(cells: Sequence[str]) -> bool:
    """A title, or the names of the columns."""
    if len(cells) == 1 or _ROOM_HEADINGS.fullmatch(",".join(cells[:2])):
        return True
    return bool(cells[2:] and _LENGTH_HEADING.fullmatch(cells[2]))


def _door(cells: Sequence[str]) -> Door:
    a, b, *rest = cells
    if not rest:
        return Door(a, b)
    if not (metres := _METRES.fullmatch(" ".join(rest))):
        raise ValueError(rest)
    return Door(a, b, float(metres[1].replace(",", ".")))
