"""Turns estimates into stays, and saves them with as few writes as an SD card would like."""

import asyncio
import math
from collections import deque
from collections.abc import AsyncIterator
from contextlib import suppress

from edged.config import HistorySettings
from edged.errors import EdgedError
from edged.estimate import Estimate
from edged.service.clock import Clock
from edged.store import history, settings
from edged.store.database import Store
from edged.store.history import Span, Stay

GAP_S = 10.0  # the daemon looks every second, so a longer silence was a suspend, which is in no room
PRUNE_S = 3600.0
MAX_UNSAVED = 10_000  # stays kept in memory while the disk takes none
PAGE_STAYS = 500


class Historian:
    def __init__(self, store: Store, clock: Clock, config: HistorySettings) -> None:
        self.paused = False
        self._store, self._clock, self._config = store, clock, config
        self._unsaved: deque[Stay] = deque(maxlen=MAX_UNSAVED)  # by CLOCK_BOOTTIME; the last may be growing
        self._growing = False
        self._saved_boot = clock.boot()
        self._save_at_s = self._prune_at_s = -math.inf
        self._saving = asyncio.Lock()

    async def load(self) -> None:
        self.paused = bool(await self._store.read(settings.get, "history_paused"))

    def observe(self, estimate: Estimate) -> None:
        if self.paused:
            return
        now_s = self._clock.now()
        place = ("located" if estimate.room else estimate.state, estimate.room)
        if self._growing and now_s - self._unsaved[-1].end <= GAP_S:
            last = self._unsaved[-1] = self._unsaved[-1]._replace(end=now_s)
            if (last.state, last.room) == place:
                return
        self._unsaved.append(Stay(now_s, now_s, *place))
        self._growing = True
        if not self._store.problem:  # a failing disk is tried again only at the slow pace
            self._save_at_s = now_s

    async def save_if_due(self) -> None:
        now_s = self._clock.now()
        with suppress(EdgedError):  # the store has said so, and the stays wait in memory
            if now_s >= self._save_at_s or self._clock.boot() != self._saved_boot:
                await self.save()
            if now_s >= self._prune_at_s:
                self._prune_at_s = now_s + PRUNE_S
                await self._store.write(history.prune, self._config.keep_days * 86_400)

    async def save(self) -> None:
        async with self._saving:
            self._save_at_s = self._clock.now() + self._config.save_s  # unless a new stay begins sooner
            self._saved_boot = self._clock.boot()
            stays = list(self._unsaved)
            await self._store.write(history.save, self._saved_boot, stays)
            saved = set(stays)
            keep = 1 if self._growing else 0
            while len(self._unsaved) > keep and self._unsaved[0] in saved:
                self._unsaved.popleft()

    async def pause(self, paused: bool) -> None:
        """It takes effect at once, even if it cannot be saved for the next start."""
        self.paused = paused
        if paused:
            self._growing = False
        await self._store.write(settings.save, "history_paused", paused)

    async def erase(self, since: float, until: float) -> int:
        """Erase each stay that touches the span, whole."""
        await self.save()
        async with self._saving:
            erased = await self._store.write(history.erase, Span(since, until))
            epoch = self._clock.boot().epoch
            kept = [s for s in self._unsaved if s.start + epoch > until or s.end + epoch < since]
            if self._growing and self._unsaved[-1] not in kept:
                self._growing = False
            self._unsaved = deque(kept, MAX_UNSAVED)
            return erased

    async def stays(self, since: float, until: float) -> AsyncIterator[list[Stay]]:
        span, unsaved = self._split(since, until)
        async for page in self._store.pages(PAGE_STAYS, lambda db: history.stays(db, span)):
            is_last = len(page) < PAGE_STAYS
            yield page + unsaved if is_last else page

    async def totals(self, since: float, until: float) -> list[tuple[tuple[str, str | None], float]]:
        span, unsaved = self._split(since, until)
        seconds = await self._store.read(history.totals, span)
        for stay in unsaved:
            place = stay.state, stay.room
            seconds[place] = seconds.get(place, 0.0) + min(stay.end, until) - max(stay.start, since)
        return sorted(seconds.items(), key=lambda total: -total[1])

    def _split(self, since: float, until: float) -> tuple[Span, list[Stay]]:
        """What to ask the disk for, and what memory adds to it. So asking never causes a write."""
        boot_id, epoch = self._clock.boot()
        unsaved = (s._replace(start=s.start + epoch, end=s.end + epoch) for s in self._unsaved)
        span = Span(since, until, boot_id, self._unsaved[0].start if self._unsaved else math.inf)
        return span, [stay for stay in unsaved if stay.start <= until and stay.end >= since]
