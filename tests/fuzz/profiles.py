"""Any bytes as a modem profile. One that is accepted must also plan its steps and read its own text."""

from contextlib import suppress

from edged.errors import EdgedError
from edged.radio.modem.catalogue import SHIPPED, parse_profile

SEEDS = [path.read_bytes() for path in sorted(SHIPPED.glob("*.toml"))]


def fuzz(data: bytes) -> None:
    with suppress(EdgedError):
        lines = [line[2:] for line in data.decode(errors="replace").splitlines() if line.startswith("# ")]
        for survey in parse_profile(data, "fuzzed").surveys:
            list(survey.steps(()))
            survey.sends("AT+CENG?")
            survey.read(lines)
