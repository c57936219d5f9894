"""One survey session as it is being recorded. It runs in the daemon, so it needs no client to end on time."""

import asyncio
import secrets
import socket
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypedDict

from edged.errors import EdgedError
from edged.rooms import Spellings
from edged.scan import Scan
from edged.service.clock import Clock
from edged.store import scans, sessions
from edged.store.database import Store

MAX_SECONDS = 4 * 3600


@dataclass(frozen=True, slots=True)
class Request:
    room: str
    seconds: float  # for a tour, in any one room
    delay_s: float = 0.0
    point: str | None = None
    border: bool = False
    tour: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.seconds <= MAX_SECONDS:
            raise EdgedError(f"A survey must last over 0 and up to {MAX_SECONDS} s, not {self.seconds:g}.")
        if not 0 <= self.delay_s <= MAX_SECONDS:
            raise EdgedError(f"The delay must be from 0 to {MAX_SECONDS} s, not {self.delay_s:g}.")


class Progress(TypedDict):
    session: int
    room: str
    state: Literal["waiting", "recording", "ended"]
    left_s: float  # of the delay while waiting, else of the recording
    scans: int  # on the disk
    heard: dict[str, int]  # transmitters in each radio's last scan
    problem: str | None


class _Leg(NamedTuple):
    room: str
    start_s: float


class Recording:
    def __init__(self, store: Store, clock: Clock, request: Request) -> None:
        self.session = 0
        self.ended = asyncio.Event()
        self._store, self._clock, self._request = store, clock, request
        # Unique across a fleet, whose surveys may be brought together.
        self._name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        self._legs = [_Leg(request.room, clock.now() + request.delay_s)]
        self._stopped = False
        self._wake = asyncio.Event()
        self._unsaved: list[Scan] = []
        self._saved = 0
        self._heard: dict[str, int] = {}
        self._problem: str | None = None

    @property
    def _end_s(self) -> float:
        return self._legs[-1].start_s + self._request.seconds

    @property
    def _over(self) -> bool:
        return self._stopped or self._clock.now() >= self._end_s

    async def open(self) -> None:
        kind = "tour" if self._request.tour else "point" if self._request.point else "walk"
        self.session = await self._store.write(scans.new_session, self._name, kind, self._clock.boot())

    def take(self, scan: Scan) -> None:
        """Keep a scan, timed by CLOCK_BOOTTIME, if all of its listening was done under one label."""
        leg = next((leg for leg in reversed(self._legs) if leg.start_s < scan.t), None)
        if leg is None or scan.t - scan.duration_s < leg.start_s or self._over:
            return
        self._heard |= {radio: len(levels) for radio, levels in scan.readings()}
        point, border, device = self._request.point, self._request.border, socket.gethostname()
        self._unsaved.append(
            replace(scan, room=leg.room, session=self._name, point=point, border=border, device=device)
        )
        self._wake.set()

    async def enter(self, room: str) -> None:
        if self._over or not self._request.tour:
            raise EdgedError(self._problem or "No tour is under way. Start one with `edged survey tour`.")
        last, now_s = self._legs[-1], self._clock.now()
        room = Spellings(leg.room for leg in self._legs)[room]
        if room != last.room:
            self._legs.append(_Leg(room, max(now_s, last.start_s)))
            await self._store.write(sessions.add_door, self.session, last.room, room)

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    async def run(self) -> None:
        try:
            while not self._over or self._unsaved:
                await self._save()
                with suppress(TimeoutError):  # each second at least, since asyncio's clock misses a suspend
                    await asyncio.wait_for(self._wake.wait(), min(1.0, self._end_s - self._clock.now()))
                self._wake.clear()
            if self._request.tour and not self._stopped:
                await self._abandon_last_leg()
        except EdgedError as error:
            self._problem = str(error)
        self._stopped = True

    async def _save(self) -> None:
        if batch := self._unsaved:
            self._unsaved = []
            await self._store.write(scans.record, self.session, self._clock.boot(), batch)
            self._saved += len(batch)

    async def _abandon_last_leg(self) -> None:
        """Whoever pressed no key may have lost their connection and walked on, so the label is in doubt."""
        entered_s = self._legs[-1].start_s
        self._saved -= await self._store.write(scans.drop_after, self.session, self._clock.boot(), entered_s)
        self._problem = (
            f"The tour ended after {self._request.seconds:g} s with no door, and its last room's scans were "
            f"dropped. If the scanner did stay there, run `edged survey restore {self.session}`."
        )

    def progress(self) -> Progress:
        now_s, leg = self._clock.now(), self._legs[-1]
        waiting = now_s < leg.start_s
        return Progress(
            session=self.session,
            room=leg.room,
            state="ended" if self.ended.is_set() else "waiting" if waiting else "recording",
            left_s=0.0 if self._over else round((leg.start_s if waiting else self._end_s) - now_s, 1),
            scans=self._saved,
            heard=self._heard,
            problem=self._problem,
        )
