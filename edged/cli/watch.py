"""`edged watch`: the room, live."""

import json
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from edged.cli.options import json_option, socket_option
from edged.cli.status import describe_estimate, describe_radio
from edged.cli.terminal import duration, local_time, printable
from edged.client import Client, Reply

if TYPE_CHECKING:
    from rich.console import RenderableType

REFRESH_S = 0.25
BAR_CELLS = 30


@click.command("watch")
@socket_option
@json_option
def command(socket: str | None, as_json: bool) -> None:
    """Follow the room live, until Ctrl-C.

    A terminal shows the rooms, their probabilities and the radios. A pipe gets a line for each change,
    or with --json for each estimate.

    \b
    Example:
      edged watch --json | jq -r .room
    """
    client = Client(socket)
    with suppress(KeyboardInterrupt):
        if as_json:
            for estimate in client.watch():
                click.echo(json.dumps(estimate.to_json()))
        elif sys.stdout.isatty():
            _show_live(client)
        else:
            _print_changes(client)


def _print_changes(client: Client) -> None:
    last = None
    for estimate in client.watch():
        if (estimate.state, estimate.room) != last:
            last = estimate.state, estimate.room
            click.echo(f"{local_time(estimate.t)}  {printable(describe_estimate(estimate.to_json()))}")


def _show_live(client: Client) -> None:
    from rich.live import Live

    with Live(_view(client.status()), auto_refresh=False) as live:
        while True:
            live.update(_view(client.status()), refresh=True)
            time.sleep(REFRESH_S)


def _view(status: Reply) -> "RenderableType":
    """Every name is wrapped in Text, so that rich reads no markup in it."""
    from rich.console import Group
    from rich.table import Table
    from rich.text import Text

    estimate = status["estimate"]
    colour = {"located": "green", "unsure": "yellow"}.get(estimate["state"], "red")
    headline = Text(printable(describe_estimate(estimate)), f"bold {colour}")
    headline.append(f" for {duration(estimate['t'] - estimate['since'])}", "not bold default")
    rooms, radios = Table.grid(padding=(0, 2)), Table.grid(padding=(0, 2))
    for room, probability in estimate["rooms"].items():
        bar = Text("█" * round(probability * BAR_CELLS), colour if room == estimate["room"] else "dim")
        rooms.add_row(Text(printable(room)), f"{probability:4.0%}", bar)
    for radio in status["radios"]:
        radios.add_row(radio["name"], Text(printable(describe_radio(radio)), "red" if radio["error"] else ""))
    advice = (Text(printable(line), "yellow") for line in status["advice"])
    return Group(headline, "", rooms, "", radios, *advice)
