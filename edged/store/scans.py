"""Labelled scans into the store, from a recording or an import, and out again as JSON Lines."""

import hashlib
import json
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from sqlite3 import Connection
from typing import IO

from edged.errors import EdgedError
from edged.rooms import Spellings, folded
from edged.scan import Scan
from edged.store.boots import Boot, note_boot

BATCH_BYTES = 512 * 1024  # of an import, in one transaction; a survey's writes wait no longer than that
MAX_LINE_BYTES = 4 << 20
DISCARD_ROWS = 500  # few enough for the rollback journal to fit on a nearly full disk

_encode = json.JSONEncoder(separators=(",", ":")).encode


def new_session(db: Connection, name: str | None, kind: str, boot: Boot | None) -> int:
    row = note_boot(db, boot) if boot else None
    query = "INSERT INTO sessions (name, kind, boot, pending) VALUES (?, ?, ?, ?) RETURNING id"
    ((session,),) = db.execute(query, (name, kind, row, kind == "import"))
    return int(session)


def record(db: Connection, session: int, boot: Boot, scans: Iterable[Scan]) -> None:
    """Add scans that are timed by CLOCK_BOOTTIME."""
    note_boot(db, boot)
    for scan in scans:
        _insert(db, session, replace(scan, t=round(scan.t + boot.epoch, 3)), _digest(scan))


def drop_after(db: Connection, session: int, boot: Boot, after_s: float) -> int:
    """Drop what a session recorded after a moment of CLOCK_BOOTTIME."""
    note_boot(db, boot)
    query = "UPDATE scans SET dropped = 1 WHERE session = ? AND t > ?"
    return db.execute(query, (session, round(after_s + boot.epoch, 3))).rowcount


class Import:
    """An import of any size, in short transactions. Its sessions stay pending until `finish`."""

    def __init__(self, lines: IO[bytes], surveyed_rooms: Iterable[str]) -> None:
        self.counts = Counter(added=0, duplicates=0, unlabelled=0)
        self._lines = lines
        self._spellings = Spellings(surveyed_rooms)
        self._sessions: dict[str | None, int] = {}

    def add_batch(self, db: Connection) -> bool:
        """False once there is nothing left to add."""
        stop = self._lines.tell() + BATCH_BYTES
        while line := self._lines.readline(MAX_LINE_BYTES):
            self.counts[self._add(db, self._parse(line))] += 1
            if self._lines.tell() >= stop:
                return True
        return False

    def finish(self, db: Connection) -> None:
        db.execute("UPDATE sessions SET pending = 0 WHERE pending")

    def _parse(self, line: bytes) -> Scan:
        try:
            return Scan.from_json(json.loads(line))
        except (EdgedError, ValueError, RecursionError) as error:
            raise EdgedError(f"Nothing was imported. Scan {self.counts.total() + 1}: {error}") from None

    def _add(self, db: Connection, scan: Scan) -> str:
        if scan.room is None:
            return "unlabelled"
        digest = _digest(scan)
        alike = db.execute("SELECT room, first_room FROM scans WHERE t = ? AND digest = ?", (scan.t, digest))
        if any(folded(label) == folded(scan.room) for labels in alike for label in labels):
            return "duplicates"
        scan = self._spellings.respelt(scan)
        if scan.session not in self._sessions:
            self._sessions[scan.session] = new_session(db, scan.session, "import", None)
        _insert(db, self._sessions[scan.session], scan, digest)
        return "added"


def discard_pending(db: Connection) -> bool:
    """Delete a little of what an unfinished import left. False once it is all gone."""
    pending = "SELECT id FROM scans WHERE session IN (SELECT id FROM sessions WHERE pending) LIMIT ?"
    if db.execute(f"DELETE FROM scans WHERE id IN ({pending})", (DISCARD_ROWS,)).rowcount:
        return True
    db.execute("DELETE FROM sessions WHERE pending")
    return False


def lines(db: Connection) -> Iterator[str]:
    """Each scan that is not dropped, as JSON. The stored text is spliced in, since parsing it is slow."""
    for session, name in db.execute("SELECT id, name FROM sessions WHERE NOT pending ORDER BY id").fetchall():
        rows = db.execute(
            """SELECT t, room, record FROM scans INDEXED BY scans_in_order
               WHERE session = ? AND NOT dropped ORDER BY id""",
            (session,),
        )
        for t, label, rest in rows:
            head = _encode({"t": t, "room": label, "session": name})
            yield head if rest == "{}" else f"{head[:-1]},{rest[1:]}"


def _insert(db: Connection, session: int, scan: Scan, digest: int) -> None:
    rest = {name: value for name, value in scan.to_json().items() if name not in ("t", "room", "session")}
    db.execute(
        "INSERT INTO scans (session, t, room, first_room, digest, record) VALUES (?, ?, ?, ?, ?, ?)",
        (session, scan.t, scan.room, scan.room, digest, _encode(rest)),
    )


def _digest(scan: Scan) -> int:
    """The same for a scan that went through a spreadsheet, which reorders keys and turns -61.0 into -61."""
    digest = hashlib.blake2b(_encode([scan.session, scan.point, scan.device]).encode(), digest_size=8)
    for radio, levels in scan.readings():
        if ids := sorted(levels):
            digest.update(_encode([radio, ids]).encode() + array("f", map(levels.__getitem__, ids)).tobytes())
    return int.from_bytes(digest.digest(), signed=True)
