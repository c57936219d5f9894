"""Each socket method, and each command that the store backs, on a flat and on a campus.

`python -m bench.queries [SCALE]`, where a SCALE of 10 makes the campus's surveys ten times as long.
"""

import asyncio
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple

from bench.table import Row, print_table
from edged import Scan
from edged.learn import train
from edged.store import history
from edged.store.boots import Boot
from edged.store.database import Store
from tests.service.harness import Running, eventually, running

WEEK_S = 7 * 86_400
STAYS_A_WEEK = 3500
COMMANDS = (
    "status",
    "history",
    "history --at 3d",
    "history --since 400d",
    "survey list",
    "survey layout",
    "model list",
    "model show",
)


class Site(NamedTuple):
    rooms: int
    transmitters: int
    weeks: int  # of history
    scans: int = 30  # in each of a room's two sessions


def survey(site: Site) -> Iterator[Scan]:
    """Rooms along a corridor, each hearing the nearest forty transmitters."""
    noise = Random(1)
    for session in range(2 * site.rooms):
        day, room = divmod(session, site.rooms)
        centre = round((room + 0.5) * site.transmitters / site.rooms)
        near = range(max(0, centre - 20), min(site.transmitters, centre + 20))
        for i in range(site.scans):
            wifi = {n.to_bytes(6).hex(":"): round(noise.gauss(-45 - 2 * abs(n - centre), 3)) for n in near}
            yield Scan(
                1.8e9 + 1e6 * day + 2000 * room + 2 * i, wifi, room=f"room {room}", session=str(session)
            )


async def write_history(directory: Path, site: Site) -> None:
    noise, stay_s = Random(1), WEEK_S / STAYS_A_WEEK
    with closing(Store(directory)) as store:
        for week in range(-site.weeks, 0):
            rooms = (f"room {noise.randrange(site.rooms)}" for _ in range(STAYS_A_WEEK))
            stays = [
                history.Stay(i * stay_s, (i + 1) * stay_s, "located", room) for i, room in enumerate(rooms)
            ]
            await store.write(history.save, Boot(str(week), time.time() + week * WEEK_S), stays)


def time_ms(work: Callable[[], object], runs: int = 5) -> float:
    times_ms = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times_ms.append((time.perf_counter() - began) * 1000)
    return median(times_ms)


def command_ms(daemon: Running, *arguments: str, runs: int = 3) -> float:
    command = [sys.executable, *arguments]
    return time_ms(partial(subprocess.run, command, env=daemon.env, capture_output=True, check=True), runs)


def timings(site: Site) -> Iterator[tuple[str, float]]:
    scans, model = list(survey(site)), train(survey(site._replace(scans=5)))
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(write_history(Path(folder, "state"), site))
        heard = [replace(scan, t=t / 2, session=None) for t, scan in zip(range(2000), cycle(scans[:5]))]
        with running(Path(folder), scans=heard) as daemon:
            client = daemon.client

            def once(method: str, **parameters: object) -> tuple[str, float]:
                return method, time_ms(partial(client.call, f"Change.{method}", **parameters), runs=1)

            def drain(method: str) -> None:
                deque(client.stream(f"Ask.{method}"), maxlen=0)

            yield "Upload and ImportScans", time_ms(partial(client.import_scans, scans), runs=1)
            yield "Upload and InstallModel", time_ms(partial(client.install_model, model.data))
            yield once("ActivateModel", id=client.status()["model"]["id"])
            yield once("StartSurvey", room="room 0", seconds=60, tour=True)
            eventually(lambda: client.status()["survey"]["scans"])
            yield once("EnterRoom", room="room 1")
            yield once("StopSurvey")
            for method in (
                "Where",
                "Status",
                "History",
                "Totals",
                "Sessions",
                "Surveys",
                "Layout",
                "Models",
                "ModelData",
            ):
                yield method, time_ms(partial(drain, method))
            for command in COMMANDS:
                yield f"edged {command}", command_ms(daemon, "-m", "edged", *command.split())
            yield once("Trim", session=1, end_s=10)
            yield once("Relabel", sessions=[], room="room 1", new_room="other")
            yield once("Drop", sessions=[3])
            yield once("Restore", sessions=[1, 2, 3])
            yield once("SetOffsets", offsets_db={"wifi": 3})
            yield once("PauseHistory", paused=True)
            yield once("EraseHistory")


def rows(scale: int = 1) -> Iterator[Row]:
    flat, campus = dict(timings(Site(3, 20, 1))), timings(Site(250, 2000, 52, 30 * scale))
    for name, campus_ms in campus:
        yield Row(f"`{name}`, 250 rooms and a year", campus_ms, flat[name], "three rooms and a week", "ms")


if __name__ == "__main__":
    sys.exit(print_table(rows(*map(int, sys.argv[1:2]))))
