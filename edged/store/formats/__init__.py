"""Scans in files: edged's JSON Lines, other tools' formats, and CSV."""

from edged.store.formats.anonymise import anonymised
from edged.store.formats.read import read_scans
from edged.store.formats.sessions import with_sessions
from edged.store.formats.write import write_csv, write_json_lines

__all__ = ["anonymised", "read_scans", "with_sessions", "write_csv", "write_json_lines"]
