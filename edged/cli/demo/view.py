"""The demo's walk: a live floor plan on a terminal, and a plain table anywhere else."""

from collections import deque
from collections.abc import Iterable
from itertools import groupby, product
from typing import NamedTuple

import click
from rich.console import Console, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from edged.estimate import Estimate
from edged.simulate.floor import DEPTH_M, DOORS, ROOMS, WIDTH_M, Point

NEEDS_COLUMNS, NEEDS_ROWS = 74, 18
_COLUMNS_PER_M, _ROWS_PER_M = 3, 1.5
_BAR_COLUMNS = 12
_TRAIL_SCANS = 6
_WALL_PIECES = " ╵╷│╴┘┐┤╶└┌├─┴┬┼"  # by which neighbours are wall too: 1 above, 2 below, 4 left, 8 right

Cell = tuple[int, int]


class Moment(NamedTuple):
    elapsed_s: float
    place: Point
    room: str
    estimate: Estimate

    @property
    def right(self) -> bool:
        return self.estimate.room == self.room

    @property
    def clock(self) -> str:
        return "{}:{:02}".format(*divmod(round(self.elapsed_s), 60))

    @property
    def answer(self) -> str:
        return self.estimate.room or self.estimate.state


def can_animate(console: Console) -> bool:
    roomy = console.width >= NEEDS_COLUMNS and console.height >= NEEDS_ROWS
    return console.is_interactive and roomy and not console.options.ascii_only


def tabulate(moments: Iterable[Moment]) -> list[Moment]:
    """A line whenever the true room or the estimate changes."""
    click.echo(f"  {'time':6}{'true room':11}{'estimate':11}confidence")
    seen: list[Moment] = []
    for now in moments:
        if not seen or (now.room, now.answer) != (seen[-1].room, seen[-1].answer):
            verdict = "" if now.right else "  wrong"
            click.echo(f"  {now.clock:6}{now.room:11}{now.answer:11}{now.estimate.confidence:10.0%}{verdict}")
        seen.append(now)
    return seen


def animate(console: Console, moments: Iterable[Moment]) -> list[Moment]:
    seen: list[Moment] = []
    trail: deque[Point] = deque(maxlen=_TRAIL_SCANS)
    with Live(console=console, auto_refresh=False) as live:
        for now in moments:
            seen.append(now)
            live.update(_frame(now, trail), refresh=True)
            trail.append(now.place)
    return seen


def _frame(now: Moment, trail: Iterable[Point]) -> RenderableType:
    colour = "green" if now.right else "yellow"
    frame = Table.grid(padding=(0, 2), pad_edge=True)
    frame.add_row(_plan(now, trail, colour), _readings(now, colour))
    return frame


def _plan(now: Moment, trail: Iterable[Point], colour: str) -> Text:
    cells = {cell: (_wall_piece(cell), "dim") for cell in _WALLS}
    for name, box in ROOMS.items():
        row, column = _cell((box.west, box.north))
        style = f"bold reverse {colour}" if name == now.estimate.room else ""
        cells |= {(row + 1, column + 1 + n): (letter, style) for n, letter in enumerate(f" {name} ")}
    cells = {_cell(place): ("·", "cyan") for place in trail} | cells | {_cell(now.place): ("●", "bold cyan")}
    last_row, last_column = _cell((WIDTH_M, 0))
    cells |= {(row, last_column + 1): ("\n", "") for row in range(last_row)}
    in_order = (cells.get(cell, (" ", "")) for cell in product(range(last_row + 1), range(last_column + 2)))
    runs = groupby(in_order, key=lambda cell: cell[1])  # fewer escape codes, for a slow link
    return Text.assemble(*(("".join(letter for letter, _ in run), style) for style, run in runs))


def _readings(now: Moment, colour: str) -> Text:
    text = Text.assemble(
        f"\n{'time':11}{now.clock}\n{'true room':11}",
        (f"{now.room} ●\n", "bold cyan"),
        f"{'estimate':11}",
        (now.answer, f"bold {colour}"),
        "?\n\n" if now.estimate.state == "unsure" else "\n\n",
    )
    for room in ROOMS:
        probability = now.estimate.rooms.get(room, 0.0)
        filled = round(probability * _BAR_COLUMNS)
        text.append(f"{room:9}")
        text.append("█" * filled, colour if room == now.estimate.room else "")
        text.append("·" * (_BAR_COLUMNS - filled), "dim")
        text.append(f"{probability:5.0%}\n")
    return text


def _cell(place: Point) -> Cell:
    return round((DEPTH_M - place[1]) * _ROWS_PER_M), round(place[0] * _COLUMNS_PER_M)


def _walls() -> set[Cell]:
    walls: set[Cell] = set()
    for box in ROOMS.values():
        (top, left), (bottom, right) = _cell((box.west, box.north)), _cell((box.east, box.south))
        walls |= {(row, column) for row in (top, bottom) for column in range(left, right + 1)}
        walls |= {(row, column) for column in (left, right) for row in range(top, bottom + 1)}
    return walls - {(row, column + n) for row, column in map(_cell, DOORS.values()) for n in (-1, 0, 1)}


def _wall_piece(cell: Cell) -> str:
    row, column = cell
    around = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
    return _WALL_PIECES[sum(1 << bit for bit, neighbour in enumerate(around) if neighbour in _WALLS)]


_WALLS = _walls()
