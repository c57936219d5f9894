"""`edged history`: where the scanner was, and for how long."""

import json
import time
from collections.abc import Callable
from typing import Any

import click

from edged.cli.moments import parse_moment
from edged.cli.options import json_option, socket_option
from edged.cli.terminal import duration, echo_table, local_time, printable
from edged.client import Client, Reply
from edged.errors import EdgedError
from edged.phrases import counted

_LAG_S = 2.0  # by which the end of the present stay may trail the clock


def _span_options(function: Callable[..., Any]) -> Callable[..., Any]:
    since = click.option("--since", metavar="TIME", help="Such as 14:00, yesterday, 2027-01-31, or 2h (ago).")
    until = click.option("--until", metavar="TIME", help="A day with no time means the end of that day.")
    return since(until(function))


def _span(since: str | None, until: str | None) -> dict[str, float]:
    now, span = time.time(), {}
    if since is not None:
        span["since"] = parse_moment(since, now)
    if until is not None:
        span["until"] = parse_moment(until, now, end_of_day=True)
        if span["until"] < span.get("since", 0):
            raise EdgedError(f'--until comes before --since. Give the day too, as in "today {until}".')
    return span


@click.group("history", invoke_without_command=True)
@click.option("--at", metavar="TIME", help="Say where it was at this time.")
@_span_options
@click.option("--list", "each_stay", is_flag=True, help="List each stay, not the totals.")
@socket_option
@json_option
@click.pass_context
def command(
    context: click.Context,
    at: str | None,
    since: str | None,
    until: str | None,
    each_stay: bool,
    socket: str | None,
    as_json: bool,
) -> None:
    """Say where the scanner was, and for how long. With no options: the time in each room today.

    \b
    Examples:
      edged history --at 14:00
      edged history --since yesterday --until yesterday --list
    """
    if context.invoked_subcommand:
        # Ignoring these could erase more than was meant.
        if any(option is not None for option in (at, since, until, socket)):
            raise click.UsageError(f"Put the options after `{context.invoked_subcommand}`.")
        return
    client = Client(socket)
    if at is not None:
        if since or until:
            raise click.UsageError("--at is one moment. Leave out --since and --until.")
        _print_moment(client, parse_moment(at, time.time()), as_json)
        return
    span = _span(since or (None if until else "today"), until)
    rows = _stays(client, span) if each_stay else client.call("Ask.Totals", **span)["totals"]
    if as_json:
        click.echo(json.dumps({"stays" if each_stay else "totals": rows}))
    elif not rows:
        click.echo("The history holds nothing for that time.", err=True)
    elif each_stay:
        cells = (
            (local_time(stay["start"]), duration(stay["end"] - stay["start"]), _place(stay)) for stay in rows
        )
        echo_table(("FROM", "FOR", "ROOM"), cells)
    else:
        echo_table(("ROOM", "TIME"), ((_place(total), duration(total["seconds"])) for total in rows))


def _stays(client: Client, span: dict[str, float]) -> list[Reply]:
    return [stay for page in client.stream("Ask.History", **span) for stay in page["stays"]]


def _place(row: Reply) -> str:
    return str(row["room"] or f"({row['state']})")


def _print_moment(client: Client, t: float, as_json: bool) -> None:
    stays = _stays(client, {"since": t - _LAG_S, "until": t})
    stay = stays[-1] if stays else None
    if as_json:
        click.echo(json.dumps({"t": t, "stay": stay}))
    elif stay:
        click.echo(
            f"{printable(_place(stay))}, from {local_time(stay['start'])} to {local_time(stay['end'])}"
        )
    else:
        raise EdgedError(f"Nothing is known of {local_time(t)}: edged was off or paused, or it was erased.")


@command.command()
@socket_option
def pause(socket: str | None) -> None:
    """Keep rooms out of the history and the journal, even after a restart.

    \b
    Example:
      edged history pause
    """
    Client(socket).call("Change.PauseHistory", paused=True)
    click.echo("History is paused. `edged where` and MQTT still give the present room.")


@command.command()
@socket_option
def resume(socket: str | None) -> None:
    """Record rooms again.

    \b
    Example:
      edged history resume
    """
    Client(socket).call("Change.PauseHistory", paused=False)
    click.echo("History is on.")


@command.command()
@_span_options
@click.option("--yes", is_flag=True, help="Do not ask.")
@socket_option
def erase(since: str | None, until: str | None, yes: bool, socket: str | None) -> None:
    """Erase the history for good: all of it, or each stay that touches a span.

    \b
    Example:
      edged history erase --since 2h
    """
    span = _span(since, until)
    if not yes:
        which = " ".join(f"{name} {local_time(t)}" for name, t in span.items()) or "from start to end"
        click.confirm(f"Erase the history {which}?", abort=True, err=True)
    stays = Client(socket).call("Change.EraseHistory", **span)["stays"]
    click.echo(
        f"Erased {counted(stays, 'stay')}. The journal still holds each change of room that was logged; see\n"
        "`journalctl -t edged`. It can only be cleared whole, with every other program's logs:\n"
        "  sudo journalctl --rotate --vacuum-time=1s"
    )
