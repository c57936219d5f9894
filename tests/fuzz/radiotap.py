"""One frame, behind either kind of radio header."""

import struct
from collections import Counter

from edged.radio.wifi.headers import read_ppi, read_radiotap
from edged.radio.wifi.window import Window
from tests.radio.wifi.frames import beacon, body

SEEDS = [
    beacon(),
    beacon(fcs="good", mhz=5180, channel=36, ssid=b"x_nomap"),
    struct.pack("<BxH3I2x4sH2xb", 0, 27, 0xC000_0002, 0xA000_0001, 0x20, b"OUI\0", 2, -60) + body(),
    struct.pack("<BBHIHHQHHHHBBbb", 0, 0, 32, 105, 2, 20, 0, 0, 2, 2437, 0, 0, 0, -66, -90) + body(),
]


def fuzz(data: bytes) -> None:
    window = Window(Counter())
    window.add(data, read_radiotap)
    window.add(data, read_ppi)
    assert all(-128 < dbm < 0 for dbm in window.close()[0].values())
