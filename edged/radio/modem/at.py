"""AT replies (ITU-T V.250, 3GPP TS 27.007) with no I/O: bytes in, lines out."""

import re
from dataclasses import dataclass

MAX_LINE_BYTES = 16_384  # some firmware runs a survey's records together

_LINE_END = re.compile(rb"[\r\n]+")
_BLANK_OR_NOISE = bytes([*range(0x21), *range(0x7F, 0x100)])
_NOISE = re.compile(rb"[^ -~]")
_NOISE_BEFORE_A_REPLY = re.compile(rb"\A.*[^\t -~](?=OK\Z|[+#^][A-Z]+:)")  # some of it may be printable
_FINAL = re.compile(r"OK|ERROR|\+CM[ES] ERROR:.*|COMMAND NOT SUPPORT|ABORTED")
_BOOTED = re.compile(r"RDY|\^SYSSTART.*|\+WIND: 3")
_UNSOLICITED = re.compile(
    r"(APP RDY|(Call|SMS) Ready|(PB|SMS) DONE|RING|NO CARRIER|(UNDER|OVER).?VOLTAGE.*|DST:.*|\$[GBP].*)"
    r"|(?P<name>[+#*]("
    r"CPIN|CFUN|C[EG]?REG|CMTI?|CLIP|CRING|CGEV|CIEV|CTZ[VE]|QIND|QUSIM|QSS|WIND|PSUTTZ|PSNWID"
    r")):.*"
)


@dataclass(frozen=True, slots=True)
class Reply:
    lines: tuple[str, ...]
    result: str | None  # the final result code; None if it never came

    @property
    def ok(self) -> bool:
        return self.result == "OK"


class LineReader:
    """Splits a modem's output into lines, and drops those that answer no command."""

    def __init__(self) -> None:
        self.boots = 0  # how often the modem has announced a restart
        self._command = ""
        self._partial = b""
        self._overlong = False
        self._message_follows = False

    def expect(self, command: str) -> None:
        """`command` is about to be sent, so half a line that is still held is a leftover."""
        self._command, self._partial, self._overlong = command.upper(), b"", False

    def feed(self, data: bytes) -> list[str]:
        *ended, self._partial = _LINE_END.split(self._partial + data)
        if self._overlong and ended:
            self._overlong = False
            del ended[0]
        if len(self._partial) > MAX_LINE_BYTES:
            self._partial, self._overlong = b"", True
        return [
            line
            for line in map(_without_noise, ended)
            if 0 < len(line) <= MAX_LINE_BYTES and self._answers(line)
        ]

    def _answers(self, line: str) -> bool:
        if self._message_follows:  # the text of an SMS, which may well be "OK"
            self._message_follows = False
            return False
        if _BOOTED.fullmatch(line):
            self.boots += 1
            return False
        if unsolicited := _UNSOLICITED.fullmatch(line):
            self._message_follows = unsolicited["name"] == "+CMT"
            return self._command == f"AT{unsolicited['name']}?"
        return line.upper() != self._command  # the echo


def _without_noise(raw: bytes) -> str:
    """Noise around a line is dropped. Inside it, noise becomes "?", which spoils just that field."""
    line = _NOISE_BEFORE_A_REPLY.sub(b"", raw.strip(_BLANK_OR_NOISE))
    return _NOISE.sub(b"?", line.replace(b"\t", b" ")).decode()


def is_final(line: str) -> bool:
    return _FINAL.fullmatch(line) is not None
