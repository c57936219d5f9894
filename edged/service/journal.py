"""What goes in the log: each change of room or state, with fields that journalctl can match."""

import logging
import os
import sys
from contextlib import suppress

from edged.estimate import Estimate

CHANGE_ID = "5c0f6f1e8a3d4b7c9e21d6a4f07b38c5"  # the MESSAGE_ID of a change of room or state

log = logging.getLogger(__name__)


def start_logging(journal: bool) -> None:
    """Log to journald, and to stderr unless that is the journal too."""
    handlers: list[logging.Handler] = []
    if journal:
        with suppress(ImportError):  # the `systemd` extra
            from systemd.journal import JournalHandler

            handlers.append(JournalHandler(SYSLOG_IDENTIFIER="edged"))
    stderr = os.fstat(sys.stderr.fileno())
    if not handlers or os.environ.get("JOURNAL_STREAM") != f"{stderr.st_dev}:{stderr.st_ino}":
        handlers.append(logging.StreamHandler())
        handlers[-1].setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    logging.getLogger().handlers = handlers
    logging.getLogger("edged").setLevel(logging.INFO)


class Announcer:
    def __init__(self, every_estimate: bool) -> None:
        self._every_estimate = every_estimate
        self._last: tuple[str, str | None] | None = None

    def announce(self, estimate: Estimate, private: bool) -> None:
        """While private, say only whether there is a signal: even the times of moves tell on a person."""
        state = "paused" if private and estimate.state != "no-signal" else estimate.state
        room = None if private else estimate.room
        changed = (state, room) != self._last
        self._last = state, room
        if not changed and (private or not self._every_estimate):
            return
        fields = {"STATE": state} | ({"MESSAGE_ID": CHANGE_ID} if changed else {})
        if room is None:
            log.info("The state is %s.", state, extra=fields)
        else:
            fields |= {"ROOM": room, "CONFIDENCE": f"{estimate.confidence:.3f}"}
            # %r spells out control characters, so that no name can forge a line.
            log.info("In %r (%s, %.0f%%).", room, state, 100 * estimate.confidence, extra=fields)
