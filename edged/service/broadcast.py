"""One stream of events, read by any number of subscribers, of whom none can hold up the rest."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

BACKLOG = 256  # a subscriber that falls further behind loses the oldest events

T = TypeVar("T")


class Broadcast(Generic[T]):
    def __init__(self) -> None:
        self.subscribed = asyncio.Event()  # set by the first subscriber ever
        self._queues: set[asyncio.Queue[T]] = set()

    def __len__(self) -> int:
        return len(self._queues)

    def publish(self, event: T) -> None:
        for queue in self._queues:
            if queue.full():
                queue.get_nowait()
            queue.put_nowait(event)

    @contextmanager
    def subscribe(self) -> Iterator[asyncio.Queue[T]]:
        queue: asyncio.Queue[T] = asyncio.Queue(BACKLOG)
        self._queues.add(queue)
        self.subscribed.set()
        try:
            yield queue
        finally:
            self._queues.remove(queue)
