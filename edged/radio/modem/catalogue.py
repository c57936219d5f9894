"""Profiles as TOML files: those that ship with edged, and a folder of the user's own."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any, TypeVar

from edged.errors import EdgedError, did_you_mean
from edged.radio.modem.profile import Profile, Survey
from edged.radio.modem.rows import Row
from edged.radio.modem.settings import ModemSettings

SHIPPED = Path(__file__).parents[2] / "firmware_profiles"
FORMAT = 1
MAX_PROFILE_BYTES = 65_536

_Built = TypeVar("_Built", Profile, Survey)


def all_profiles(folder: str) -> dict[str, Profile]:
    """By name, the user's first. One of theirs replaces a shipped one of the same name."""
    profiles: dict[str, Profile] = {}
    for path in (*sorted(Path(folder).glob("[!.]*.toml")), *sorted(SHIPPED.glob("*.toml"))):
        profiles.setdefault(path.stem, read_profile(path))
    return profiles


def chosen_profiles(settings: ModemSettings) -> list[Profile]:
    """The profile that the user named, or else all."""
    if settings.profile and settings.profile.endswith(".toml"):
        return [read_profile(Path(settings.profile))]
    profiles = all_profiles(settings.profile_dir)
    if not settings.profile:
        return list(profiles.values())
    name = settings.profile.casefold()
    exact = [profile for profile in profiles.values() if profile.name.casefold() == name]
    if found := exact or [profile for profile in profiles.values() if profile.likeness(name)]:
        return found
    hint = did_you_mean(name, profiles)
    raise EdgedError(f"There is no modem profile {settings.profile!r}.{hint} `edged modem list` shows them.")


def likeliest(profiles: Sequence[Profile], identity: str) -> list[Profile]:
    """The profiles that know this modem, best first. If none does, all are worth a try."""
    known = [profile for profile in profiles if profile.likeness(identity)]
    return sorted(known or profiles, key=lambda profile: -profile.likeness(identity))


def read_profile(path: Path) -> Profile:
    with path.open("rb") as file:
        data = file.read(MAX_PROFILE_BYTES + 1)
    try:
        return parse_profile(data, path.stem)
    except EdgedError as error:
        raise EdgedError(f"{path}: {error}") from None


def parse_profile(data: bytes, name: str) -> Profile:
    if len(data) > MAX_PROFILE_BYTES:
        raise EdgedError(f"A profile is at most {MAX_PROFILE_BYTES // 1024} KiB. Is this the right file?")
    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise EdgedError(f"This is not TOML in UTF-8: {error}.") from None
    if table.pop("format", None) != FORMAT:
        raise EdgedError(f"This edged reads profiles that start with `format = {FORMAT}`.")
    return _build(Profile, table | {"name": name})


def _build(kind: type[_Built], table: dict[str, Any]) -> _Built:
    known = {field.name: field for field in fields(kind)}
    values = {}
    for key, value in table.items():
        if key not in known:
            raise EdgedError(f"{key!r} is not a key here.{did_you_mean(key, known)}")
        wanted, fits, convert = _TYPES[known[key].type]
        if not fits(value):
            raise EdgedError(f"{key} must be {wanted}, not {value!r:.60}.")
        values[key] = convert(value)
    for key, field in known.items():
        if key not in values and field.default is MISSING and field.default_factory is MISSING:
            raise EdgedError(f"It needs {key}, as {_TYPES[field.type][0]}.")
    return kind(**values)


def _surveys(tables: list[dict[str, Any]]) -> tuple[Survey, ...]:
    surveys = []
    for number, table in enumerate(tables, 1):
        try:
            surveys.append(_build(Survey, table))
        except EdgedError as error:
            raise EdgedError(f"survey {number}: {error}") from None
    return tuple(surveys)


def _is(*types: type) -> Callable[[Any], bool]:
    return lambda value: type(value) in types


def _list_of(item: type) -> Callable[[Any], bool]:
    return lambda value: type(value) is list and all(map(_is(item), value))


# For each type of field: its name in a message, whether a TOML value fits it, and how that converts.
_TYPES: dict[Any, tuple[str, Callable[[Any], bool], Callable[[Any], Any]]] = {
    str: ("text", _is(str), str),
    bool: ("true or false", _is(bool), bool),
    int: ("a whole number", _is(int), int),
    float: ("a number", _is(int, float), lambda number: number),
    tuple[str, ...]: ("a list of texts", _list_of(str), tuple),
    tuple[Row, ...]: ("a list of texts", _list_of(str), lambda rows: tuple(map(Row, rows))),
    tuple[Survey, ...]: ("[[surveys]] tables", _list_of(dict), _surveys),
    dict[str, int]: (
        "a table of numbers",
        lambda v: type(v) is dict and all(map(_is(int), v.values())),
        dict,
    ),
}
