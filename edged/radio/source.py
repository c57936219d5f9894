"""What the daemon expects of anything that yields scans: an adapter, a modem or a recording."""

import asyncio
import time
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Protocol

from edged.scan import Scan


def boottime() -> float:
    """Seconds since boot, suspends included. A Pi has no RTC, so its wall clock may step at any time."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


@dataclass
class Plan:
    """What the daemon wants of its sources now. They read it before each scan."""

    focus_mhz: frozenset[int] = frozenset()  # the model's channels; empty means all, as surveys need
    rest_s: float = 0.0  # the pause between scans, while a duty cycle is on and the room is steady

    async def rest(self) -> None:
        """Wait out the pause, and no longer than the daemon still asks for it."""
        began = boottime()
        while (left_s := began + self.rest_s - boottime()) > 0:
            await asyncio.sleep(min(left_s, 1.0))


@dataclass
class Details:
    """What a source tells `edged status` of itself. It holds no address, network name or IMEI."""

    description: str = ""  # such as "wlan1, monitor mode"
    counts: dict[str, int] = field(default_factory=dict)  # such as dropped frames, by reason


class Source(Protocol):
    name: str
    details: Details

    def scans(self, plan: Plan) -> AsyncGenerator[Scan, None]:
        """Open the device and yield scans, timed by `boottime`, without ever blocking the event loop.

        A fault, silence included, raises EdgedError or OSError; calling again reopens the device.
        Closing the generator leaves the device as it was found.
        """
        ...
