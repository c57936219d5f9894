"""The Varlink methods that change something. Their docstrings and types are the interface's description."""
# ruff: noqa: N802 (Varlink capitalises methods)

import asyncio
import math
from binascii import a2b_base64
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, TypedDict, cast

from asyncvarlink import VarlinkInterface, varlinkmethod

from edged.errors import EdgedError
from edged.locate import model
from edged.rooms import Spellings
from edged.scan import checked_name
from edged.service.daemon import Daemon
from edged.service.recording import Progress, Request
from edged.service.status import ModelStatus, model_status
from edged.store.edits import drop, relabel, restore, trim

MAX_UPLOAD_BYTES = 4 << 30  # ten times the largest survey that either paper made


class Imported(TypedDict):
    added: int
    duplicates: int
    unlabelled: int


class Change(VarlinkInterface, name="io.edged.Change"):
    """Surveys, models and settings. When a call returns, its change is on the disk."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._upload: IO[bytes] | None = None  # each connection has its own instance

    def discard_upload(self) -> None:
        if self._upload:
            with suppress(OSError):  # closing tries the full disk once more
                self._upload.close()
        self._upload = None

    @varlinkmethod
    async def StartSurvey(
        self,
        room: str,
        seconds: float,
        delay_s: float = 0.0,
        point: str | None = None,
        border: bool = False,
        tour: bool = False,
    ) -> Progress:
        """Record a room, whether or not the caller stays. For a tour, seconds is the limit in one room."""
        request = Request(self._spelt(room), seconds, delay_s, checked_name(point, "point"), border, tour)
        if self._daemon.radios.all_failing:
            raise EdgedError("No radio works, so there is nothing to record. `edged status` says why.")
        recording = await self._daemon.surveys.start(request)
        self._daemon.plan()
        return recording.progress()

    @varlinkmethod
    async def EnterRoom(self, room: str) -> Progress:
        """On a tour: the scanner is going through the door into this room."""
        if not (recording := self._daemon.surveys.last):
            raise EdgedError("No tour is under way. Start one with `edged survey tour`.")
        await recording.enter(self._spelt(room))
        return recording.progress()

    @varlinkmethod
    async def StopSurvey(self) -> Progress:
        """End the latest survey now, if it has not ended, and keep what it recorded."""
        if not (recording := self._daemon.surveys.last):
            raise EdgedError("No survey is under way.")
        await self._daemon.surveys.stop()
        return recording.progress()

    @varlinkmethod(return_parameter="scans")
    async def Trim(self, session: int, start_s: float = 0.0, end_s: float = 0.0) -> int:
        """Drop the first and last seconds of a session."""
        return await self._daemon.surveys.edit(lambda db: trim(db, session, start_s, end_s))

    @varlinkmethod(return_parameter="scans")
    async def Drop(self, sessions: list[int], room: str | None = None) -> int:
        """Drop sessions, or one room of them. With no sessions, drop the room everywhere."""
        return await self._daemon.surveys.edit(lambda db: drop(db, sessions, room))

    @varlinkmethod(return_parameter="scans")
    async def Relabel(self, sessions: list[int], new_room: str, room: str | None = None) -> int:
        """Relabel sessions, or one room of them. With no sessions, rename the room everywhere."""
        name = _room_name(new_room)
        return await self._daemon.surveys.edit(lambda db: relabel(db, sessions, room, name))

    @varlinkmethod(return_parameter="scans")
    async def Restore(self, sessions: list[int], room: str | None = None) -> int:
        """Undo every edit of the sessions. Given a room, only bring back its dropped scans."""
        return await self._daemon.surveys.edit(lambda db: restore(db, sessions, room))

    @varlinkmethod
    async def Upload(self, data: str) -> None:
        """Add bytes, in base64, to this connection's upload, for ImportScans or InstallModel."""
        try:
            await asyncio.to_thread(self._append, a2b_base64(data, strict_mode=True))
        except (ValueError, OSError) as error:
            self.discard_upload()  # with a piece missing, the rest is worthless
            if isinstance(error, OSError):
                raise self._daemon.store.cannot_save(error) from error
            raise EdgedError(f"The upload was refused: {error}.") from error

    @varlinkmethod
    async def ImportScans(self) -> Imported:
        """Store all of the upload, which is JSON Lines, or none of it. Scans already stored are skipped."""
        with self._uploaded() as lines:
            return cast(Imported, await self._daemon.surveys.import_lines(lines))

    @varlinkmethod(allow_foreign=True)
    async def InstallModel(self) -> ModelStatus:
        """Check the upload, which is a model file, store it, and put it to work."""
        with self._uploaded() as file:
            data = await asyncio.to_thread(file.read, model.MAX_BYTES + 1)
        surveyed = self._daemon.surveys.surveyed
        return model_status(await self._daemon.models.install(data, surveyed.digest), surveyed)

    @varlinkmethod(allow_foreign=True)
    async def ActivateModel(self, id: int | None = None) -> ModelStatus:
        """Put a stored model to work. With no id, roll back to the older one that was last at work."""
        return model_status(await self._daemon.models.activate(id), self._daemon.surveys.surveyed)

    @varlinkmethod
    async def SetOffsets(self, offsets_db: dict[str, float]) -> None:
        """Add this much to each level that a radio (wifi, gsm or lte) hears from now on."""
        await self._daemon.set_offsets(offsets_db)

    @varlinkmethod
    async def PauseHistory(self, paused: bool) -> None:
        """While paused, no room goes into the history or the journal."""
        await self._daemon.historian.pause(paused)
        self._daemon.tick()  # so that a resumed history has the present room at once

    @varlinkmethod(return_parameter="stays")
    async def EraseHistory(self, since: float = -math.inf, until: float = math.inf) -> int:
        """Erase each stay that touches the span. The journal keeps what it has."""
        return await self._daemon.historian.erase(since, until)

    def _append(self, data: bytes) -> None:
        self._upload = self._upload or self._daemon.store.scratch_file()
        if self._upload.tell() + len(data) > MAX_UPLOAD_BYTES:
            raise ValueError(f"it is over {MAX_UPLOAD_BYTES >> 30} GiB; import it in parts")
        self._upload.write(data)
        self._upload.flush()

    @contextmanager
    def _uploaded(self) -> Iterator[IO[bytes]]:
        if self._upload is None:
            raise EdgedError("Nothing was uploaded. Call Upload first, on the same connection.")
        try:
            self._upload.seek(0)
            yield self._upload
        finally:
            self.discard_upload()

    def _spelt(self, room: str) -> str:
        return Spellings(self._daemon.surveys.surveyed.scans_by_room)[_room_name(room)]


def _room_name(text: str) -> str:
    if not (name := checked_name(text, "room")):
        raise EdgedError("A room needs a name, as in `edged survey kitchen`.")
    return name
