"""How a model knows its own survey again: it keeps a short checksum of a few scans of each session."""

import zlib
from array import array

from edged.scan import Scan

MARK_EVERY = 50  # scans of a session, from its first; a mark takes five bytes


def mark(scan: Scan) -> int:
    """Of the time and the levels alone, so that it outlasts relabelling, export and import."""
    numbers = array("d", [scan.t])
    for _, levels in scan.readings():
        numbers.extend(sorted(levels.values()))
    return zlib.crc32(numbers)
