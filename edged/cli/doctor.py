"""`edged doctor`: check this machine."""

import json
from pathlib import Path

import click

from edged.cli.options import json_option, socket_option
from edged.cli.terminal import printable
from edged.client import Client
from edged.machine.doctor import findings

_COLOURS = {"ok": "green", "note": "yellow", "fail": "red"}


@click.command()
@click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="The settings to check.")
@click.option("--modem", metavar="PORT", help="Try this port. No port that you did not name is opened.")
@socket_option
@json_option
def command(config: Path | None, modem: str | None, socket: str | None, as_json: bool) -> None:
    """Check the radios, rights, service and model, and say how to mend what fails. Exits 1 if anything does.

    \b
    Examples:
      edged doctor
      sudo edged doctor --modem /dev/ttyUSB2
    """
    found = []
    for finding in findings(config, Client(socket), modem):
        found.append(finding)
        if not as_json:
            state = click.style(f"{finding.state:<4}", fg=_COLOURS[finding.state])
            click.echo(f"{state}  {finding.check:<14}  {printable(finding.detail)}")
            if finding.fix:
                click.echo(f"{'':22}$ {printable(finding.fix)}")
    if as_json:
        click.echo(json.dumps([finding._asdict() for finding in found]))
    if any(finding.state == "fail" for finding in found):
        raise SystemExit(1)
