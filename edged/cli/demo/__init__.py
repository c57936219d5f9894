"""`edged demo`: survey, train and track in a simulated building."""

import os
import signal
from pathlib import Path
from tempfile import TemporaryDirectory

import click


@click.command("demo")
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=3, show_default=True, help="Which building."
)
def command(seed: int) -> None:
    """Survey a simulated flat, train a model, and watch the real daemon track a walk through it.

    It needs no radio and no root, and leaves nothing behind.

    \b
    Example:
      edged demo --seed 2
    """
    for stop in (signal.SIGTERM, signal.SIGHUP):  # clean up as for Ctrl-C
        signal.signal(stop, signal.default_int_handler)
    with TemporaryDirectory(prefix="edged-") as folder:
        os.environ.update(XDG_CACHE_HOME=folder, XDG_CONFIG_HOME=folder)  # scapy writes there as it loads
        from edged.cli.demo.story import tell

        tell(seed, Path(folder))
