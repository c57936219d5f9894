"""A benchmark's figures, each beside its peer's and the target."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Row(NamedTuple):
    """`ours` must be at most `target_ratio` of `peer`. A fixed limit is a peer with ratio 1."""

    figure: str
    ours: float
    peer: float | None = None
    peer_name: str = ""
    unit: str = ""
    target_ratio: float | None = None

    @property
    def missed(self) -> bool:
        return bool(
            self.peer is not None
            and self.target_ratio is not None
            and self.ours > self.peer * self.target_ratio
        )


def time_ms(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def print_table(rows: Iterable[Row]) -> int:
    """Print Markdown row by row, as the figures come in. Returns the number of targets missed."""
    print("| Figure | edged | Beside | Target | |\n|---|---|---|---|---|")
    misses = 0
    for row in rows:
        beside = "" if row.peer is None else f"{row.peer_name}: {_amount(row.peer, row.unit)}"
        target = verdict = ""
        if row.peer is not None and row.target_ratio is not None:
            target = f"≤ {_amount(row.peer * row.target_ratio, row.unit)}"
            verdict = "**missed**" if row.missed else "met"
        misses += row.missed
        print(
            f"| {row.figure} | {_amount(row.ours, row.unit)} | {beside} | {target} | {verdict} |", flush=True
        )
    return misses


def _amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"
