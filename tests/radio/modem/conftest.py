import asyncio
import os
import threading
import tty
from contextlib import ExitStack, aclosing

import pytest

from edged.radio.modem.settings import ModemSettings
from edged.radio.modem.source import modem_source
from edged.radio.source import Plan
from edged.simulate.serial_line import serve_commands


class FakeModem:
    """Answers from a table of text, bytes or functions. It echoes, and says `otherwise` to the rest."""

    def __init__(self, answers, identity, otherwise):
        self.answers = {"AT": "OK", "ATI": f"{identity}\nOK"} | {c.upper(): a for c, a in answers.items()}
        self.otherwise = otherwise
        self.commands = []

    def reply(self, command):
        self.commands.append(command)
        answer = self.answers.get(command.upper(), self.otherwise)
        answer = answer() if callable(answer) else answer
        if isinstance(answer, bytes):
            return answer
        return f"{command}\r\r\n{answer}\n".replace("\n", "\r\n").encode()

    def say(self, text):
        """Speak unasked."""
        os.write(self.line, text.encode())


@pytest.fixture
def plug():
    """Put a fake modem on a pty, whose path is its `port`."""
    with ExitStack() as stack:

        def plug(answers, identity="", otherwise="ERROR"):
            modem = FakeModem(answers, identity, otherwise)
            modem.line, far = os.openpty()
            tty.setraw(far)
            modem.port, stop = os.ttyname(far), threading.Event()
            serving = threading.Thread(target=serve_commands, args=(modem.line, modem.reply, stop))
            serving.start()
            stack.callback(os.close, far)
            stack.callback(os.close, modem.line)
            stack.callback(serving.join)
            stack.callback(stop.set)
            return modem

        yield plug


@pytest.fixture
def scans():
    """The first scans of a port, through the source that the daemon uses."""

    async def take(count, settings):
        async with aclosing(modem_source(settings).scans(Plan())) as stream:
            return [await anext(stream) for _ in range(count)]

    return lambda port, count=1, **settings: asyncio.run(take(count, ModemSettings(port, **settings)))
