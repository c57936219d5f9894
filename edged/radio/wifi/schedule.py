"""Which channels each scan visits, and when hearing nothing becomes a fault. It does no I/O."""

import math
from collections.abc import Container, Iterable

from edged.radio.wifi.settings import BANDS_MHZ
from edged.scan import Ranges

SWEEP_EVERY_S = 120.0  # access points change channel
SILENCE_S = 10.0
FOCUS_SHARE = 1 / 3  # of a full sweep's channels, at most

# Access points at 6 GHz are asked to sit on every fourth channel (IEEE 802.11ax, 26.17.2.3.3).
_PREFERRED_6_GHZ = range(5975, 7125, 80)


def sweep_channels(allowed_mhz: Iterable[int], bands: Iterable[str]) -> list[int]:
    return [
        mhz
        for mhz in allowed_mhz
        if any(mhz in BANDS_MHZ[band] for band in bands)
        and (mhz not in BANDS_MHZ["6GHz"] or mhz in _PREFERRED_6_GHZ)
    ]


class Schedule:
    """Full sweeps; or with a focus, its channels, in turns if they are too many for one quick scan."""

    def __init__(self, channels_mhz: list[int], t: float) -> None:
        self.channels_mhz = channels_mhz
        self._swept_t = -math.inf
        self._heard_t = t
        self._turn = 0
        self._turns = 1
        self._quiet_scans = 0

    def next(self, focus_mhz: frozenset[int], t: float) -> list[int]:
        wanted = [mhz for mhz in self.channels_mhz if mhz in focus_mhz]
        self._turns = math.ceil(len(wanted) / max(1, int(len(self.channels_mhz) * FOCUS_SHARE)))
        if self._quiet_scans >= self._turns or t - self._swept_t >= SWEEP_EVERY_S:
            self._swept_t, self._turns = t, 0
            return self.channels_mhz
        self._turn += 1
        return wanted[self._turn % self._turns :: self._turns]

    def coverage(self, asked_mhz: list[int], refused_mhz: Container[int] = ()) -> dict[str, Ranges]:
        """A sweep covers all that the adapter can hear, so it names no channels."""
        if asked_mhz == self.channels_mhz:
            return {}
        return {"wifi": tuple((mhz, mhz) for mhz in asked_mhz if mhz not in refused_mhz)}

    def is_evidence(self, heard: bool, t: float) -> bool:
        """Record a scan. An empty one counts only while other turns show that the adapter is not deaf."""
        self._quiet_scans = 0 if heard else self._quiet_scans + 1
        if heard:
            self._heard_t = t
        return heard or self._quiet_scans < self._turns

    def is_silent(self, t: float) -> bool:
        """Nothing has been heard for long, not even in a full sweep."""
        return self._quiet_scans > 1 and self._turns == 0 and t - self._heard_t >= SILENCE_S
