"""Small repairs for replies whose lines are no ordinary rows. Each turns lines into lines."""

import re
from collections.abc import Callable, Iterator, Sequence

_TELIT_RECORD = re.compile(r"(?=(?:nr_|e|u|(?<![eu_]))arfcn:[\d?]{1,7}(?:bsic|rxLev|nr_band):)")
_TELIT_VALUE = re.compile(r"(e?arfcn|uarfcn|rxLev|phyCellId|rsrp):([-\d?]+)")


def telit_records(lines: Sequence[str]) -> Iterator[str]:
    """Labelled records run together, or wrap at any column, even inside a word. Give each a line."""
    squeezed = "".join("".join(lines).split())
    for record in _TELIT_RECORD.split(squeezed):
        yield " ".join(f"{label}: {value}" for label, value in _TELIT_VALUE.findall(record))


def simcom_ceng(lines: Sequence[str]) -> Iterator[str]:
    """Only the header tells mode 3, whose rows have a country code where the others have the channel."""
    if not any(re.fullmatch(r"\+CENG: ?3,\d.*", line) for line in lines):
        yield from lines


def simcom_cmgrmi(lines: Sequence[str]) -> Iterator[str]:
    """A list of cells names its EARFCN once, in a line of its own. Repeat that before each cell."""
    heading = ""
    for line in lines:
        if "LTE_Intra," in line:
            heading = line
        yield f"{heading} {line}" if "LTE_Intra_Cell" in line else line


def wavecom_cced(lines: Sequence[str]) -> Iterator[str]:
    """Some manuals drop an unknown cell id from the serving cell, comma and all. Put the comma back."""
    for line in lines:
        values = line.split(",")
        if len(values) % 7 == 12 % 7:  # twelve for the serving cell, and seven for each neighbour
            values.insert(3, "")
        yield ",".join(values)


DECODERS: dict[str, Callable[[Sequence[str]], Iterator[str]]] = {
    "telit-records": telit_records,
    "simcom-ceng": simcom_ceng,
    "simcom-cmgrmi": simcom_cmgrmi,
    "wavecom-cced": wavecom_cced,
}
