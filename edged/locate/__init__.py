"""Scans become Estimates."""
