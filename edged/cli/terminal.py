"""Names, times and tables as a terminal shows them."""

import time
import unicodedata
from collections.abc import Iterable, Sequence

import click

_JOINERS = "\u200c\u200d"  # invisible, but Persian, Indic scripts and emoji are spelt with them


def printable(text: str) -> str:
    """Spell out whatever would move the cursor, recolour or reorder a terminal's text."""
    if text.isprintable():
        return text
    return "".join(char if _harmless(char) else ascii(char)[1:-1] for char in text)


def _harmless(char: str) -> bool:
    return char.isprintable() or char in _JOINERS or unicodedata.category(char) == "Zs"


def duration(seconds: float) -> str:
    minutes, rest_s = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes:02} min"
    return f"{minutes} min {rest_s:02} s" if minutes else f"{rest_s} s"


def local_time(t: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(t))


def echo_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns, one line a row, so that grep works and a year of rows takes no time."""
    lines = [headings, *([printable(str(cell)) for cell in row] for row in rows)]
    columns = map(_padded, zip(*lines, strict=True))
    click.echo("\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True)))


def _padded(column: Sequence[str]) -> list[str]:
    from rich.cells import cell_len

    widths = [len(cell) if cell.isascii() else cell_len(cell) for cell in column]
    widest = max(widths)
    return [cell + " " * (widest - width) for cell, width in zip(column, widths, strict=True)]
