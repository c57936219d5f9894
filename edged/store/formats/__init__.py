"""Scans in files: edged's JSON Lines, other tools' formats, and CSV."""

from edged.store.formats.read import read_scans

__all__ = ["read_scans"]
