from collections import Counter

from edged.radio.wifi.managed import fresh_levels
from edged.radio.wifi.nl80211 import Bss


def bss(number, *, mhz=2412, dbm=-60, age_s=0.5, ssid=b"home"):
    return Bss(bytes([2, 0, 0, 0, 0, number]), mhz, dbm, age_s, bytes([0, len(ssid)]) + ssid)


def test_only_what_this_scan_heard_counts():
    cached = [bss(1), bss(2, age_s=20), bss(3, mhz=5180), bss(4, dbm=0)]
    name = "02:00:00:00:00:01"
    assert fresh_levels(cached, [2412], 3.0, Counter()) == ({name: -60}, {name: 2412})


def test_a_hidden_networks_older_entry_can_opt_it_out():
    cached = [bss(1, ssid=b""), bss(1, ssid=b"home_nomap", age_s=20)]
    assert fresh_levels(cached, [2412], 3.0, Counter()) == ({}, {})
