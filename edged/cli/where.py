"""`edged where`: the current room. Scripts call it often, so it imports next to nothing."""

import json

import click

from edged.cli.options import json_option, socket_option
from edged.cli.terminal import printable
from edged.client import Client


@click.command("where")
@socket_option
@json_option
def command(socket: str | None, as_json: bool) -> None:
    """Print the current room; or else `unknown` or `no-signal`.

    \b
    Example:
      edged where --json | jq .confidence
    """
    client = Client(socket)
    estimate = client.where()
    if as_json:
        click.echo(json.dumps(estimate.to_json()))
        return
    click.echo(printable(estimate.room or estimate.state))
    if estimate.state == "unsure":
        click.echo(f"That is only the best guess, at {estimate.confidence:.0%}.", err=True)
    elif estimate.room is None:
        for line in client.status()["advice"]:
            click.echo(printable(line), err=True)
