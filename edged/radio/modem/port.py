"""The serial port: the one place where a modem is written to and read, without blocking the event loop."""

import asyncio
import errno
import os
import termios
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import serial

from edged.errors import EdgedError
from edged.radio.modem.at import LineReader, Reply, is_final

ANSWER_S = 2.0  # ordinary commands take at most 300 ms
QUIET_S = 0.1  # a burst of output has ended after this much silence
MAX_REPLY_BYTES = 512 * 1024  # 548 carriers, each with its neighbour lists, take under half of this
MAX_REPLY_LINES = 10_000  # so that reading a reply never holds up the event loop for long
_READS_WHAT_IT_HOLDS = ("ModemManager", "pppd", "agetty")
_WAKE_S = 0.5
_WAKE_TRIES = 10  # an autobauding SIM800 is deaf for up to 5 s after it starts
_OTHER_BAUDS = (9600, 115_200, 57_600, 38_400, 19_200)
_REPLY_AFTER_BOOT_S = 3.0


class Port:
    def __init__(self, device: serial.Serial) -> None:
        self.path = device.port
        self._device = device
        self._reader = LineReader()
        self._lines: deque[str] = deque()
        self._received_bytes = self._received_lines = 0

    @property
    def boots(self) -> int:
        return self._reader.boots

    async def wake(self) -> None:
        """Say AT until the modem answers: that teaches it our speed, and ends any scan that it is in."""
        baud = self._device.baudrate
        for speed in [baud] * _WAKE_TRIES + [other for other in _OTHER_BAUDS if other != baud]:
            if speed != self._device.baudrate:
                with suppress(OSError, termios.error):  # unplugged, as the next command will find
                    await asyncio.to_thread(setattr, self._device, "baudrate", speed)
            for_words = self._received_bytes > 0  # it may be printing results as digits
            if (await self.ask("ATV1" if for_words else "AT", _WAKE_S)).result:
                await self.listen()  # that result may have been an earlier command's
                return
        others = await asyncio.to_thread(holders, str(self.path))
        raise EdgedError(
            f"No modem answers on {self.path}. "
            + (f"It is also open in {', '.join(others)}. " if others else "")
            + "Check that it is switched on, and that this is its AT port: `ls /dev/serial/by-id/`."
        )

    async def catch_up(self) -> None:
        """Drop what has come unasked, noting any restart that it tells of."""
        self._received_bytes = self._received_lines = 0
        while self._receive():
            await asyncio.sleep(0)
        self._lines.clear()

    async def ask(self, command: str, timeout_s: float = ANSWER_S) -> Reply:
        """Send a command and gather its reply, however long the pauses in it."""
        await self.catch_up()
        self._reader.expect(command)
        with self._still_plugged_in():
            os.write(self._device.fileno(), command.encode() + b"\r")
        lines: list[str] = []
        boots, deadline = self.boots, _now() + timeout_s
        while self._lines or await self._wait(deadline):
            while self._lines:
                if is_final(line := self._lines.popleft()):
                    return Reply(tuple(lines), line)
                lines.append(line)
            if self.boots != boots:
                deadline = min(deadline, _now() + _REPLY_AFTER_BOOT_S)
        return Reply(tuple(lines), None)

    async def listen(self, within_s: float = QUIET_S) -> tuple[str, ...]:
        """A burst of lines that starts within `within_s`, such as rows that follow their OK."""
        lines: list[str] = []
        deadline = _now() + within_s
        latest = deadline + ANSWER_S
        while self._lines or await self._wait(deadline):
            if self._lines:
                lines += self._lines
                self._lines.clear()
                deadline = min(_now() + 2 * QUIET_S, latest)
        return tuple(lines)

    async def _wait(self, deadline: float) -> bool:
        """Receive more, or return False at the deadline."""
        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(self._device.fileno(), readable.set)
        try:
            async with asyncio.timeout_at(deadline):
                await readable.wait()
        except TimeoutError:
            return False
        finally:
            loop.remove_reader(self._device.fileno())
        if not self._receive():
            raise EdgedError(f"{self.path} was unplugged, or another program is reading it.")
        return _now() < deadline or bool(self._lines)

    def _receive(self) -> bool:
        data = b""
        with self._still_plugged_in():
            data = os.read(self._device.fileno(), 4096)
        lines = self._reader.feed(data)
        self._received_bytes += len(data)
        self._received_lines += len(lines)
        if self._received_bytes > MAX_REPLY_BYTES or self._received_lines > MAX_REPLY_LINES:
            raise EdgedError(f"{self.path} sends without end. Is it the modem's AT port?")
        self._lines += lines
        return bool(data)

    @contextmanager
    def _still_plugged_in(self) -> Iterator[None]:
        try:
            yield
        except BlockingIOError:
            pass  # nothing to read; or no room to write, which the caller sees as silence
        except OSError as error:
            raise EdgedError(f"{self.path} was unplugged ({error.strerror}).") from error


@asynccontextmanager
async def open_port(path: str, baud: int) -> AsyncIterator[Port]:
    device = await asyncio.to_thread(_open, path, baud)
    try:
        yield Port(device)
    finally:
        await asyncio.to_thread(_close, device)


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


def _open(path: str, baud: int) -> serial.Serial:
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
    problem = "does not exist" if code == errno.ENOENT else "cannot be opened as a serial port"
    raise EdgedError(f"{path} {problem}. Plug the modem in; `ls /dev/serial/by-id/` lists the ports.")


def _in_use(path: str, others: list[str]) -> EdgedError:
    return EdgedError(
        f"{path} is held by {', '.join(others) or 'another program, such as ModemManager or edged itself'}. "
        "Stop that, or name the modem's other AT port. `edged doctor` says how to keep ModemManager off it."
    )


def _close(device: serial.Serial) -> None:
    with suppress(OSError, termios.error):
        device.reset_output_buffer()  # or the kernel waits up to 30 s for a dead modem to take it
    device.close()


def _now() -> float:
    return asyncio.get_running_loop().time()
