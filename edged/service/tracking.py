"""Scans in, estimates out: the Locator, with what only a running daemon knows of time and of its radios."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from edged.estimate import Estimate
from edged.locate.locator import Locator
from edged.scan import Scan
from edged.service.clock import Clock

WARM_SCANS = 20  # a new model is shown this many of the last scans before it answers
HEARING_S = 60.0  # after a scan that names no room, `unknown` lasts this long, and two scans' time


class Tracking:
    """`scan_time` reads the clock that scans are timed by: CLOCK_BOOTTIME, or a recording's."""

    def __init__(self, clock: Clock, scan_time: Callable[[], float]) -> None:
        self.locator: Locator | None = None
        self.scan_time = scan_time
        self.changed_at_s = clock.now()  # when the room last changed
        self._clock = clock
        self._room: str | None = None
        self._recent: deque[Scan] = deque(maxlen=WARM_SCANS)

    def update(self, scan: Scan) -> Estimate:
        self._recent.append(scan)
        estimate = self.locator.update(scan) if self.locator else self._roomless(listening=True)
        return self._shown(estimate)

    def current(self, listening: bool, rest_s: float) -> Estimate:
        """The last answer, aged. A rest of the radios was asked for, so it does not make the answer stale."""
        if not (self.locator and listening and self._recent):
            return self._shown(self._roomless(listening))
        rested_s = min(rest_s, self._age_s())
        estimate = self.locator.current(self.scan_time() - rested_s)
        return self._shown(replace(estimate, age_s=estimate.age_s + rested_s))

    def warm(self, locator: Locator) -> None:
        """Bring a new model up to the present, so that it can take over with no gap."""
        for scan in self._recent:
            locator.update(scan)

    def _age_s(self) -> float:
        return max(0.0, self.scan_time() - self._recent[-1].t) if self._recent else 0.0

    def _roomless(self, listening: bool) -> Estimate:
        hearing = listening and self._recent and self._age_s() < HEARING_S + 2 * self._recent[-1].duration_s
        return Estimate(0.0, "unknown" if hearing else "no-signal", None, 0.0, 0.0, self._age_s())

    def _shown(self, estimate: Estimate) -> Estimate:
        """In wall time. `since` is kept here, so that it outlasts a change of model."""
        now_s, wall = self._clock.now(), self._clock.wall
        if estimate.room != self._room:
            self._room, self.changed_at_s = estimate.room, now_s
        return replace(estimate, t=wall(now_s), since=wall(self.changed_at_s), age_s=round(estimate.age_s, 3))
