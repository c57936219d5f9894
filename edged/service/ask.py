"""The Varlink methods that change nothing. Their docstrings and types are the interface's description."""
# ruff: noqa: N802 (Varlink capitalises methods)

import math
from binascii import b2a_base64
from collections.abc import AsyncIterator
from typing import Any, TypedDict

from asyncvarlink import TypedVarlinkErrorReply, VarlinkInterface, varlinkmethod

from edged.errors import EdgedError
from edged.service.daemon import Daemon
from edged.service.status import EstimateReply, Status, estimate_reply, status
from edged.store import models, scans, sessions

PAGE_SCANS = 200
PAGE_VISITS = 50


class Failed(TypedVarlinkErrorReply, interface="io.edged.Ask"):
    """A call to either interface failed. The message says why, and what to do next."""

    class Parameters:
        message: str


class PermissionDenied(TypedVarlinkErrorReply, interface="io.edged.Ask"):
    """The caller is not in the group that the interface needs. The message names it."""

    class Parameters:
        message: str


class StayReply(TypedDict):
    start: float
    end: float
    state: str
    room: str | None


class Total(TypedDict):
    state: str
    room: str | None
    seconds: float


class Door(TypedDict):
    a: str
    b: str


class StoredModel(TypedDict):
    id: int
    checksum: str
    installed: float
    rooms: int
    bytes: int
    active: bool


class Ask(VarlinkInterface, name="io.edged.Ask"):
    """Which room this device is in, and has been in. Times are seconds since 1970."""

    errors = (Failed, PermissionDenied)

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon

    @varlinkmethod
    def Where(self) -> EstimateReply:
        """The current estimate. Its state is located, unsure, unknown or no-signal;
        in the last two, room is null."""
        return estimate_reply(self._daemon.where())

    @varlinkmethod(delay_generator=False)
    async def Watch(self) -> AsyncIterator[EstimateReply]:
        """The current estimate, then one for each scan and each other change. Needs "more"."""
        with self._daemon.estimates.subscribe() as estimates:
            yield estimate_reply(self._daemon.where())
            while True:
                yield estimate_reply(await estimates.get())

    @varlinkmethod(allow_foreign=True)
    def Status(self) -> Status:
        """The radios, the model, the store, the latest survey, and what to do next."""
        return status(self._daemon)

    @varlinkmethod(return_parameter="scan", delay_generator=False, allow_foreign=True)
    async def Scans(self) -> AsyncIterator[Any]:
        """Each scan from now on, with no level offset. Meanwhile every channel is scanned. Needs "more"."""
        with self._daemon.scans.subscribe() as heard:
            self._daemon.plan()
            while True:
                yield (await heard.get()).to_json()

    @varlinkmethod(return_parameter="stays")
    async def History(self, since: float = 0.0, until: float = math.inf) -> AsyncIterator[list[StayReply]]:
        """Each stay that touches the span, oldest first, in pages. Needs "more"."""
        async for page in self._daemon.historian.stays(since, until):
            yield [
                {"start": _to_the_ms(start), "end": _to_the_ms(end), "state": state, "room": room}
                for start, end, state, room in page
            ]

    @varlinkmethod(return_parameter="totals")
    async def Totals(self, since: float = 0.0, until: float = math.inf) -> list[Total]:
        """The time spent in each room within the span, the longest first."""
        totals = await self._daemon.historian.totals(since, until)
        return [Total(state=state, room=room, seconds=round(seconds, 1)) for (state, room), seconds in totals]

    @varlinkmethod(return_parameter="visits")
    async def Sessions(self, levels: bool = False) -> AsyncIterator[list[sessions.Visit]]:
        """Each room of each survey session, in pages; on request, with its mean levels. Needs "more"."""
        async for page in self._daemon.store.pages(PAGE_VISITS, lambda db: sessions.visits(db, levels)):
            yield page

    @varlinkmethod(return_parameter="lines")
    async def Surveys(self) -> AsyncIterator[list[str]]:
        """The stored scans, as lines of JSON, in pages. Needs "more"."""
        async for page in self._daemon.store.pages(PAGE_SCANS, scans.lines):
            yield page

    @varlinkmethod(return_parameter="doors")
    async def Layout(self) -> list[Door]:
        """The doors that tours went through."""
        return [Door(a=a, b=b) for a, b in await self._daemon.store.read(sessions.doors)]

    @varlinkmethod(return_parameter="models")
    async def Models(self) -> list[StoredModel]:
        """The stored models, oldest first."""
        rows = await self._daemon.store.read(models.listing)
        listed: list[Any] = [row | {"active": row["id"] == self._daemon.models.active_id} for row in rows]
        return sorted(listed, key=lambda model: model["id"])

    @varlinkmethod(return_parameter="data")
    async def ModelData(self, id: int | None = None) -> str:
        """The file of the active model, or of a stored one, in base64."""
        if id is not None:
            data = (await self._daemon.store.read(models.get, id)).data
        elif active := self._daemon.models.active:
            data = active.locator.model.data
        else:
            raise EdgedError("There is no model yet. Survey each room, then run `edged train`.")
        return b2a_base64(data, newline=False).decode()


def _to_the_ms(t: float) -> float:
    return round(t * 1000) / 1000  # round(t, 3) goes through text, which a year of stays makes slow
