"""The commands that record. They only ask and watch: the daemon does the recording."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import click

from edged.cli.options import json_option, socket_option
from edged.cli.terminal import duration, printable
from edged.client import Client, Reply
from edged.errors import EdgedError
from edged.phrases import counted
from edged.rooms import folded
from edged.store.advice import ENOUGH_SCANS

POLL_S = 0.2
FIRST_SCAN_S = 30.0
LONGEST_S = 300.0


class _Enough(NamedTuple):
    seconds: float
    scans: int  # of the slowest radio; an adapter with three bands takes 15 s for one


ROOM, POINT = _Enough(60, 12), _Enough(20, 3)

delay_option = click.option(
    "--delay", "delay_s", type=float, default=5.0, show_default=True, help="Seconds in which to get there."
)


@click.command()
@click.argument("room")
@click.option(
    "--seconds", type=float, help="How long.  [default: 60, or 20 at a point; more if scans are slow]"
)
@delay_option
@click.option("--point", metavar="NAME", help="Stand still at this marked point.")
@click.option("--border", is_flag=True, help="These scans are on the room's border.")
@click.option("--points", type=click.IntRange(1), help="Be guided through this many points on the border.")
@click.option("--detach", is_flag=True, help="Start the recording and return at once.")
@socket_option
@json_option
def record(
    room: str,
    seconds: float | None,
    delay_s: float,
    point: str | None,
    border: bool,
    points: int | None,
    detach: bool,
    socket: str | None,
    as_json: bool,
) -> None:
    """Record a room, walking around it or standing at points.

    It ends on time even if your connection drops. Ctrl-C ends it early, and keeps what was recorded.

    \b
    Examples:
      edged survey kitchen
      edged survey "living room" --points 6
    """
    if points and (point or detach):
        raise click.UsageError(
            "--points names each point and prompts for it. Leave out --point and --detach."
        )
    client = Client(socket)
    if seconds is None:
        seconds = _seconds_for(POINT if point or points else ROOM, client)
    point_names = [f"{room} {n + 1}" for n in range(points)] if points else [point]
    for name in point_names:
        if points:
            _ask(f"Go to the point called {name}, and press Enter.")
        survey = client.call(
            "Change.StartSurvey",
            room=room,
            seconds=seconds,
            delay_s=delay_s,
            point=name,
            border=border or bool(points),
        )
        if detach:
            click.echo(json.dumps(survey) if as_json else f"Session {survey['session']} has started.")
            return
        how = "Stand still in" if name else "Walk slowly around all of"
        _say(f"{how} {survey['room']} for {duration(seconds)}.")
        with _stopping_on_interrupt(client, as_json):
            _follow(client, survey, "waiting", delay_s)
            _follow(client, survey, "recording", seconds)
            survey = _progress(client, survey)
            _conclude(survey, as_json)
        if name is None and survey["scans"] < ENOUGH_SCANS:
            _say("That is few. Record this room again, or make scans quicker with `bands` under [wifi].")


@click.command()
@click.argument("route", metavar="ROOM...", nargs=-1, required=True)
@delay_option
@click.option("--limit", "limit_s", type=float, default=300.0, show_default=True, help="Seconds in one room.")
@socket_option
@json_option
def tour(route: tuple[str, ...], delay_s: float, limit_s: float, socket: str | None, as_json: bool) -> None:
    """Walk from room to room, pressing Enter in each doorway.

    A tour gives a labelled walk, and teaches the layout. Name the rooms in the order that you will enter
    them. To leave that route or go beyond it, type a room's name before you press Enter.

    \b
    Example:
      edged survey tour kitchen hall bedroom hall bath
    """
    client, ahead = Client(socket), list(route[1:])
    survey = client.call("Change.StartSurvey", room=route[0], seconds=limit_s, delay_s=delay_s, tour=True)
    with _stopping_on_interrupt(client, as_json):
        _follow(client, survey, "waiting", delay_s)
        while True:
            then = f"in the doorway to {ahead[0]}" if ahead else "to finish"
            so_far = counted(survey["scans"], "scan")
            typed = _ask(f"In {survey['room']} ({so_far} so far). Walk around, and press Enter {then}.")
            if not (typed or ahead):
                break
            survey = client.call("Change.EnterRoom", room=typed or ahead[0])
            if ahead and folded(survey["room"]) == folded(ahead[0]):
                del ahead[0]
        _conclude(client.call("Change.StopSurvey"), as_json, of_room=False)


@click.command()
@socket_option
@json_option
def stop(socket: str | None, as_json: bool) -> None:
    """End the survey that is under way, and keep its scans.

    \b
    Example:
      edged survey stop
    """
    _conclude(Client(socket).call("Change.StopSurvey"), as_json, of_room=False)


def _seconds_for(enough: _Enough, client: Client) -> float:
    """Fixed before the start, since whoever walks out of range of the terminal has to know it."""
    give_up_s = time.monotonic() + FIRST_SCAN_S
    radios = client.status()["radios"]
    while any(radio["state"] == "starting" for radio in radios) and time.monotonic() < give_up_s:
        time.sleep(POLL_S)
        radios = client.status()["radios"]
    sweep_s = max((radio["sweep_s"] for radio in radios if radio["state"] == "working"), default=0)
    # One more, for the scan that is under way at the start and so is not kept.
    return min(max(enough.seconds, round((enough.scans + 1) * sweep_s)), LONGEST_S)


@contextmanager
def _stopping_on_interrupt(client: Client, as_json: bool) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, click.Abort):
        _conclude(client.call("Change.StopSurvey"), as_json, of_room=False)
        raise click.Abort from None


def _say(text: str) -> None:
    click.echo(printable(text), err=True)


def _ask(prompt: str) -> str:
    _say(prompt)
    if not (line := sys.stdin.readline()):
        raise click.Abort
    return line.strip()


def _progress(client: Client, started: Reply) -> Reply:
    survey: Reply | None = client.status()["survey"]
    if survey is None or survey["session"] != started["session"]:
        raise EdgedError(
            "The daemon restarted, or began another survey. `edged survey list` shows what it kept."
        )
    return survey


def _follow(client: Client, started: Reply, state: str, total_s: float) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = TextColumn(state), BarColumn(), TextColumn("{task.description}")
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("", total=total_s)
        while (survey := _progress(client, started))["state"] == state:
            heard = ", ".join(f"{count} {radio}" for radio, count in survey["heard"].items())
            text = f"{survey['left_s']:.0f} s left"
            if heard:
                text += f"; {survey['scans']} scans; hearing {heard}"
            bar.update(task, completed=total_s - survey["left_s"], description=text)
            time.sleep(POLL_S)


def _conclude(survey: Reply, as_json: bool, of_room: bool = True) -> None:
    if as_json:
        click.echo(json.dumps(survey))
    elif survey["scans"]:
        room = f" of {printable(survey['room'])}" if of_room else ""
        click.echo(f"Session {survey['session']} holds {counted(survey['scans'], 'scan')}{room}.")
    if survey["problem"]:
        raise EdgedError(survey["problem"])
    if not survey["scans"]:
        raise EdgedError("No whole scan was made in that time. Record for longer, and see `edged status`.")
    if not any(survey["heard"].values()):
        _say("The last scans heard nothing at all. Check the antenna, and see `edged status`.")
