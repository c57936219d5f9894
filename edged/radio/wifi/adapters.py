"""Which adapter to listen with, and whether it can be spared for monitor mode."""

from dataclasses import dataclass, replace
from typing import Self

from edged.errors import EdgedError
from edged.radio.wifi import links
from edged.radio.wifi.nl80211 import MONITOR, STATION, Interface, Nl80211
from edged.radio.wifi.settings import WifiSettings


@dataclass(frozen=True, slots=True)
class Adapter:
    interface: Interface
    address: str
    usb: bool
    channels_mhz: list[int]
    can_monitor: bool
    in_use: bool  # its radio carries a network link now, or serves another interface
    alone: bool  # the machine has no other radio
    blocked: bool  # by rfkill
    held: bool  # by NetworkManager, which may be about to connect with it

    @property
    def name(self) -> str:
        return self.interface.name

    def released(self) -> Self:
        """As it will be once NetworkManager is told to leave it alone."""
        return replace(self, held=False)

    def objection(self, *, insist: bool = False) -> str | None:
        """Why it must stay out of monitor mode. A link that is down now may be the only way in later."""
        if self.interface.type == MONITOR:
            return None
        if self.in_use:
            return "it carries a network link"
        if not self.can_monitor:
            return "its driver has no monitor mode"
        if self.alone and not insist:
            return "it is the only adapter, so it may be this machine's link"
        if self.held and not insist:
            return "NetworkManager manages it"
        return None


def list_adapters() -> list[Adapter]:
    """Built-in ones come first, so that plugging in another does not change which one scans."""
    try:
        kernel = Nl80211()
    except FileNotFoundError:
        return []
    interfaces = kernel.interfaces()
    adapters = []
    for interface in interfaces:
        siblings = [other for other in interfaces if other.wiphy == interface.wiphy and other != interface]
        shared = any(other.type != MONITOR and links.is_up(other.name) for other in siblings)
        channels_mhz, can_monitor = kernel.abilities(interface.wiphy)
        adapter = Adapter(
            interface,
            address=links.permanent_address(interface.name),
            usb=links.is_usb(interface.name),
            channels_mhz=channels_mhz,
            can_monitor=can_monitor,
            in_use=shared or _is_linked(interface),
            alone=len(siblings) + 1 == len(interfaces),
            blocked=any(links.is_blocked(interface.name, kind) for kind in ("soft", "hard")),
            held=links.held_by_network_manager(interface.index),
        )
        adapters.append(adapter)
    return sorted(adapters, key=lambda adapter: (adapter.usb, adapter.name))


def _is_linked(interface: Interface) -> bool:
    if interface.type == STATION:
        return interface.joined or links.has_carrier(interface.name)
    return interface.type != MONITOR  # an access point, or part of a mesh


def is_foreign_monitor(name: str, adapters: list[Adapter]) -> bool:
    """It gives radiotap frames but nl80211 does not know it, as with a tunnel from another receiver."""
    return name in set(links.names()) - {a.name for a in adapters} and links.gives_radiotap(name)


def spares(adapters: list[Adapter]) -> list[Adapter]:
    """Those worth offering for monitor mode. While no link is up, a built-in one may be meant for it."""
    linked = any(adapter.in_use for adapter in adapters)
    return [a for a in adapters if (a.usb or linked) and not a.in_use and not a.released().objection()]


def choose(settings: WifiSettings, adapters: list[Adapter]) -> tuple[Adapter, bool]:
    """The adapter that the settings mean, and whether to use it in monitor mode."""
    if settings.interface is None:
        for adapter in sorted(adapters, key=lambda adapter: adapter.blocked):
            if adapter.interface.type == STATION:
                return adapter, False
        if not adapters:
            raise EdgedError('There is no Wi-Fi adapter. Plug one in, or set mode = "off" under [wifi].')
        raise EdgedError(f"No Wi-Fi adapter is in managed mode. Name one to use, such as {adapters[0].name}.")
    adapter = find(settings.interface, adapters)
    objection = adapter.objection(insist=settings.mode == "monitor")
    if settings.mode == "monitor" and objection:
        raise EdgedError(f"{adapter.name} cannot go into monitor mode: {objection}. Name another adapter.")
    monitor = settings.mode != "managed" and not objection
    if not monitor and adapter.interface.type != STATION:
        raise EdgedError(f"{adapter.name} is not in managed mode, so it cannot scan. Name another adapter.")
    return adapter, monitor


def find(name_or_address: str, adapters: list[Adapter]) -> Adapter:
    for adapter in adapters:
        if name_or_address in (adapter.name, adapter.address):
            return adapter
    missing = "The configured adapter" if ":" in name_or_address else name_or_address  # logs hold no address
    others = f" This machine has {', '.join(adapter.name for adapter in adapters)}." if adapters else ""
    raise EdgedError(f"{missing} is not among the Wi-Fi adapters. Plug it in, or name another.{others}")
