"""Every way in which the stored surveys change: recording, importing and editing."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Connection
from typing import IO

from edged.errors import EdgedError
from edged.service.clock import Clock
from edged.service.recording import Recording, Request
from edged.store import scans, sessions
from edged.store.database import Store

log = logging.getLogger(__name__)


class Surveys:
    def __init__(self, store: Store, clock: Clock) -> None:
        self.surveyed = sessions.Surveyed({}, 0.0, "")  # at hand, so that `status` never waits for the disk
        self.last: Recording | None = None
        self._store, self._clock = store, clock
        self._task: asyncio.Task[None] | None = None
        self._starting = asyncio.Lock()
        self._importing = asyncio.Lock()

    @property
    def recording(self) -> Recording | None:
        return self.last if self.last and not self.last.ended.is_set() else None

    async def refresh(self) -> None:
        self.surveyed = await self._store.read(sessions.surveyed)

    async def start(self, request: Request) -> Recording:
        async with self._starting:
            self._require_idle()
            recording = Recording(self._store, self._clock, request)
            await recording.open()
            self.last = recording
            self._task = asyncio.create_task(self._record(recording))
            return recording

    async def _record(self, recording: Recording) -> None:
        try:
            await recording.run()
            with suppress(EdgedError):
                await self.refresh()
        finally:
            recording.ended.set()
        log.info("Survey session %d ended with %d scans.", recording.session, recording.progress()["scans"])

    async def stop(self) -> None:
        if recording := self.recording:
            recording.stop()
            await recording.ended.wait()

    async def edit(self, job: Callable[[Connection], int]) -> int:
        self._require_idle()  # or its next scans would escape the edit
        changed = await self._store.write(job)
        await self.refresh()
        return changed

    async def import_lines(self, lines: IO[bytes]) -> dict[str, int]:
        async with self._importing:
            await self._discard_pending()
            job = scans.Import(lines, self.surveyed.scans_by_room)
            try:
                while await self._store.write(job.add_batch):
                    pass
                await self._store.write(job.finish)
            except EdgedError:
                lines.close()  # its space may be all that a full disk has to work with
                with suppress(EdgedError):
                    await self._discard_pending()
                raise
        await self.refresh()
        return job.counts

    async def tidy(self) -> None:
        """Free the space of an import that a crash cut short."""
        async with self._importing:
            with suppress(EdgedError):
                await self._discard_pending()

    def _require_idle(self) -> None:
        if self.recording:
            raise EdgedError("A survey is under way. Let it end, or run `edged survey stop`.")

    async def _discard_pending(self) -> None:
        while await self._store.write(scans.discard_pending):
            pass
