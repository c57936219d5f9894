"""A visit recorded the long way: frames through the real parser, and AT replies through the real profile."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from itertools import cycle

from edged.radio.modem.at import LineReader
from edged.radio.modem.bands import channels
from edged.radio.modem.catalogue import SHIPPED, read_profile
from edged.radio.wifi.capture import read_capture
from edged.scan import Scan
from edged.simulate.air import beacons, pcap
from edged.simulate.building import CARRIER_S, Building, Visit
from edged.simulate.floor import room_at
from edged.simulate.modem import SimulatedModem


class Recorder:
    def __init__(self, building: Building) -> None:
        self.frames: Counter[str] = Counter()  # as the parser counts them
        self._building = building
        self._modem = SimulatedModem(building)
        self._sweep = read_profile(SHIPPED / "telit.toml").surveys[0]
        self._steps = cycle(self._sweep.steps(()))

    def record(self, visit: Visit) -> list[Scan]:
        """Both radios' scans in order, each with its true room."""
        wifi = read_capture(BytesIO(pcap(beacons(self._building, visit))), self.frames)
        scans = sorted([*wifi, *self._gsm(visit)], key=lambda scan: scan.t)
        return [replace(s, room=room_at(*visit.place_at(s.t)), session=visit.session) for s in scans]

    def _gsm(self, visit: Visit) -> Iterator[Scan]:
        t, self._modem.day = visit.start_t, visit.day
        for step in self._steps:
            ranges = step.ranges or ()
            duration_s = len(channels(ranges)) * CARRIER_S
            if (t := t + duration_s) > visit.start_t + visit.seconds:
                return
            self._modem.place = visit.place_at(t - duration_s / 2)
            lines = LineReader().feed(b"".join(map(self._modem.reply, step.commands)))
            gsm = self._sweep.read(lines).get("gsm", {})
            yield Scan(t, gsm=gsm, source="modem", duration_s=duration_s, coverage={"gsm": ranges})
