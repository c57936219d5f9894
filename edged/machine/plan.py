"""What installing would write on this machine, given its settings and adapters. It changes nothing."""

from pathlib import Path

from edged.config import DEFAULT_CONFIG, Config, parse_config
from edged.errors import EdgedError
from edged.machine import files
from edged.machine.files import NETWORK_MANAGER_RULE, UDEV_RULE
from edged.radio.wifi.adapters import Adapter, find

Changes = dict[Path, str | None]  # each file's new text; None deletes it


def plan(interface: str | None, port: str | None, adapters: list[Adapter]) -> Changes:
    """An adapter or a modem's port that is named goes into the settings."""
    saved = DEFAULT_CONFIG.read_bytes() if DEFAULT_CONFIG.exists() else None
    config = _checked(saved or b"")
    text = original = files.shipped("edged.toml") if saved is None else saved.decode("utf-8-sig")
    if interface is not None:
        adapter = find(interface.lower() if ":" in interface else interface, adapters)
        if config.wifi.mode == "off":
            raise EdgedError(f'Wi-Fi is turned off. First take mode = "off" out of {DEFAULT_CONFIG}.')
        if config.wifi.mode != "managed" and (objection := _objection(adapter, config)):
            raise EdgedError(
                f"{adapter.name} cannot go into monitor mode: {objection}. "
                "Name another adapter, or none for managed scans."
            )
        text = files.with_setting(text, "wifi", "interface", adapter.address or adapter.name)
    if port is not None:
        text = files.with_setting(text, "modem", "port", _lasting_name(port))
    config = _checked(text.encode())
    changes: Changes = {**files.fixed_files(), **_network_manager_changes(config, adapters)}
    changes[UDEV_RULE] = files.udev_rule(config.modem.port) if config.modem.port else None
    if saved is None or text != original:
        changes[DEFAULT_CONFIG] = text
    return changes


def _lasting_name(port: str) -> str:
    """ttyUSB0 may be ttyUSB1 after it is plugged in again; its link under /dev/serial/by-id stays."""
    path = Path("/dev", port)
    if not path.is_char_device():
        raise EdgedError(f"{path} is not a serial port. `edged doctor` lists those that there are.")
    if path.is_symlink():
        return str(path)
    links = Path("/dev/serial/by-id").glob("*")
    return str(next((link for link in links if link.resolve() == path.resolve()), path))


def _checked(data: bytes) -> Config:
    try:
        return parse_config(data)
    except EdgedError as error:
        raise EdgedError(f"{DEFAULT_CONFIG}: {error}") from None


def _objection(adapter: Adapter, config: Config) -> str | None:
    """As the daemon will see it, once NetworkManager has let go."""
    return adapter.released().objection(insist=config.wifi.mode == "monitor")


def _network_manager_changes(config: Config, adapters: list[Adapter]) -> Changes:
    if config.wifi.interface is None or config.wifi.mode in ("managed", "off"):
        return {NETWORK_MANAGER_RULE: None}
    try:
        adapter = find(config.wifi.interface, adapters)
    except EdgedError:
        return {}  # it is unplugged just now
    if _objection(adapter, config) or adapter.in_use or not adapter.address:
        return {NETWORK_MANAGER_RULE: None}
    return {NETWORK_MANAGER_RULE: files.network_manager_rule(adapter.address)}
