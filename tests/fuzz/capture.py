"""A whole capture file."""

import gzip
from collections import Counter
from contextlib import suppress
from io import BytesIO

from edged.errors import EdgedError
from edged.radio.wifi.capture import read_capture
from edged.scan import Scan
from tests.radio.wifi.frames import beacon, pcap, pcapng

SEEDS = [
    pcap([(1, beacon()), (5, beacon(fcs="good"))]),
    pcapng([1, 127], [(0, bytes(20)), (1, beacon())]),
    gzip.compress(pcap([(1, beacon())]), mtime=0),
]


def fuzz(data: bytes) -> None:
    with suppress(EdgedError):
        for scan in read_capture(BytesIO(data), Counter()):
            assert Scan.from_json(scan.to_json()).wifi == scan.wifi
