"""Listing and editing survey sessions. An edit only marks scans, so `restore` can undo any of them."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple, TypedDict

from edged.errors import EdgedError, did_you_mean
from edged.scan import RADIOS
from edged.store.rooms import Spellings

SAMPLED_SCANS = 16  # of a visit, for its mean levels

_LISTED = "SELECT id FROM sessions WHERE NOT pending"


class Visit(TypedDict):
    """The scans of one room in one session. A tour has several, and other sessions one."""

    session: int
    name: str | None
    kind: str
    room: str
    scans: int
    dropped: int
    start: float
    end: float
    levels: dict[str, float]  # if asked for: one radio's mean dBm, by "radio transmitter"


class Surveyed(NamedTuple):
    """What a model would be trained on now."""

    scans_by_room: dict[str, int]
    newest_t: float
    digest: str  # changes with any survey, import or edit


def visits(db: Connection, with_levels: bool = False) -> Iterator[Visit]:
    for session, name, kind in db.execute("SELECT id, name, kind FROM sessions WHERE NOT pending").fetchall():
        rows = db.execute(
            """SELECT room, sum(NOT dropped), sum(dropped),
                      coalesce(min(t) FILTER (WHERE NOT dropped), min(t)) AS start,
                      coalesce(max(t) FILTER (WHERE NOT dropped), max(t))
               FROM scans WHERE session = ? GROUP BY room ORDER BY start""",
            (session,),
        )
        for room, scans, dropped, start, end in rows.fetchall():
            levels = _mean_levels(db, session, room) if with_levels else {}
            yield Visit(
                session=session,
                name=name,
                kind=kind,
                room=room,
                scans=scans,
                dropped=dropped,
                start=start,
                end=end,
                levels=levels,
            )


def _mean_levels(db: Connection, session: int, room: str) -> dict[str, float]:
    kept = db.execute("SELECT id FROM scans WHERE session = ? AND room = ? AND dropped = 0", (session, room))
    ids = [id for (id,) in kept]
    sample = {ids[i * len(ids) // SAMPLED_SCANS] for i in range(SAMPLED_SCANS)} if ids else set()
    rows = db.execute(f"SELECT record FROM scans WHERE id IN ({','.join(map(str, sample))})")
    records = [json.loads(text) for (text,) in rows]
    for radio in RADIOS:  # Wi-Fi alone tells visits apart better than it does among hundreds of carriers
        heard = defaultdict(list)
        for record in records:
            for transmitter, dbm in record.get(radio, {}).items():
                heard[transmitter].append(dbm)
        if heard:
            return {f"{radio} {key}": round(sum(dbms) / len(dbms), 1) for key, dbms in heard.items()}
    return {}


def surveyed(db: Connection) -> Surveyed:
    kept = [visit for visit in visits(db) if visit["scans"]]
    scans_by_room: Counter[str] = Counter()
    for visit in kept:
        scans_by_room[visit["room"]] += visit["scans"]
    outline = json.dumps([[(visit["session"], visit["room"], visit["scans"]) for visit in kept], doors(db)])
    newest_t = max((visit["end"] for visit in kept), default=0.0)
    return Surveyed(scans_by_room, newest_t, hashlib.sha256(outline.encode()).hexdigest())


def add_door(db: Connection, session: int, a: str, b: str) -> None:
    db.execute("INSERT INTO doors VALUES (?, ?, ?, ?, ?)", (session, a, b, a, b))


def doors(db: Connection) -> list[tuple[str, str]]:
    rows = db.execute(
        """SELECT DISTINCT min(a, b), max(a, b) FROM doors WHERE a != b
           AND EXISTS (SELECT 1 FROM scans WHERE session = doors.session AND NOT dropped) ORDER BY 1, 2"""
    )
    return [(a, b) for a, b in rows]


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


def drop_last(db: Connection, session: int, scans: int) -> None:
    last = "SELECT id FROM scans WHERE session = ? ORDER BY id DESC LIMIT ?"
    db.execute(f"UPDATE scans SET dropped = 1 WHERE id IN ({last})", (session, scans))


def drop(db: Connection, sessions: list[int], room: str | None) -> int:
    chosen, names = _chosen(db, sessions, room)
    return db.execute(f"UPDATE scans SET dropped = 1 WHERE {chosen} AND NOT dropped", names).rowcount


def relabel(db: Connection, sessions: list[int], room: str | None, new_room: str) -> int:
    chosen, names = _chosen(db, sessions, room)
    others = db.execute(f"SELECT DISTINCT room FROM scans WHERE NOT dropped AND NOT ({chosen})", names)
    names["new"] = Spellings(name for (name,) in others)[new_room]
    rooms = db.execute(f"SELECT count(DISTINCT room) FROM scans WHERE {chosen} GROUP BY session", names)
    if any(count > 1 for (count,) in rooms.fetchall()):
        raise EdgedError("That session holds several rooms. Say which one to relabel, with --room.")
    for end in "ab":
        rename = f"UPDATE doors SET {end} = :new WHERE {_of(sessions)} AND {end} = coalesce(:room, {end})"
        db.execute(rename, names)
    return db.execute(f"UPDATE scans SET room = :new WHERE {chosen} AND room != :new", names).rowcount


def restore(db: Connection, sessions: list[int], room: str | None) -> int:
    """Undo every edit of the sessions; or, given a room, only bring back its dropped scans."""
    chosen, names = _chosen(db, sessions, room)
    if room is not None:
        return db.execute(f"UPDATE scans SET dropped = 0 WHERE {chosen} AND dropped", names).rowcount
    db.execute(f"UPDATE doors SET a = first_a, b = first_b WHERE {_of(sessions)}")
    edited = f"{chosen} AND (dropped OR room != first_room)"
    return db.execute(f"UPDATE scans SET dropped = 0, room = first_room WHERE {edited}", names).rowcount


def _of(sessions: list[int]) -> str:
    return f"session IN ({','.join(f'{session:d}' for session in sessions) or _LISTED})"


def _chosen(db: Connection, sessions: list[int], room: str | None) -> tuple[str, dict[str, str | None]]:
    """The SQL condition for a room in some sessions, either of which may be left open, and its parameters."""
    if not sessions and room is None:
        raise EdgedError("Name a session or a room. `edged survey list` shows them.")
    if missing := set(sessions) - {id for (id,) in db.execute(_LISTED)}:
        raise EdgedError(f"There is no session {min(missing)}. `edged survey list` shows them.")
    among = _of(sessions)
    if room is None:
        return among, {"room": None}
    # A room that a tour only hurried through has doors and no scans.
    named = db.execute(
        f"""SELECT room FROM scans WHERE {among}
            UNION SELECT a FROM doors WHERE {among} UNION SELECT b FROM doors WHERE {among}"""
    )
    rooms = [name for (name,) in named]
    if (room := Spellings(rooms)[room]) not in rooms:
        raise EdgedError(
            f"There is no room {room!r}{' in that session' * bool(sessions)}.{did_you_mean(room, rooms)} "
            "See `edged survey list`."
        )
    return f"{among} AND room = :room", {"room": room}
