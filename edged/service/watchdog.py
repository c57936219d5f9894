"""Tells systemd that the daemon is ready, and then that estimates still flow."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress


def notify(message: str) -> None:
    if "NOTIFY_SOCKET" in os.environ:
        with suppress(ImportError):  # the `systemd` extra
            from systemd.daemon import notify as sd_notify

            sd_notify(message)


async def feed_watchdog(stalled: Callable[[], bool]) -> None:
    """A blocked event loop starves the watchdog as well, since this runs in it."""
    timeout_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6
    while timeout_s:
        if not stalled():
            notify("WATCHDOG=1")
        await asyncio.sleep(timeout_s / 4)
