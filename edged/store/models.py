"""The installed models. They live in the database, so that installing one is atomic."""

from sqlite3 import Connection
from typing import Any, NamedTuple

from edged.errors import EdgedError

KEPT_MODELS = 10

_NEXT_TURN = "(SELECT coalesce(max(turn), 0) + 1 FROM models)"


class Stored(NamedTuple):
    id: int
    surveys: str
    data: bytes


def add(db: Connection, data: bytes, checksum: str, rooms: int, surveys: str, t: float) -> int:
    """Store a model as the active one, and forget those that have been out of use longest."""
    db.execute("DELETE FROM models WHERE checksum = ?", (checksum,))
    (row,) = db.execute(
        f"""INSERT INTO models (checksum, installed, turn, rooms, surveys, data)
            VALUES (?, ?, {_NEXT_TURN}, ?, ?, ?) RETURNING id""",
        (checksum, t, rooms, surveys, data),
    )
    db.execute(
        "DELETE FROM models WHERE id NOT IN (SELECT id FROM models ORDER BY turn DESC LIMIT ?)",
        (KEPT_MODELS,),
    )
    return int(row["id"])


def activate(db: Connection, id: int) -> None:
    db.execute(f"UPDATE models SET turn = {_NEXT_TURN} WHERE id = ?", (id,))


def get(db: Connection, id: int) -> Stored:
    row = db.execute("SELECT id, surveys, data FROM models WHERE id = ?", (id,)).fetchone()
    if row is None:
        raise EdgedError(f"There is no model {id}. `edged model list` shows those that are kept.")
    return Stored(*row)


def listing(db: Connection) -> list[dict[str, Any]]:
    """The active model first, then the others by how recently they were."""
    rows = db.execute(
        "SELECT id, checksum, installed, rooms, length(data) AS bytes FROM models ORDER BY turn DESC"
    )
    return [dict(row) for row in rows]
