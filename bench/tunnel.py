"""A monitor interface with no radio: frames written to a TUN device arrive as if they had been heard."""

import ctypes
import fcntl
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from edged.radio.wifi import links

_CLONE_NEWNET = 0x4000_0000
_TUNSETIFF, _TUNSETLINK, _IFF_TUN = 0x400454CA, 0x400454CD, 1


@contextmanager
def private_network() -> Iterator[None]:
    """Put this thread, and those threads and processes that it starts, in an empty network. Needs root."""
    libc = ctypes.CDLL(None, use_errno=True)
    with Path("/proc/thread-self/ns/net").open() as usual:
        if libc.unshare(_CLONE_NEWNET):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        try:
            yield
        finally:
            libc.setns(usual.fileno(), _CLONE_NEWNET)


@contextmanager
def monitor_interface(name: str = "mon0") -> Iterator[Callable[[bytes], object]]:
    """Gives the function that puts a radiotap frame on the air."""
    with Path("/dev/net/tun").open("r+b", buffering=0) as tunnel:
        fcntl.ioctl(tunnel, _TUNSETIFF, struct.pack("16sH22x", name.encode(), _IFF_TUN))
        fcntl.ioctl(tunnel, _TUNSETLINK, links.ARPHRD_RADIOTAP)
        links.set_up(name, True)
        yield lambda frame: tunnel.write(b"\0\0\0\4" + frame)  # no flags, and the protocol 802.2
