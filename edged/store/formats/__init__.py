"""Scans in files: edged's JSON Lines, other tools' formats, and CSV."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from edged.errors import EdgedError
from edged.scan import Scan


def read_scans(paths: Iterable[Path]) -> Iterator[Scan]:
    for path in paths:
        with Path(path).open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    try:
                        yield Scan.from_json(json.loads(line))
                    except (ValueError, EdgedError) as error:
                        raise EdgedError(f"{path}, line {number}: {error}") from None
