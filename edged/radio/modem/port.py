"""The serial port: the one place where a modem is written to and read, without blocking the event loop."""

import asyncio
import os
import termios
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import serial

from edged.errors import EdgedError
from edged.radio.modem.at import LineReader, Reply, is_final
from edged.radio.modem.device import close_device, holders, open_device

ANSWER_S = 2.0  # ordinary commands take at most 300 ms
QUIET_S = 0.1  # a burst of output has ended after this much silence
MAX_REPLY_BYTES = 512 * 1024  # 548 carriers, each with its neighbour lists, take under half of this
MAX_REPLY_LINES = 10_000  # so that reading a reply never holds up the event loop for long
_WAKE_S = 0.5
_WAKE_TRIES = 10  # an autobauding SIM800 is deaf for up to 5 s after it starts
_OTHER_BAUDS = (9600, 115_200, 57_600, 38_400, 19_200)
_REPLY_AFTER_BOOT_S = 3.0


class Port:
    def __init__(self, device: serial.Serial) -> None:
        self.path = str(device.port)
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
            # If it sent something that was no result, it may be printing results as digits.
            greeting = "ATV1" if self._received_bytes else "AT"
            if (await self.ask(greeting, _WAKE_S)).result:
                await self.listen()  # that result may have been an earlier command's
                return
        others = await asyncio.to_thread(holders, self.path)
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
    device = await asyncio.to_thread(open_device, path, baud)
    try:
        yield Port(device)
    finally:
        await asyncio.to_thread(close_device, device)


def _now() -> float:
    return asyncio.get_running_loop().time()
