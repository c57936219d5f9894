"""`edged status`: the radios, the model, and what to do next."""

import json
from collections.abc import Iterator

import click

from edged.cli.options import json_option, socket_option
from edged.cli.terminal import duration, printable
from edged.client import Client, Reply
from edged.phrases import counted


@click.command("status")
@socket_option
@json_option
def command(socket: str | None, as_json: bool) -> None:
    """Show the radios, the model and what to do next.

    \b
    Example:
      edged status
    """
    status = Client(socket).status()
    if as_json:
        click.echo(json.dumps(status))
        return
    for label, text in _lines(status):
        click.echo(f"{label:<9}{printable(text)}")


def describe_estimate(estimate: Reply) -> str:
    if estimate["room"] is None:
        return str(estimate["state"])
    return f"{estimate['room']} ({estimate['state']}, {estimate['confidence']:.0%})"


def describe_radio(radio: Reply) -> str:
    parts = [radio["state"], radio["description"], radio["error"]]
    if radio["state"] == "working":
        parts.append(f"{radio['heard']} heard {duration(radio['age_s'])} ago")
    counts = {"faults": radio["faults"], **radio["counts"]}
    parts += [f"{name}: {count}" for name, count in counts.items() if count]
    return "; ".join(filter(None, parts))


def _lines(status: Reply) -> Iterator[tuple[str, str]]:
    estimate, model, store, survey = status["estimate"], status["model"], status["store"], status["survey"]
    yield "room", f"{describe_estimate(estimate)} for {duration(estimate['t'] - estimate['since'])}"
    for radio in status["radios"]:
        yield radio["name"], describe_radio(radio)
    if status["resting"]:
        yield "power", "the radios rest between scans, since the room is steady"
    if status["offsets_db"]:
        yield "offset", ", ".join(f"{radio} {db:+g} dB" for radio, db in status["offsets_db"].items())
    if model:
        name = f"number {model['id']}" if model["id"] else "from --model"
        yield "model", f"{name}, {len(model['rooms'])} rooms, checksum {model['checksum'][:12]}"
    else:
        yield "model", "none"
    counts = store["scans_by_room"].values()
    yield "surveys", f"{counted(sum(counts), 'scan')} of {counted(len(counts), 'room')}"
    if survey and survey["state"] != "ended":
        yield "survey", f"{survey['state']}: {survey['room']}, {duration(survey['left_s'])} left"
    yield "history", "paused" if store["history_paused"] else "on"
    place = f"store in {store['path']}" if store["path"] else "temporary store, gone when it stops"
    yield "daemon", f"version {status['version']}, up {duration(status['uptime_s'])}, {place}"
    for line in status["advice"]:
        yield "next", line
