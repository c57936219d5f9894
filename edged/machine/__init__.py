"""The machine that edged runs on: installing the service, and checking that all it needs is there."""
