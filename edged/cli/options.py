"""Options that several commands share."""

import click

from edged.client import DEFAULT_SOCKET

socket_option = click.option(
    "--socket",
    type=click.Path(readable=False),
    metavar="PATH",
    help=f"The daemon's socket.  [default: $EDGED_SOCKET, else {DEFAULT_SOCKET}]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
