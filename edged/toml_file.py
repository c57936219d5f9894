"""TOML that people write, as dataclasses: the configuration and modem profiles."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from edged.errors import EdgedError, did_you_mean

MAX_BYTES = 256 << 10

_Built = TypeVar("_Built")
_TOML_TYPES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    dict: "a table",
}


def read(path: Path, interpret: Callable[[bytes], _Built]) -> _Built:
    """Whatever `interpret` refuses is reported with the file's name."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        return interpret(data)
    except EdgedError as error:
        raise EdgedError(f"{path}: {error}") from None


def parse(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise EdgedError(f"It is over {MAX_BYTES >> 10} KiB. Is this the right file?")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise EdgedError(
            f'This is not TOML in UTF-8: {error}. A setting looks like this, with its quotes: name = "text"'
        ) from None


def build(kind: type[_Built], table: Mapping[str, Any]) -> _Built:
    """The dataclass that a table describes. Messages leave values out, since one may be a password."""
    types = get_type_hints(kind)
    for key in table:
        if key not in types:
            hint = did_you_mean(key, types)
            raise EdgedError(f"There is no setting {key!r}.{hint} The settings are {', '.join(types)}.")
    for field in fields(kind):  # type: ignore[arg-type]
        if field.name not in table and field.default is field.default_factory is MISSING:
            raise EdgedError(f"It needs {field.name}.")
    return kind(**{key: _typed(key, value, types[key]) for key, value in table.items()})


def _typed(name: str, value: Any, wanted: Any) -> Any:
    origin, arguments = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):  # X | None, and TOML has no null
        return _typed(name, value, arguments[0])
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_typed(f"item {n} of {name}", item, arguments[0]) for n, item in enumerate(items, 1))
    if origin is dict:
        table = _typed(name, value, dict)
        return {key: _typed(f"{name}.{key}", item, arguments[1]) for key, item in table.items()}
    if origin is Literal:
        if value in arguments:
            return value
        raise EdgedError(
            f"{name} must be one of {', '.join(arguments)}.{did_you_mean(str(value), arguments)}"
        )
    if wanted in _TOML_TYPES:
        if type(value) is wanted or (wanted is float and type(value) is int):
            return value
        raise EdgedError(f"{name} must be {_TOML_TYPES[wanted]}.")
    if not is_dataclass(wanted):  # such as a Path, which is made from text
        return wanted(_typed(name, value, str))
    table = _typed(name, value, dict)
    try:
        return build(wanted, table)  # type: ignore[arg-type]
    except EdgedError as error:
        raise EdgedError(f"{name}: {error}") from None
