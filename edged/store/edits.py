"""Mending survey sessions. An edit only marks scans, so `restore` can undo any of them."""

from sqlite3 import Connection

from edged.errors import EdgedError, did_you_mean
from edged.rooms import Spellings

_LISTED = "SELECT id FROM sessions WHERE NOT pending"


def trim(db: Connection, session: int, start_s: float, end_s: float) -> int:
    """Drop the first and last seconds of what is left of a session."""
    chosen, _ = _chosen(db, [session], None)
    if not (start_s >= 0 and end_s >= 0):
        raise EdgedError("The seconds to trim cannot be negative.")
    first, last = db.execute(f"SELECT min(t), max(t) FROM scans WHERE {chosen} AND NOT dropped").fetchone()
    if first is None or first + start_s > last - end_s:
        raise EdgedError(f"That would leave nothing of session {session}. Trim less, or drop it.")
    return db.execute(
        "UPDATE scans SET dropped = 1 WHERE session = ? AND NOT dropped AND t NOT BETWEEN ? AND ?",
        (session, first + start_s, last - end_s),
    ).rowcount


def drop(db: Connection, sessions: list[int], room: str | None) -> int:
    chosen, values = _chosen(db, sessions, room)
    return db.execute(f"UPDATE scans SET dropped = 1 WHERE {chosen} AND NOT dropped", values).rowcount


def relabel(db: Connection, sessions: list[int], room: str | None, new_room: str) -> int:
    chosen, values = _chosen(db, sessions, room)
    others = db.execute(f"SELECT DISTINCT room FROM scans WHERE NOT dropped AND NOT ({chosen})", values)
    values["new"] = Spellings(name for (name,) in others)[new_room]
    rooms = db.execute(f"SELECT count(DISTINCT room) FROM scans WHERE {chosen} GROUP BY session", values)
    if any(count > 1 for (count,) in rooms.fetchall()):
        raise EdgedError("That session holds several rooms. Say which one to relabel, with --room.")
    for side in ("a", "b"):
        its_doors = f"{_among(sessions)} AND (:room IS NULL OR {side} = :room)"
        db.execute(f"UPDATE doors SET {side} = :new WHERE {its_doors}", values)
    return db.execute(f"UPDATE scans SET room = :new WHERE {chosen} AND room != :new", values).rowcount


def restore(db: Connection, sessions: list[int], room: str | None) -> int:
    """Undo every edit of the sessions; or, given a room, only bring back its dropped scans."""
    chosen, values = _chosen(db, sessions, room)
    if room is not None:
        return db.execute(f"UPDATE scans SET dropped = 0 WHERE {chosen} AND dropped", values).rowcount
    db.execute(f"UPDATE doors SET a = first_a, b = first_b WHERE {_among(sessions)}")
    edited = f"{chosen} AND (dropped OR room != first_room)"
    return db.execute(f"UPDATE scans SET dropped = 0, room = first_room WHERE {edited}", values).rowcount


def _among(sessions: list[int]) -> str:
    """The SQL condition for these sessions; with none, for them all."""
    numbers = ",".join(f"{session:d}" for session in sessions)
    return f"session IN ({numbers or _LISTED})"


def _chosen(db: Connection, sessions: list[int], room: str | None) -> tuple[str, dict[str, str | None]]:
    """The SQL condition for a room in some sessions, either of which may be left open, and its parameters."""
    if not sessions and room is None:
        raise EdgedError("Name a session or a room. `edged survey list` shows them.")
    if missing := set(sessions) - {id for (id,) in db.execute(_LISTED)}:
        raise EdgedError(f"There is no session {min(missing)}. `edged survey list` shows them.")
    among = _among(sessions)
    if room is None:
        return among, {"room": None}
    # A room that a tour only hurried through has doors and no scans.
    named = db.execute(
        f"""SELECT room FROM scans WHERE {among}
            UNION SELECT a FROM doors WHERE {among} UNION SELECT b FROM doors WHERE {among}"""
    )
    rooms = [name for (name,) in named]
    if (room := Spellings(rooms)[room]) not in rooms:
        where = " in that session" if sessions else ""
        hint = did_you_mean(room, rooms)
        raise EdgedError(f"There is no room {room!r}{where}.{hint} See `edged survey list`.")
    return f"{among} AND room = :room", {"room": room}
