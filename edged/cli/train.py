from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from edged.cli.options import socket_option
from edged.cli.terminal import printable
from edged.cli.tracker_options import given, tracker_options
from edged.client import Client
from edged.errors import EdgedError
from edged.store.formats import read_scans


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--layout",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The doors, one a line: `kitchen, hall`. Without it, those that tours went through.",
)
@click.option(
    "--classifier",
    default="auto",
    metavar="NAME",
    help="auto (the default) chooses a blend. Or map, mlp, svm, or any that `edged compare` lists.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the model here, and do not install it.",
)
@tracker_options
@socket_option
def command(
    files: tuple[Path, ...],
    layout: Path | None,
    classifier: str,
    output: Path | None,
    socket: str | None,
    **settings: Any,
) -> None:
    """Make a model from FILES, or else from the stored surveys, and put it to work.

    \b
    Examples:
      edged train
      edged train scans.jsonl --layout doors.txt -o home.tflite
    """
    from edged.learn import train

    client = Client(socket)
    if output:
        _check_output(output, [*files, *filter(None, [layout])])
    elif files:
        _check_daemon(client)
    with _progress() as progress:
        model = train(
            read_scans(files) if files else client.surveys(),
            layout=layout,
            walked_doors=() if files else client.layout(),
            classifier=classifier.lower(),
            settings=given(settings),
            progress=progress,
        )
    for line in model.summary():
        click.echo(printable(line))
    if output:
        model.save(output)
        click.echo(f"Wrote {printable(str(output))} ({len(model.data) / 1024:.0f} KiB).")
    else:
        click.echo(f"Model {client.install_model(model.data)['id']} is now at work. Try `edged where`.")


def _check_output(output: Path, inputs: list[Path]) -> None:
    if not output.parent.is_dir():
        raise EdgedError(f"The folder {output.parent} does not exist. Make it, or write the model elsewhere.")
    if output.exists() and any(map(output.samefile, inputs)):
        raise EdgedError(f"The model would overwrite {output}, which it is made from. Name another file.")


def _check_daemon(client: Client) -> None:
    try:
        client.status()
    except EdgedError as error:
        raise EdgedError(f"{error} To write the model to a file instead, add `-o MODEL`.") from error


@contextmanager
def _progress() -> Iterator[Callable[[str, float], None]]:
    """A bar on a terminal, and a line per stage elsewhere."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def show(doing: str, share: float) -> None:
            if not console.is_terminal and doing != bar.tasks[0].description:
                click.echo(doing, err=True)
            bar.update(task, description=doing, completed=share)

        yield show
