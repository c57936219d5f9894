"""The SQLite file, and the one thread that touches it, so that a slow card never delays an estimate."""

import asyncio
import fcntl
import logging
import os
import sqlite3
import tempfile
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from sqlite3 import Connection
from typing import IO, Concatenate, ParamSpec, TypeVar

from edged.errors import EdgedError

FORMAT = 1
FILE_NAME = "edged.db"
TEMPORARY = ""  # SQLite's name for a file that it deletes on closing

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)


class Store:
    """Runs jobs, which are plain functions of a connection. With no directory, nothing outlasts the process.

    A store that cannot be opened reads as empty and refuses to write, so that the daemon can still locate.
    """

    def __init__(self, directory: Path | None) -> None:
        self.directory = directory
        self.problem: str | None = None  # why the last write failed
        self._thread = ThreadPoolExecutor(1, "store")
        self._resources = ExitStack()
        self._unopened: Exception | None = None
        try:
            self._db = _connect(self._claim(directory) if directory else TEMPORARY)
        except (OSError, sqlite3.Error) as error:
            self._db, self._unopened = _connect(":memory:"), error
            self.cannot_save(error)
        self._resources.callback(self._db.close)

    def _claim(self, directory: Path) -> Path:
        directory.mkdir(0o700, parents=True, exist_ok=True)
        lock = os.open(directory, os.O_DIRECTORY)
        self._resources.callback(os.close, lock)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise EdgedError(
                f"Another edged uses {directory}. Stop it, or give another --state-dir."
            ) from None
        path = directory / FILE_NAME
        if not path.exists():
            path.touch(0o600)
        return path

    def close(self) -> None:
        self._thread.shutdown()
        self._resources.close()

    async def read(
        self, job: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        try:
            return await self._run(lambda: job(self._db, *args, **kwargs))
        except sqlite3.DatabaseError as error:
            raise EdgedError(f"Cannot read {self._place}: {error}. {_remedy(error)}") from error

    async def pages(self, size: int, job: Callable[[Connection], Iterable[T]]) -> AsyncIterator[list[T]]:
        """A long result, a little at a time, with other jobs in between. The last page may be empty."""
        items = iter(await self.read(job))
        while len(page := await self.read(lambda _: list(islice(items, size)))) == size:
            yield page
        yield page

    async def write(
        self, job: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run the job as one transaction. When this returns, the change is on the disk."""

        def transact() -> tuple[T, bool]:
            before = self._db.total_changes
            with self._db:
                return job(self._db, *args, **kwargs), self._db.total_changes > before

        if self._unopened:
            raise self.cannot_save(self._unopened)
        try:
            result, wrote = await self._run(transact)
        except (OSError, sqlite3.DatabaseError) as error:
            raise self.cannot_save(error) from error
        if wrote and self.problem:
            self.problem = None
            log.info("Saving works again.")
        return result

    def scratch_file(self) -> IO[bytes]:
        """Room for an upload. It has no name, so not even a kill leaves it behind."""
        return tempfile.TemporaryFile(dir=self.directory)

    def cannot_save(self, error: Exception) -> EdgedError:
        """Note a failed write for `status`, and give the error to raise."""
        cause = getattr(error, "strerror", error)
        problem = f"Cannot save surveys, history or models in {self._place}: {cause}. {_remedy(error)}"
        if self._unopened:
            problem += " Then restart edged."
        if self.problem is None:
            log.error("%s", problem)
        self.problem = problem
        return EdgedError(problem)

    @property
    def _place(self) -> str:
        return str(self.directory or "the temporary store")

    async def _run(self, job: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, job)


def _connect(path: Path | str) -> Connection:
    db = sqlite3.connect(path, check_same_thread=False)
    db.row_factory = sqlite3.Row
    # A rollback journal, not WAL, since WAL cannot even be read on a full or read-only disk.
    db.executescript("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version == 0:
        schema = Path(__file__).with_name("schema.sql").read_text()
        db.executescript(f"PRAGMA auto_vacuum = FULL; BEGIN; {schema} PRAGMA user_version = {FORMAT}; COMMIT")
    elif version != FORMAT:
        db.close()
        raise EdgedError(f"{path} is in format {version}, and this edged reads {FORMAT}. Upgrade edged.")
    return db


def _remedy(error: Exception) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
        return f"Put a backup in the place of {FILE_NAME}, or move it away to start afresh."
    if name == "SQLITE_BUSY":
        return f"Close the other program that has {FILE_NAME} open."
    return "Free some space, and check that the disk is writable."
