"""What an access point says of itself in a beacon's elements (IEEE 802.11-2020, 9.4.2)."""

_SSID, _DSSS_PARAMETERS, _HT_OPERATION = 0, 3, 61


def opts_out(elements: bytes) -> bool:
    """A network's name that ends in _nomap asks to be left out of location databases."""
    if len(elements) < 2 or elements[0] != _SSID:
        return False
    return elements[2 : 2 + elements[1]].lower().endswith(b"_nomap")


def home_mhz(elements: bytes, heard_mhz: int) -> int:
    """The frequency that the sender says it is on; if it says none, the one it was heard on."""
    at, last = 0, len(elements) - 3
    while at <= last and heard_mhz < 5925:  # beacons at 6 GHz have neither element
        size = elements[at + 1]
        if elements[at] in (_DSSS_PARAMETERS, _HT_OPERATION) and size:
            channel = elements[at + 2]
            if 1 <= channel <= 14 and heard_mhz < 2500:
                return 2484 if channel == 14 else 2407 + 5 * channel
            if 32 <= channel <= 177 and not 0 < heard_mhz < 2500:
                return 5000 + 5 * channel
        at += 2 + size
    return heard_mhz
