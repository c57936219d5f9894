"""Opening a serial device, and saying who or what is in the way."""

import errno
import os
import termios
from contextlib import suppress
from pathlib import Path

import serial

from edged.errors import EdgedError

_READS_WHAT_IT_HOLDS = ("ModemManager", "pppd", "agetty")


def holders(path: str) -> list[str]:
    """Other programs that have the port open. Only root sees those of other users."""
    device, found = os.path.realpath(path), []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int(process.name) != os.getpid() and device in map(_target, (process / "fd").iterdir()):
                found.append(f"{(process / 'comm').read_text(errors='replace').strip()} (pid {process.name})")
    return found


def _target(link: Path) -> str:
    with suppress(OSError):
        return str(link.readlink())
    return ""


def open_device(path: str, baud: int) -> serial.Serial:
    others = holders(path)
    if any(other.startswith(_READS_WHAT_IT_HOLDS) for other in others):  # root could open it regardless
        raise _in_use(path, others)
    try:
        return serial.Serial(path, baud, exclusive=True)
    except (OSError, ValueError, termios.error) as error:
        code = getattr(error, "errno", None)
    if code in (errno.EBUSY, errno.EAGAIN):
        raise _in_use(path, others)
    if code == errno.EACCES:
        raise EdgedError(f"No permission to open {path}. Run `sudo adduser $USER dialout`, and log in again.")
    if code == errno.EPERM:
        raise EdgedError(
            f"The service may open only the usual serial ports, and {path} is not one. "
            f"Run `sudo systemctl edit edged`, and add under [Service]: DeviceAllow={path} rw"
        )
    problem = "does not exist" if code == errno.ENOENT else "cannot be opened as a serial port"
    raise EdgedError(f"{path} {problem}. Plug the modem in; `ls /dev/serial/by-id/` lists the ports.")


def _in_use(path: str, others: list[str]) -> EdgedError:
    return EdgedError(
        f"{path} is held by {', '.join(others) or 'another program, such as ModemManager or edged itself'}. "
        "Stop that, or name the modem's other AT port. `edged doctor` says how to keep ModemManager off it."
    )


def close_device(device: serial.Serial) -> None:
    with suppress(OSError, termios.error):
        device.reset_output_buffer()  # or the kernel waits up to 30 s for a dead modem to take it
    device.close()
