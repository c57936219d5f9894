"""Checks a file that a command will write, before the work that leads up to it."""

from pathlib import Path

from edged.errors import EdgedError


def check_output(output: str | Path, *inputs: str | Path | None) -> None:
    path = Path(output)
    if not path.parent.is_dir():
        raise EdgedError(f"The folder {path.parent} does not exist. Make it, or write elsewhere.")
    if path.exists() and any(map(path.samefile, filter(None, inputs))):
        raise EdgedError(f"That would overwrite {path}, which this command reads. Name another file.")
