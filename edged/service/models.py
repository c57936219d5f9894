"""Which model is at work. Another takes its place only once it has been checked, tried and saved."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import NamedTuple

from edged.errors import EdgedError
from edged.locate.locator import Locator
from edged.locate.model import Model
from edged.service.tracking import Tracking
from edged.store import models, settings
from edged.store.database import Store

log = logging.getLogger(__name__)


class Active(NamedTuple):
    locator: Locator
    id: int | None = None  # None for a file given to `edged run --model`
    surveys: str | None = None  # their digest when it was installed


class Models:
    def __init__(self, store: Store, tracking: Tracking) -> None:
        self.active: Active | None = None
        self.problem: str | None = None
        self._store, self._tracking = store, tracking
        self._changing = asyncio.Lock()

    @property
    def active_id(self) -> int | None:
        return self.active.id if self.active else None

    async def use_unstored(self, model: Model) -> None:
        self._switch(Active(await self._prepare(model.data)))

    async def load(self) -> None:
        """Start with the stored model that was last at work and still loads."""
        for row in await self._store.read(models.listing):
            try:
                stored = await self._store.read(models.get, row["id"])
                self._switch(Active(await self._prepare(stored.data), stored.id, stored.surveys))
                return
            except EdgedError as error:
                self.problem = f"Model {row['id']} was passed over: {error}"
                log.error("%s", self.problem)

    async def install(self, data: bytes, surveys: str) -> Active:
        async with self._changing:
            locator = await self._prepare(data)
            checksum, rooms = locator.model.checksum, len(locator.model.rooms)
            id = await self._store.write(models.add, data, checksum, rooms, surveys, time.time())
            self.problem = None
            return self._switch(Active(locator, id, surveys))

    async def activate(self, id: int | None) -> Active:
        """Put a stored model to work; with no id, the older one that was last at work."""
        async with self._changing:
            stored = await self._store.read(models.get, await self._previous() if id is None else id)
            locator = await self._prepare(stored.data)
            await self._store.write(models.activate, stored.id)
            self.problem = None
            return self._switch(Active(locator, stored.id, stored.surveys))

    async def save_health(self) -> None:
        if self.active:
            locator = self.active.locator
            with suppress(EdgedError):  # the store has said so
                await self._store.write(
                    settings.save, "health", {locator.model.checksum: locator.health.state()}
                )

    async def _previous(self) -> int:
        for row in await self._store.read(models.listing):
            if self.active_id is None or row["id"] < self.active_id:
                return int(row["id"])
        raise EdgedError("There is no earlier model to go back to. `edged model list` shows them all.")

    async def _prepare(self, data: bytes) -> Locator:
        model = await asyncio.to_thread(Model.from_bytes, data)
        try:
            locator = await asyncio.to_thread(Locator, model)
            self._tracking.warm(locator)
        except EdgedError:
            raise
        except Exception as error:  # a checksum shows that a file is whole, not that it works
            raise EdgedError(f"The model does not run here: {error!r}. Train it again.") from error
        with suppress(EdgedError):
            health = await self._store.read(settings.get, "health") or {}
            if locator.model.checksum in health:
                locator.health.restore(health[locator.model.checksum])
        return locator

    def _switch(self, active: Active) -> Active:
        self.active, self._tracking.locator = active, active.locator
        model = active.locator.model
        log.info(
            "Locating among %d rooms with model %.12s.",
            len(model.rooms),
            model.checksum,
            extra={"MODEL": model.checksum},
        )
        return active
