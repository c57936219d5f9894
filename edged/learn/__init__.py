"""Labelled Scans become a model file."""
