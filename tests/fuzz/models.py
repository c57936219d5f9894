"""Any bytes as a model file; and the same bytes with a right checksum, to reach what lies behind it."""

from contextlib import suppress

from edged.errors import EdgedError
from edged.locate.model import Model, seal, trailer

SEEDS = [seal(b"TFL3" + trailer({"rooms": ["a", "b"], "heads": {}}))]


def fuzz(data: bytes) -> None:
    for candidate in (data, seal(data)):
        with suppress(EdgedError):
            Model.from_bytes(candidate)
