"""How far a long job has come, on stderr."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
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
