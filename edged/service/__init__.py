"""The daemon and its outputs."""
