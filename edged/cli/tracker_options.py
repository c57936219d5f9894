"""Options that override how a model combines scans. They are the fields of `bayes.Settings`."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

_SCANS = click.IntRange(1, 100)
_OPTIONS = [
    click.option("--average", type=_SCANS, metavar="N", help="Average N scans before the classifier."),
    click.option("--vote", type=_SCANS, metavar="N", help="Take the majority of N scans after it."),
    click.option(
        "--filter",
        "observation",
        type=click.Choice(["probabilities", "confusion", "none"], case_sensitive=False),
        help="What the Bayes filter is fed: probabilities, or labels through the confusion matrix.",
    ),
    click.option(
        "--stay", "stay_s", type=click.FloatRange(1, 1e6), metavar="S", help="Usual seconds in a room."
    ),
]
model_option = click.option(
    "--model", required=True, type=click.Path(dir_okay=False), help="A file from `edged train -o`."
)


def tracker_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def given(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}
