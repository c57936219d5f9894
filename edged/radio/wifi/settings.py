"""The `[wifi]` table of the configuration."""

import re
from dataclasses import dataclass
from typing import Literal

from edged.errors import EdgedError, did_you_mean
from edged.scan import transmitter_id

Mode = Literal["auto", "monitor", "managed", "off"]
BANDS_MHZ = {"2.4GHz": range(2400, 2500), "5GHz": range(5150, 5925), "6GHz": range(5925, 7125)}

_NAME_OR_ADDRESS = re.compile(r"[!-.0-9;-~]{1,15}|[0-9a-f]{2}(:[0-9a-f]{2}){5}")


@dataclass(frozen=True, slots=True)
class WifiSettings:
    interface: str | None = None  # a name, or the adapter's address, which no reboot can swap with another's
    mode: Mode = "auto"  # monitor mode on a named adapter that can be spared, else managed scans
    bands: tuple[str, ...] = tuple(BANDS_MHZ)

    def __post_init__(self) -> None:
        if self.interface is not None:
            if len(self.interface) == len("a4:2b:b0:11:22:33"):
                object.__setattr__(self, "interface", transmitter_id(self.interface))
            if not _NAME_OR_ADDRESS.fullmatch(self.interface):
                raise EdgedError("interface must be a name, such as wlan1, or an adapter's MAC address.")
        if self.mode == "monitor" and self.interface is None:
            raise EdgedError('mode = "monitor" takes an adapter off the network, so name its interface too.')
        for band in self.bands or [""]:
            if band not in BANDS_MHZ:
                hint = did_you_mean(band, BANDS_MHZ)
                raise EdgedError(f"bands must list some of {', '.join(BANDS_MHZ)}.{hint}")
