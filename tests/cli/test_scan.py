import json
import time

from edged.simulate.building import Building
from edged.simulate.modem import SimulatedModem
from tests.radio.wifi.frames import AP, OTHER, beacon, pcap, pcapng


def test_a_capture_prints_scans_and_counts_what_it_dropped(edged, tmp_path):
    path = tmp_path / "air.pcap"
    path.write_bytes(pcap([(1, beacon()), (1, beacon(dbm=0)), (9, beacon(OTHER))]))
    done = edged("scan", "--capture", path, "--json")
    assert [json.loads(line)["wifi"] for line in done.stdout.splitlines()] == [{AP: -60}, {OTHER: -60}]
    assert "placeholder level 1" in done.stderr
    plain = edged("scan", "--capture", path, "--count", 1).stdout
    assert f"{AP}   -60 dBm  2437 MHz" in plain
    assert OTHER not in plain


def test_a_capture_that_is_damaged_part_of_the_way_says_so(edged, tmp_path):
    whole = pcapng([127], [(0, beacon())])
    (tmp_path / "whole").write_bytes(whole)
    (tmp_path / "damaged").write_bytes(whole + bytes(64) + whole)
    assert "not read" not in edged("scan", "--capture", tmp_path / "whole").stderr
    done = edged("scan", "--capture", tmp_path / "damaged")
    assert AP in done.stdout
    assert "The rest of it was not read" in done.stderr


def test_a_modems_scans_carry_the_time_of_day(edged):
    with SimulatedModem(Building(seed=1)).on_pty() as port:
        scan = json.loads(edged("scan", "--modem", port, "--count", 1, "--json").stdout)
    assert scan["gsm"]
    assert abs(scan["t"] - time.time()) < 3600


def test_mistakes_get_a_message(edged, tmp_path):
    assert "No such file" in edged("scan", "--capture", tmp_path / "none", ok=False).stderr
    assert "Give one of" in edged("scan", "--capture", "a", "--interface", "b", ok=False).stderr
    assert "Cannot reach the daemon" in edged("scan", "--socket", tmp_path / "none", ok=False).stderr
