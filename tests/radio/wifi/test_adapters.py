import pytest

from edged.errors import EdgedError
from edged.radio.wifi.adapters import choose, spares
from edged.radio.wifi.nl80211 import MONITOR
from edged.radio.wifi.settings import WifiSettings
from tests.radio.wifi.fleet import adapter

BOTH = [adapter("wlan0"), adapter("wlan1")]


def chosen(adapters, *settings):
    found, monitor = choose(WifiSettings(*settings), adapters)
    return found.name, monitor


def test_an_idle_adapter_that_nobody_named_only_scans():
    assert chosen(BOTH) == ("wlan0", False)


def test_a_blocked_adapter_gives_way_to_one_that_works():
    assert chosen([adapter("wlan0", blocked=True), adapter("wlan1")]) == ("wlan1", False)


@pytest.mark.parametrize("named", ["wlan1", "02:00:00:00:01:aa", "02-00-00-00-01-AA"])
def test_a_named_spare_goes_into_monitor_mode(named):
    assert chosen(BOTH, named) == ("wlan1", True)
    assert chosen(BOTH, named, "managed") == ("wlan1", False)


@pytest.mark.parametrize("facts", [{"in_use": True}, {"can_monitor": False}, {"alone": True}, {"held": True}])
def test_a_named_adapter_that_may_be_the_link_only_scans(facts):
    assert chosen([adapter("wlan0", **facts)], "wlan0") == ("wlan0", False)


def test_insisting_takes_the_only_adapter_but_never_a_live_link():
    assert chosen([adapter("wlan0", alone=True)], "wlan0", "monitor") == ("wlan0", True)
    with pytest.raises(EdgedError, match="carries a network link"):
        chosen([adapter("wlan0", in_use=True)], "wlan0", "monitor")


def test_an_interface_in_monitor_mode_is_used_only_if_named():
    adapters = [adapter("mon0", MONITOR, alone=True)]
    assert chosen(adapters, "mon0") == ("mon0", True)
    with pytest.raises(EdgedError, match="Name one"):
        chosen(adapters)


def test_a_missing_adapters_address_stays_out_of_the_message():
    with pytest.raises(EdgedError, match="This machine has wlan0, wlan1") as refusal:
        chosen(BOTH, "02:00:00:00:09:aa")
    assert "02:" not in str(refusal.value)


def test_a_built_in_adapter_is_offered_only_while_another_is_the_link():
    assert [spare.name for spare in spares(BOTH)] == ["wlan1"]
    assert [spare.name for spare in spares([adapter("wlan0"), adapter("wlan1", in_use=True)])] == ["wlan0"]


@pytest.mark.parametrize(
    "settings",
    [{"interface": "../x"}, {"interface": ""}, {"mode": "monitor"}, {"bands": ()}, {"bands": ("5",)}],
)
def test_settings_that_cannot_work_are_refused(settings):
    with pytest.raises(EdgedError):
        WifiSettings(**settings)
