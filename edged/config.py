"""The configuration: one optional TOML file, in which each table is a dataclass."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from edged.errors import EdgedError, did_you_mean
from edged.radio.modem.settings import ModemSettings
from edged.radio.wifi.settings import WifiSettings

DEFAULT_CONFIG = Path("/etc/edged/edged.toml")
MAX_CONFIG_BYTES = 1 << 20

_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number"}


def _require_within(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise EdgedError(f"{name} must be from {least} to {most}, not {value}.")


@dataclass(frozen=True, slots=True)
class HistorySettings:
    keep_days: float = 365  # of running time, which no step of the clock can use up
    save_s: float = 60  # how often the present stay's length is saved; each time wears an SD card

    def __post_init__(self) -> None:
        _require_within("keep_days", self.keep_days, 1, 3650)
        _require_within("save_s", self.save_s, 1, 3600)


@dataclass(frozen=True, slots=True)
class PowerSettings:
    rest_s: float = 0  # between scans while the room is steady; 0 turns the duty cycle off
    steady_s: float = 60

    def __post_init__(self) -> None:
        _require_within("rest_s", self.rest_s, 0, 600)
        _require_within("steady_s", self.steady_s, 0, 86_400)


@dataclass(frozen=True, slots=True)
class LogSettings:
    journal: bool = True
    estimates: bool = False  # every estimate, not just each change


@dataclass(frozen=True, slots=True)
class AccessSettings:
    ask_group: str = "edged"
    change_group: str = "edged-admin"


@dataclass(frozen=True, slots=True)
class MqttSettings:
    host: str | None = None  # with none, edged makes no network traffic
    port: int | None = None
    tls: bool = True
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    name: str | None = None
    discovery: bool = True
    discovery_prefix: str = "homeassistant"

    def __post_init__(self) -> None:
        if self.port is not None:
            _require_within("port", self.port, 1, 65_535)
        if self.host and ("/" in self.host or self.host.count(":") == 1):  # IPv6 has more colons
            raise EdgedError('host takes a bare name or address, such as "broker.local", not a URL or port.')
        if self.name is not None and not (self.name.isascii() and self.name.replace("-", "_").isidentifier()):
            raise EdgedError("name must start with a letter, and hold only letters, digits, - and _.")
        if not self.discovery_prefix or set(self.discovery_prefix) & set("#+"):
            raise EdgedError('discovery_prefix must be a topic with no wildcard, such as "homeassistant".')
        if self.password and not self.username:
            raise EdgedError("password needs a username.")
        if self.key_file and not self.cert_file:
            raise EdgedError("key_file needs a cert_file.")
        if not self.tls and (self.ca_file or self.cert_file):
            raise EdgedError("ca_file and cert_file need tls = true.")


@dataclass(frozen=True, slots=True)
class Config:
    wifi: WifiSettings = field(default_factory=WifiSettings)
    modem: ModemSettings = field(default_factory=ModemSettings)
    history: HistorySettings = field(default_factory=HistorySettings)
    power: PowerSettings = field(default_factory=PowerSettings)
    log: LogSettings = field(default_factory=LogSettings)
    access: AccessSettings = field(default_factory=AccessSettings)
    mqtt: MqttSettings = field(default_factory=MqttSettings)


def read_config(path: Path | None = None) -> Config:
    """Read the given file; with none, the system's, which need not exist."""
    if path is None and not DEFAULT_CONFIG.exists():
        return Config()
    path = path or DEFAULT_CONFIG
    with path.open("rb") as file:
        data = file.read(MAX_CONFIG_BYTES + 1)
    try:
        return parse_config(data)
    except EdgedError as error:
        raise EdgedError(f"{path}: {error}") from None


def parse_config(data: bytes) -> Config:
    if len(data) > MAX_CONFIG_BYTES:
        raise EdgedError("It is over 1 MiB. Is this the right file?")
    try:
        document = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise EdgedError("It is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise EdgedError(
            f'{error}. A setting looks like this, with its quotes: interface = "wlan1"'
        ) from None
    tables = get_type_hints(Config)
    for name, table in document.items():
        if name not in tables:
            hint = _home_of(name) or did_you_mean(name, tables)
            raise EdgedError(f"{name!r} is not a table.{hint} The tables are {', '.join(tables)}.")
        if not isinstance(table, dict):
            raise EdgedError(f"{name} is a table. Write [{name}] once, with its settings on the lines below.")
    return Config(**{name: _settings(name, tables[name], table) for name, table in document.items()})


def _settings(name: str, kind: type, table: dict[str, Any]) -> Any:
    types = get_type_hints(kind)
    try:
        for key in table:
            if key not in types:
                hint = _home_of(key) or did_you_mean(key, types)
                raise EdgedError(f"has no setting {key!r}.{hint} Its settings are {', '.join(types)}.")
        return kind(**{key: _typed(key, value, types[key]) for key, value in table.items()})
    except EdgedError as error:
        raise EdgedError(f"[{name}] {error}") from None


def _home_of(key: str) -> str:
    homes = [f"[{name}]" for name, kind in get_type_hints(Config).items() if key in get_type_hints(kind)]
    return f" It belongs under {' or '.join(homes)}." if homes else ""


def _typed(key: str, value: Any, wanted: Any) -> Any:
    """The value as its field's type. Messages leave the value out, since it may be a password."""
    origin, arguments = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):  # X | None, and TOML has no null
        return _typed(key, value, arguments[0])
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_typed(f"each of {key}", item, arguments[0]) for item in items)
    if origin is Literal:
        if value in arguments:
            return value
        raise EdgedError(f"{key} must be one of {', '.join(arguments)}.{did_you_mean(str(value), arguments)}")
    if type(value) is wanted or (wanted is float and type(value) is int):
        return value
    if wanted is Path and isinstance(value, str):
        return Path(value)
    raise EdgedError(f"{key} must be {_EXPECTED.get(wanted, 'text in quotes')}.")
