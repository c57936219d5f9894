import json

import pytest


@pytest.fixture(scope="session")
def real_captures(shared):
    """Each capture that has a radio header, with the access points that were truly there."""
    captures = {}
    for path in sorted((shared / "captures").glob("*.pcap*")):
        expected = json.loads(path.with_suffix(".expected.json").read_text())
        if expected["linktype"] != 105:
            captures[path] = set(expected.get("aps_crc_checked") or expected["aps"])
    assert captures
    return captures
