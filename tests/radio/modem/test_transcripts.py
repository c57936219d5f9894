"""Real modems' replies, served on a pty."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

IDENTITIES = {
    "telit": "Telit",
    "simcom2g": "SIMCOM_Ltd\nSIM800 R14.18",
    "simcomlte": "Manufacturer: SIMCOM INCORPORATED\nModel: SIMCOM_SIM7600E\nIMEI: 860000000000001",
    "quectel": "Quectel",
    "ublox": "u-blox",
    "cinterion": "SIEMENS",
    "wavecom": "WAVECOM MODEM",
}


@pytest.mark.parametrize(("identified", "otherwise"), [(True, "ERROR"), (True, "OK"), (False, "ERROR")])
def test_every_transcript_gives_its_values(shared, plug, scans, identified, otherwise):
    def check(path):
        command, _, reply = path.read_text().partition("\n")
        family = path.stem.partition("-")[0]
        modem = plug({command: reply}, IDENTITIES[family] * identified, otherwise)
        [scan] = scans(modem.port)
        expected = json.loads(path.with_suffix(".expected.json").read_text())
        slack_db = 2 if family == "simcom2g" or (family == "simcomlte" and not identified) else 0
        for radio in ("gsm", "lte"):
            assert (getattr(scan, radio) or {}) == pytest.approx(expected[radio], abs=slack_db), path.stem

    paths = sorted((shared / "modems/transcripts").glob("*.txt"))
    assert paths
    with ThreadPoolExecutor(len(paths)) as pool:
        list(pool.map(check, paths))
