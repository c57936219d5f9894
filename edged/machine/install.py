"""Installs, upgrades and removes the service. Surveys, history, models and settings always stay."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import edged
from edged.config import DEFAULT_CONFIG, AccessSettings, Config, parse_config
from edged.errors import EdgedError
from edged.machine import files
from edged.machine.files import NETWORK_MANAGER_RULE, SYSUSERS, UDEV_RULE, UNITS
from edged.radio.wifi.adapters import Adapter, find

PREFIX = Path("/opt/edged")  # where install.sh puts the program
COMMAND = Path("/usr/local/bin/edged")
ADMIN_GROUP = AccessSettings().change_group

Changes = dict[Path, str | None]  # each file's new text; None deletes it


def require_root() -> None:
    if os.geteuid() != 0:
        raise EdgedError("This needs root. Run it again with sudo.")
    if not Path("/run/systemd/system").is_dir():
        raise EdgedError("The service needs systemd, which is not running. Use `edged run` instead.")


def require_runnable() -> None:
    """The service runs the program that installs it, so it must be able to."""
    for path in (Path(sys.executable), Path(sys.executable).resolve(), Path(edged.__file__).resolve()):
        if path.parts[1] in ("home", "root", "tmp"):
            raise EdgedError(f"The service may not read {path}. In edged's clone, run: sudo ./install.sh")
    if find_spec("systemd") is None:
        raise EdgedError("The service needs the systemd extra. In edged's clone, run: sudo ./install.sh")


def plan(interface: str | None, port: str | None, adapters: list[Adapter]) -> Changes:
    """What installing would write, with the adapter and the modem's port if they were named."""
    saved = DEFAULT_CONFIG.read_bytes() if DEFAULT_CONFIG.exists() else None
    config = _checked(saved or b"")
    text = original = files.shipped("edged.toml") if saved is None else saved.decode("utf-8-sig")
    if interface is not None:
        adapter = find(interface.lower() if ":" in interface else interface, adapters)
        if config.wifi.mode != "managed" and (objection := _objection(adapter, config)):
            raise EdgedError(
                f"{adapter.name} cannot go into monitor mode: {objection}. "
                "Name another adapter, or none for managed scans."
            )
        text = files.with_setting(text, "wifi", "interface", adapter.address or adapter.name)
    if port is not None:
        text = files.with_setting(text, "modem", "port", lasting_name(port))
    config = _checked(text.encode())
    changes: Changes = {**files.fixed_files(), **_network_manager_changes(config, adapters)}
    changes[UDEV_RULE] = files.udev_rule(config.modem.port) if config.modem.port else None
    if saved is None or text != original:
        changes[DEFAULT_CONFIG] = text
    return changes


def lasting_name(port: str) -> str:
    """ttyUSB0 may be ttyUSB1 after it is plugged in again; its link under /dev/serial/by-id stays."""
    path = Path("/dev", port)
    if not path.is_char_device():
        raise EdgedError(f"{path} is not a serial port. `edged doctor` lists those that there are.")
    if path.is_symlink():
        return str(path)
    return str(next((link for link in Path("/dev/serial/by-id").glob("*") if link.samefile(path)), path))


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


def install(changes: Changes, admin: str | None) -> None:
    _apply(changes)
    _run("systemd-sysusers", str(SYSUSERS))
    shutil.chown(DEFAULT_CONFIG, "root", ADMIN_GROUP)
    DEFAULT_CONFIG.chmod(0o640)
    if admin:
        _run("usermod", "--append", "--groups", f"edged,{ADMIN_GROUP}", admin)
    script = Path(sys.executable).with_name("edged")
    if script.exists() and (COMMAND.is_symlink() or not COMMAND.exists()):
        COMMAND.unlink(missing_ok=True)
        COMMAND.symlink_to(script)
    _run("systemctl", "daemon-reload")
    _run("systemctl", "stop", "edged.service")  # it gives back its adapter before NetworkManager may want it
    _reload_rules()
    _run("systemctl", "enable", "--now", *UNITS)


def remove() -> None:
    installed = [unit for unit in UNITS if Path("/etc/systemd/system", unit).exists()]
    if installed:
        _run("systemctl", "disable", "--now", *installed)
    _apply(dict.fromkeys([*files.fixed_files(), UDEV_RULE, NETWORK_MANAGER_RULE]))
    _run("systemctl", "daemon-reload")
    _reload_rules()
    if COMMAND.is_symlink():
        COMMAND.unlink()
    if Path(sys.prefix) == PREFIX:
        shutil.rmtree(PREFIX)


def _apply(changes: Changes) -> None:
    os.umask(0o022)
    for path, text in changes.items():
        if text is None:
            path.unlink(missing_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.new")
        draft.touch(0o600 if path == DEFAULT_CONFIG else 0o644)
        with draft.open("w") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _reload_rules() -> None:
    if is_active("systemd-udevd"):
        _run("udevadm", "control", "--reload")
        _run("udevadm", "trigger", "--subsystem-match=tty", "--settle")
    if is_active("NetworkManager"):
        _run("nmcli", "general", "reload", "conf")


def is_active(unit: str) -> bool:
    return Path(f"/run/systemd/units/invocation:{unit}.service").is_symlink()


def _run(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        said = done.stderr.strip()
        raise EdgedError(f"`{' '.join(command)}` failed: {said}\nFor more, run: journalctl -u edged -n 20")
