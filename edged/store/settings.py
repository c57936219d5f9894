"""What the daemon remembers from one start to the next, as JSON by name."""

import json
from sqlite3 import Connection
from typing import Any


def get(db: Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return json.loads(row["value"]) if row else None


def save(db: Connection, name: str, value: object) -> None:
    db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))
