"""The `[modem]` table of the configuration."""

from dataclasses import dataclass

from edged.errors import EdgedError, did_you_mean
from edged.radio.modem.bands import BANDS


@dataclass(frozen=True, slots=True)
class ModemSettings:
    port: str | None = None  # edged opens no port that was not named here
    profile: str | None = None  # a name or a .toml file; by default the modem is asked what it is
    profile_dir: str = "/etc/edged/firmware_profiles"  # users' own profiles, if it exists
    baud: int = 115_200
    bands: tuple[str, ...] = ()  # by default sweeps cover 900 and 1800 MHz, and no reading is left out
    may_disconnect: bool = False  # may a survey take the modem off the network, or break a data connection?

    def __post_init__(self) -> None:
        object.__setattr__(self, "bands", tuple(dict.fromkeys(self.bands)))
        for band in self.bands:
            if band not in BANDS:
                hint = did_you_mean(str(band), BANDS)
                raise EdgedError(f"{band!r} is not a GSM band.{hint} The bands are {', '.join(BANDS)}.")
        if {"dcs1800", "pcs1900"} <= set(self.bands):
            raise EdgedError("dcs1800 and pcs1900 share channel numbers. Keep the one your country uses.")
        if not 300 <= self.baud <= 4_000_000:
            raise EdgedError(f"{self.baud} is not a serial speed. Most modems want baud = 115200.")
