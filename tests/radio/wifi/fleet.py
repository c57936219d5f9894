"""Adapters as the kernel would describe them."""

from dataclasses import replace

from edged.radio.wifi.adapters import Adapter
from edged.radio.wifi.nl80211 import STATION, Interface


def adapter(name, interface_type=STATION, **facts):
    number = int(name[-1])
    usual = Adapter(
        Interface(name, number + 2, number, interface_type, None, joined=False),
        address=f"02:00:00:00:0{number}:aa",
        usb=number > 0,
        channels_mhz=[2412],
        can_monitor=True,
        in_use=False,
        alone=False,
        blocked=False,
        held=False,
    )
    return replace(usual, **facts)
