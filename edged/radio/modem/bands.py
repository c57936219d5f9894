"""The GSM bands and their channel numbers (3GPP TS 45.005, section 2)."""

import math
from collections.abc import Iterable

from edged.scan import Ranges

# PCS reuses the numbers of DCS. A site has one or the other, so the plain number names a carrier.
BANDS: dict[str, Ranges] = {
    "egsm900": ((0, 124), (975, 1023)),
    "dcs1800": ((512, 885),),
    "gsm850": ((128, 251),),
    "pcs1900": ((512, 810),),
}
PAPER_BANDS = ("egsm900", "dcs1800")  # the 548 carriers of Europe, Africa and most of Asia


def channels(ranges: Ranges) -> list[int]:
    return [arfcn for first, last in ranges for arfcn in range(first, last + 1)]


def band_ranges(bands: Iterable[str], longest: int = 1024) -> Ranges:
    """The bands' channels, cut evenly into inclusive ranges of at most `longest`."""
    pieces = []
    for first, last in (span for band in bands for span in BANDS[band]):
        count = last - first + 1
        size = math.ceil(count / math.ceil(count / longest))
        pieces += [(start, min(start + size - 1, last)) for start in range(first, last + 1, size)]
    return tuple(pieces)
