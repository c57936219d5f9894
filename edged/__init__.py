"""Tells which room a device is in, from Wi-Fi beacons and GSM carriers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from edged.client import Client
    from edged.errors import EdgedError
    from edged.estimate import Estimate
    from edged.locate.locator import Locator
    from edged.scan import Scan

__all__ = ["Client", "EdgedError", "Estimate", "Locator", "Scan"]

# Loaded on first use, so that `edged where` never pays for numpy.
_HOMES = {
    "Client": "edged.client",
    "EdgedError": "edged.errors",
    "Estimate": "edged.estimate",
    "Locator": "edged.locate.locator",
    "Scan": "edged.scan",
}


def __getattr__(name: str) -> Any:
    if name == "learn":
        return import_module("edged.learn")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'edged' has no attribute {name!r}")
