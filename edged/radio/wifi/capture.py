"""A capture file becomes Scans, through the same window as live frames."""

from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO

from edged.errors import EdgedError
from edged.radio.wifi.headers import header_reader
from edged.radio.wifi.sniffer import Record, read_records
from edged.radio.wifi.window import WINDOW_S, Window
from edged.scan import Scan


def read_capture(file: BinaryIO, counts: Counter[str]) -> Iterator[Scan]:
    """A scan for each window in which an access point was heard, timed by the capture's clock."""
    window = Window(counts)
    began, t = None, 0.0
    for record in _with_levels(read_records(file)):
        t = record.t or t  # a frame with no time goes with the one before it
        if began is not None and abs(t - began) >= WINDOW_S:  # in merged files, time also runs backwards
            yield from _close(window, began)
            began = None
        if began is None:
            began = t
        window.add(record.frame, header_reader(record.link_type), whole=record.whole)
    yield from _close(window, began or 0.0)


def _close(window: Window, began: float) -> Iterator[Scan]:
    levels, mhz = window.close()
    if levels:
        yield Scan(began + WINDOW_S, wifi=levels, mhz=mhz, source="capture", duration_s=WINDOW_S)


def _with_levels(records: Iterator[Record]) -> Iterator[Record]:
    """A pcapng file may mix interfaces, so a link type is refused only if there is no better one."""
    refusal, accepted = None, False
    for record in records:
        try:
            header_reader(record.link_type)
        except EdgedError as error:
            refusal = error
        else:
            accepted = True
            yield record
    if refusal and not accepted:
        raise refusal
