"""Inside, the daemon counts CLOCK_BOOTTIME, which never steps. Wall time is only for showing."""

import time
from collections.abc import Callable
from pathlib import Path

from edged.radio.source import boottime
from edged.store.boots import STEP_S, Boot


class Clock:
    def __init__(
        self,
        now: Callable[[], float] = boottime,
        wall: Callable[[], float] = time.time,
        boot_id: str | None = None,
    ) -> None:
        self.now = now
        self._wall = wall
        boot_id = boot_id or Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        self._boot = Boot(boot_id, wall() - now())

    def boot(self) -> Boot:
        """Its epoch moves only when the clock is set, so that one moment is always shown as one time."""
        epoch = self._wall() - self.now()
        if abs(epoch - self._boot.epoch) > STEP_S:
            self._boot = self._boot._replace(epoch=epoch)
        return self._boot

    def wall(self, boottime_s: float) -> float:
        return round(self.boot().epoch + boottime_s, 3)
