"""Passive scans by an adapter in managed mode, which stays connected if it was."""

import asyncio
import errno
from collections import Counter

from edged.errors import EdgedError
from edged.radio.source import Plan, boottime
from edged.radio.wifi.driver import Driver
from edged.radio.wifi.elements import opts_out
from edged.radio.wifi.nl80211 import Bss, Nl80211, scan_outcome
from edged.radio.wifi.window import Heard

PAUSE_S = 1.0  # leaves the radio to its link's traffic, and to wpa_supplicant's own scans
SCAN_S = 45.0  # a connected adapter returns to its own channel between others; we may wait out a scan too


class Scanner:
    def __init__(
        self, driver: Driver, kernel: Nl80211, index: int, channels_mhz: list[int], counts: Counter[str]
    ) -> None:
        self.channels_mhz = channels_mhz
        self.refused_mhz: set[int] = set()
        self._driver, self._kernel, self._index, self._counts = driver, kernel, index, counts

    async def listen(self, channels_mhz: list[int]) -> Heard:
        try:
            async with asyncio.timeout(SCAN_S):
                while True:
                    await asyncio.sleep(PAUSE_S)
                    began = boottime()
                    if await self._scan(channels_mhz):
                        break
                    self._counts["interrupted_scan"] += 1
        except TimeoutError:
            raise EdgedError("No Wi-Fi scan finishes. Is another program using the adapter?") from None
        elapsed_s = boottime() - began
        cached = await self._driver.call(self._kernel.scan_results, self._index)
        return fresh_levels(cached, channels_mhz, elapsed_s, self._counts)

    async def rest(self, plan: Plan) -> None:
        await plan.rest()  # the driver idles the radio by itself

    async def _scan(self, channels_mhz: list[int]) -> bool:
        """False if the adapter was busy with another's scan, or broke off ours."""
        with self._kernel.scan_events() as events:
            try:
                await self._driver.call(self._kernel.start_scan, self._index, channels_mhz)
            except OSError as error:
                if error.errno in (errno.EBUSY, errno.EAGAIN):
                    return False
                raise
            while True:
                event = await asyncio.get_running_loop().sock_recv(events, 8192)
                if (completed := scan_outcome(event, self._index)) is not None:
                    return completed


def fresh_levels(cached: list[Bss], channels_mhz: list[int], elapsed_s: float, counts: Counter[str]) -> Heard:
    """What our own scan heard. Flushing the cache instead would take entries from wpa_supplicant."""
    opted_out = {bss.bssid for bss in cached if opts_out(bss.elements)}  # a hidden network has two entries
    heard = Heard({}, {})
    for bss in cached:
        if bss.age_s > elapsed_s or bss.mhz not in channels_mhz:
            continue
        if bss.bssid in opted_out:
            counts["nomap"] += 1
        elif not -128 < bss.dbm < 0:
            counts["no_level"] += 1
        else:
            counts["used"] += 1
            name = bss.bssid.hex(":")
            heard.dbm[name], heard.mhz[name] = bss.dbm, bss.mhz
    return heard
