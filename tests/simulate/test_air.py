import shutil
import subprocess
from collections import Counter

import pytest

from edged.radio.wifi.capture import read_capture
from edged.simulate.air import beacon, beacons, write_pcap
from edged.simulate.building import Building


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_tshark_reads_the_frames_as_beacons_with_good_checksums(tmp_path):
    access_points = Building().access_points
    write_pcap(tmp_path / "a.pcap", [(1.0, beacon(access_point, -61)) for access_point in access_points])
    fields = (
        "wlan.fc.type_subtype",
        "wlan.bssid",
        "radiotap.channel.freq",
        "radiotap.dbm_antsignal",
        "wlan.fcs.status",
    )
    command = ["tshark", "-o", "wlan.check_checksum:TRUE", "-r", tmp_path / "a.pcap", "-Tfields"]
    said = subprocess.run(
        [*command, *(f"-e{field}" for field in fields)], capture_output=True, text=True, check=True
    )
    assert said.stdout.splitlines() == [f"0x0008\t{bssid}\t{mhz}\t-61\t1" for bssid, mhz in access_points]


def test_the_frames_of_a_visit_parse_to_its_scans(tmp_path):
    building = Building()
    visit = building.walk_visit(20)
    write_pcap(tmp_path / "a.pcap", beacons(building, visit))
    with (tmp_path / "a.pcap").open("rb") as file:
        parsed = list(read_capture(file, Counter()))
    for scan, meant in zip(parsed, building.scans(visit, ["wifi"]), strict=True):
        assert scan.wifi == pytest.approx(meant.wifi, abs=3)
