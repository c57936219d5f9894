"""A room typed as "kitchen", "Kitchen" and "kitchen." is one room, spelt as it first was."""

import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from edged.scan import Scan


class Spellings(dict[str, str]):
    """Maps a name to the spelling of its room, learning new rooms as it is asked."""

    def __init__(self, rooms: Iterable[str] = ()) -> None:
        super().__init__((room, room) for room in rooms)
        self._by_folded = {folded(room): room for room in reversed(self)}

    def __missing__(self, name: str) -> str:
        self[name] = room = self._by_folded.setdefault(folded(name), name)
        return room

    def respelt(self, scan: Scan) -> Scan:
        room = scan.room and self[scan.room]
        return scan if room == scan.room else replace(scan, room=room)


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
