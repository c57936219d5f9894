"""Every command's --help and its row in docs/commands.md, held to the command itself."""

import re
from pathlib import Path

import click
import pytest

from edged.cli import main

MANUAL = Path(__file__).parents[2] / "docs/commands.md"
OPTION = re.compile(r"(?<![\w-])--?[a-z][\w-]*")


def commands(command=main, name="edged"):
    yield name, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            yield from commands(command.get_command(context, child), f"{name} {child}")


def options(*named):
    return {flag for command in named for parameter in command.params for flag in parameter.opts}


COMMANDS = dict(commands())
ROWS = dict(re.findall(r"^\| `(edged[a-z ]*[a-z])\b.*?` \|(.*)", MANUAL.read_text(encoding="utf-8"), re.M))


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_with_only_real_options(name):
    command = COMMANDS[name]
    _, _, examples = command.get_help(click.Context(command, info_name=name)).partition("Example")
    shown = re.findall(rf"{name.removesuffix(' record')}\b([^|&\n]*)", examples.partition("Options:")[0])
    assert shown
    family = (other for other_name, other in COMMANDS.items() if other_name.startswith(name))
    assert set(OPTION.findall(" ".join(shown))) <= options(*family)


def test_the_manual_has_a_row_for_each_command_and_no_other():
    runnable = {name for name, c in COMMANDS.items() if getattr(c, "invoke_without_command", True)}
    assert ROWS.keys() == runnable


@pytest.mark.parametrize("name", ROWS)
def test_the_manual_names_only_real_options(name):
    assert set(OPTION.findall(ROWS[name])) <= options(COMMANDS[name])


def test_a_misspelt_command_gets_a_suggestion(edged):
    assert "Did you mean 'where'?" in edged("wher", ok=False).stderr
