"""Bytes from a radio become Scans."""
