"""What installing would write. tests/rig installs for real."""

import pytest

from edged.errors import EdgedError
from edged.machine.files import NETWORK_MANAGER_RULE, UDEV_RULE
from edged.machine.plan import plan
from tests.radio.wifi.fleet import adapter

LINK, SPARE = adapter("wlan0", in_use=True, held=True), adapter("wlan1", held=True)


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    monkeypatch.setattr("edged.machine.plan.DEFAULT_CONFIG", tmp_path / "edged.toml")
    return tmp_path / "edged.toml"


def test_with_nothing_named_no_adapter_or_port_is_claimed():
    changes = plan(None, None, [LINK, SPARE])
    assert changes[NETWORK_MANAGER_RULE] is changes[UDEV_RULE] is None


def test_a_spare_is_claimed_by_its_address(config):
    changes = plan("wlan1", None, [LINK, SPARE])
    assert f'interface = "{SPARE.address}"' in changes[config]
    assert f"mac:{SPARE.address}" in changes[NETWORK_MANAGER_RULE]


@pytest.mark.parametrize("adapters", [[LINK, SPARE], [adapter("wlan0", alone=True)]], ids=["up", "down"])
def test_the_machines_link_is_never_claimed(config, adapters):
    with pytest.raises(EdgedError, match="cannot go into monitor mode"):
        plan("wlan0", None, adapters)
    config.write_text('[wifi]\ninterface = "wlan0"\n')
    assert plan(None, None, adapters)[NETWORK_MANAGER_RULE] is None


def test_an_upgrade_leaves_the_settings_and_an_unplugged_adapters_rule(config):
    config.write_bytes(f'\ufeff[wifi]\r\ninterface = "{SPARE.address}"\r\n'.encode())
    assert not plan(None, None, [LINK]).keys() & {config, NETWORK_MANAGER_RULE}


def test_mistakes_stop_it_before_it_writes(config):
    with pytest.raises(EdgedError, match="not a serial port"):
        plan(None, "/dev/ttyNone", [])
    config.write_text("[wifi]\ninterfac = 1\n")
    with pytest.raises(EdgedError, match="Did you mean 'interface'"):
        plan(None, None, [])


def test_naming_an_adapter_while_wifi_is_off_is_refused_and_not_ignored(config):
    config.write_text('[wifi]\nmode = "off"\n')
    with pytest.raises(EdgedError, match="Wi-Fi is turned off"):
        plan("wlan1", None, [LINK, SPARE])
