import json
from pathlib import Path
from unittest.mock import Mock

from edged.machine.checks.modem import check_modem
from edged.machine.checks.wifi import check_wifi
from edged.radio.modem.settings import ModemSettings
from edged.radio.wifi.settings import WifiSettings
from edged.simulate.building import Building
from edged.simulate.modem import SimulatedModem
from tests.radio.wifi.fleet import adapter


def wifi_findings(settings, *adapters, live=None):
    return {finding.check: finding for finding in check_wifi(settings, list(adapters), live)}


def doctor(edged, tmp_path, settings, *options):
    (tmp_path / "edged.toml").write_text(settings)
    paths = "--config", tmp_path / "edged.toml", "--socket", tmp_path / "none"
    done = edged("doctor", *paths, "--json", *options, ok=False)
    return {finding["check"]: finding for finding in json.loads(done.stdout)}


def test_a_spare_adapter_is_offered():
    found = wifi_findings(WifiSettings(), adapter("wlan0"), adapter("wlan1", held=True))["adapter"]
    assert (found.state, found.fix) == ("note", "sudo edged service install --interface wlan1")


def test_network_manager_must_let_go_of_a_spare_but_not_of_the_link():
    settings = WifiSettings("wlan1")
    assert wifi_findings(settings, adapter("wlan1", held=True))["NetworkManager"].state == "fail"
    assert "NetworkManager" not in wifi_findings(settings, adapter("wlan1", held=True, in_use=True))


def test_a_missing_adapter_and_a_failing_radio_fail():
    assert wifi_findings(WifiSettings())["adapter"].state == "fail"
    live = {"state": "failing", "error": "wlan0 hears no access point."}
    assert wifi_findings(WifiSettings(), adapter("wlan0"), live=live)["Wi-Fi scans"][1:3] == (
        "fail",
        live["error"],
    )


def test_each_failure_comes_with_a_command(edged, tmp_path):
    found = doctor(edged, tmp_path, '[wifi]\ninterface = "none0"\n[modem]\nport = "/dev/ttyNone"\n')
    fixes = {check: finding["fix"] for check, finding in found.items() if finding["state"] == "fail"}
    assert fixes.keys() == {"service", "adapter", "modem"}
    assert all(fixes.values())


def test_a_misspelt_setting_is_named(edged, tmp_path):
    assert "'interface'" in doctor(edged, tmp_path, "[wifi]\ninterfac = 1\n")["settings"]["detail"]


def test_a_named_modem_is_identified(edged, tmp_path):
    with SimulatedModem(Building(seed=1)).on_pty() as port:
        found = doctor(edged, tmp_path, '[wifi]\nmode = "off"\n', "--modem", port)
    assert found["modem"]["state"] == "ok"
    assert "Telit" in found["modem"]["detail"]
    assert "transmitter" in found


def test_a_named_modem_is_tried_even_if_the_settings_cannot_be_read(edged, tmp_path):
    with SimulatedModem(Building(seed=1)).on_pty() as port:
        found = doctor(edged, tmp_path, "not TOML", "--modem", port)
    assert (found["settings"]["state"], found["modem"]["state"]) == ("fail", "ok")


def test_a_port_whose_group_has_no_name_is_not_open_to_the_service(monkeypatch):
    monkeypatch.setattr(Path, "group", Mock(side_effect=KeyError))
    found = check_modem(ModemSettings("/dev/null"), {"state": "failing", "error": "No permission."})
    assert "not open to dialout" in {finding.check: finding for finding in found}["port"].detail
