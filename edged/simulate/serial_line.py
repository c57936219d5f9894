"""The far end of a serial line: commands are read, and a function's replies are written."""

import os
import select
import threading
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_LONGEST_COMMAND = 256


def serve_commands(fd: int, reply: Callable[[str], bytes], stop: threading.Event | None = None) -> None:
    """Read commands, each ended by a carriage return, and write what `reply` makes of them."""
    stop = stop or threading.Event()
    received = unsent = b""
    os.set_blocking(fd, False)
    with suppress(OSError):  # the other end went away
        while not stop.is_set():
            readable, writable, _ = select.select([fd], [fd] if unsent else [], [], 0.05)
            if writable:
                unsent = unsent[os.write(fd, unsent) :]
            if readable:
                if not (data := os.read(fd, 4096)):
                    return
                *commands, received = (received[-_LONGEST_COMMAND:] + data).split(b"\r")
                unsent += b"".join(reply(c.strip().decode(errors="replace")) for c in commands if c.strip())


@contextmanager
def serial_port(reply: Callable[[str], bytes]) -> Iterator[str]:
    """A pty with `reply` behind it. Leaving the context unplugs it."""
    near, far = os.openpty()  # `far` stays open, so that clients may come and go
    tty.setraw(far)
    stop = threading.Event()
    thread = threading.Thread(target=serve_commands, args=(near, reply, stop), daemon=True)
    thread.start()
    try:
        yield os.ttyname(far)
    finally:
        stop.set()
        thread.join()
        os.close(near)
        os.close(far)
