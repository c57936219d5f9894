"""The header that a receiver puts before each frame: radiotap (radiotap.org) or PPI.

A header that is cut short or contradicts itself raises one of `MALFORMED`.
"""

import struct
from collections.abc import Callable

from edged.errors import EdgedError

# Where the 802.11 frame starts, radiotap's flags, the MHz listened on (0 if not given), and the level.
Header = tuple[int, int, int, int | None]
HeaderReader = Callable[[bytes], Header]

MALFORMED = (IndexError, ValueError, struct.error)
ENDS_WITH_FCS = 0x10
FAILED_FCS = 0x40

# Each radiotap field's size and alignment, by its presence bit.
_FIELDS = (
    *((8, 8), (1, 1), (1, 1), (4, 2), (2, 2), (1, 1), (1, 1), (2, 2), (2, 2), (2, 2), (1, 1), (1, 1), (1, 1)),
    *((1, 1), (2, 2), (2, 2), (1, 1), (1, 1), (8, 4), (3, 1), (8, 4), (12, 2), (12, 8), (12, 2), (12, 2)),
    *((6, 2), (1, 1), (4, 2)),
)
_FLAGS, _CHANNEL, _DBM_SIGNAL, _EXTENDED_CHANNEL = 1, 3, 5, 18
_RADIOTAP_NEXT, _VENDOR_NEXT = 1 << 29, 1 << 30
_FIELD_BITS = _RADIOTAP_NEXT - 1

_PPI_COMMON = 2
_LINK_TYPE_802_11 = 105

# A driver uses a handful of layouts, and working one out costs more than all the rest of a frame.
_Layout = tuple[int, int, int, int]  # the offsets of a Header's four parts; 0 for one that is absent
_layouts: dict[bytes, _Layout] = {}
_MAX_LAYOUTS = 256


def header_reader(link_type: int) -> HeaderReader:
    """The reader for a pcap link type."""
    if link_type == 127:
        return read_radiotap
    if link_type == 192:
        return read_ppi
    raise EdgedError(
        f"Link type {link_type} carries no signal level that edged can read. "
        "Capture in monitor mode, with radiotap headers (link type 127)."
    )


def read_radiotap(frame: bytes) -> Header:
    end = 8
    while frame[end - 1] & 0x80:  # another presence word follows
        end += 4
    start, flags_at, mhz_at, dbm_at = _layouts.get(frame[:end]) or _find_layout(frame, end)
    return (
        start,
        flags_at and frame[flags_at],
        mhz_at and frame[mhz_at] | frame[mhz_at + 1] << 8,
        (frame[dbm_at] ^ 0x80) - 0x80 if dbm_at else None,
    )


def _find_layout(frame: bytes, end: int) -> _Layout:
    """Walk to the first level in dBm: the overall one if the driver gives it, else its first antenna's."""
    version, length = struct.unpack_from("<BxH", frame)
    found: dict[int, int] = {}
    at, namespace, cacheable = end, _RADIOTAP_NEXT, True
    for (word,) in struct.iter_unpack("<I", frame[4:end]):
        if namespace == _RADIOTAP_NEXT:
            for bit, (size, alignment) in enumerate(_FIELDS):
                if word >> bit & 1:
                    at += -at % alignment
                    if at + size <= length:
                        found.setdefault(bit, at)
                    at += size
        known_bits = {_RADIOTAP_NEXT: len(_FIELDS), _VENDOR_NEXT: 32}.get(namespace, 0)
        if _DBM_SIGNAL in found or (word & _FIELD_BITS) >> known_bits:  # nothing can be found past those
            break
        if word & _VENDOR_NEXT:
            at += at % 2
            at += 6 + struct.unpack_from("<4xH", frame, at)[0]
            cacheable = False  # the next frame's vendor data may be longer
        namespace = word & (_RADIOTAP_NEXT | _VENDOR_NEXT) or (_VENDOR_NEXT * (namespace == _VENDOR_NEXT))
    if version != 0 or length < end:
        raise ValueError("not a radiotap header")
    mhz_at = found.get(_CHANNEL) or (found[_EXTENDED_CHANNEL] + 4 if _EXTENDED_CHANNEL in found else 0)
    layout = length, found.get(_FLAGS, 0), mhz_at, found.get(_DBM_SIGNAL, 0)
    if cacheable:
        if len(_layouts) >= _MAX_LAYOUTS:
            _layouts.clear()
        _layouts[frame[:end]] = layout
    return layout


def read_ppi(frame: bytes) -> Header:
    version, aligned, length, link_type = struct.unpack_from("<BBHI", frame)
    if version != 0 or length < 8 or link_type != _LINK_TYPE_802_11:
        raise ValueError("not a PPI header before an 802.11 frame")
    at = 8
    while at + 4 <= length:
        kind, size = struct.unpack_from("<HH", frame, at)
        if kind == _PPI_COMMON:
            flags, mhz, dbm = struct.unpack_from("<8xH2xH4xb", frame[:length], at + 4)
            return length, ENDS_WITH_FCS * (flags & 1) | FAILED_FCS * (flags >> 2 & 1), mhz, dbm
        at += 4 + size + (-size % 4 if aligned & 1 else 0)
    return length, 0, 0, None
