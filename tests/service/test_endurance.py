"""The slow ones: a few minutes in all."""

import gc
import os
import sqlite3
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count, islice
from random import Random

import pytest

from bench.tunnel import monitor_interface, private_network
from edged import EdgedError, Scan
from edged.config import Config, HistorySettings
from edged.simulate.air import beacon
from edged.simulate.building import AccessPoint
from tests.service.harness import (
    ROOMS,
    eventually,
    in_loop,
    model_of,
    running,
    scan_in,
    scene,
    stay_in,
    survey,
)

KILLS = 200
IMPORT_SCANS = 1200  # two transactions' worth


@in_loop
async def test_a_month_with_a_million_passing_addresses_leaves_memory_and_disk_flat(tmp_path):
    passers_by, sizes = count(), []
    places = [[scan_in(place, t).wifi for t in range(8)] for place in range(3)]
    async with scene(tmp_path, model_of(), Config(history=HistorySettings(keep_days=5))) as staged:
        for _day in range(30):
            for minute in range(1440):
                passing = {f"passing {next(passers_by)}": -88 for _ in range(24)}
                staged.daemon.take(Scan(staged.now, places[minute // 80 % 3][minute % 8] | passing))
                for _ in range(6):
                    staged.now += 10
                    staged.daemon.tick()
                if minute % 20 == 0:
                    await staged.daemon.save_if_due()
            gc.collect()
            sizes.append((sys.getallocatedblocks(), sum(file.stat().st_size for file in tmp_path.iterdir())))
        assert staged.daemon.where().room == "study"
        assert 5 * 17 <= len(await staged.stays()) <= 6 * 18
    assert next(passers_by) > 1_000_000
    (blocks, disk), (last_blocks, last_disk) = sizes[7], sizes[-1]
    assert last_blocks - blocks < 2000
    assert last_disk - disk <= 8192


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, for a monitor interface")
def test_estimates_flow_under_10_000_frames_a_second_and_a_modem_that_never_ends_its_line(tmp_path):
    def flood():
        while not stop.wait(0.01):
            for frame in frames * 10:
                send(frame)
            with suppress(BlockingIOError):
                os.write(modem, b"x" * 100)

    frames = [beacon(AccessPoint(bssid, 2412), dbm) for bssid, dbm in scan_in(1).wifi.items()]
    (modem, port), stop, model = os.openpty(), threading.Event(), model_of()
    os.set_blocking(modem, False)
    with private_network(), monitor_interface() as send, ThreadPoolExecutor() as pool:
        flooding = pool.submit(flood)
        try:
            with running(tmp_path, "--interface", "mon0", "--modem", os.ttyname(port), model=model) as daemon:
                eventually(lambda: daemon.client.where().room)
                assert [estimate.room for estimate in islice(daemon.client.watch(), 5)] == ["hall"] * 5
                eventually(lambda: daemon.client.status()["radios"][1]["faults"])
                assert daemon.client.status()["radios"][0]["faults"] == 0
        finally:
            stop.set()
        flooding.result()
    os.close(modem)
    os.close(port)


class Ledger:
    """Changes things as fast as it can, and notes what the daemon acknowledged."""

    def __init__(self):
        self.imports, self.surveys, self.models = set(), {}, {None}
        self._numbers = count()

    def keep_importing(self, client):
        while True:
            number = next(self._numbers)
            client.import_scans(survey([f"import {number}"], IMPORT_SCANS, day=number))
            self.imports.add(f"import {number}")

    def keep_surveying(self, client):
        room = f"survey {next(self._numbers)}"
        client.call("Change.StartSurvey", room=room, seconds=60)
        while True:
            self.surveys[room] = client.status()["survey"]["scans"]
            time.sleep(0.01)

    def keep_swapping(self, client):
        for number in self._numbers:
            model = model_of(ROOMS[: 2 + number % 2])
            self.models.add(model.checksum)  # until it is acknowledged, either model is right
            client.install_model(model.data)
            self.models = {model.checksum}
            time.sleep(0.05)

    def audit(self, client):
        status = client.status()
        stored = Counter(status["store"]["scans_by_room"])
        assert status["store"]["problem"] is None
        assert (status["model"] and status["model"]["checksum"]) in self.models
        assert self.imports <= set(stored)
        assert all(scans == IMPORT_SCANS for room, scans in stored.items() if room.startswith("import"))
        assert all(stored[room] >= scans for room, scans in self.surveys.items())


@pytest.mark.timeout(1200)
def test_200_kills_during_surveys_imports_and_swaps_lose_nothing_acknowledged(tmp_path):
    def until_killed(work, client):
        with suppress(EdgedError):
            work(client)

    ledger, moments, scans = Ledger(), Random(6), stay_in(1, 200)
    model_of(ROOMS[:2]), model_of(ROOMS[:3])
    for _ in range(KILLS):
        with running(tmp_path, scans=scans) as daemon:
            ledger.audit(daemon.client)
            works = ledger.keep_importing, ledger.keep_surveying, ledger.keep_swapping
            threads = [threading.Thread(target=until_killed, args=(work, daemon.client)) for work in works]
            for thread in threads:
                thread.start()
            time.sleep(moments.uniform(0, 0.5))
            daemon.process.kill()
            for thread in threads:
                thread.join()
    with running(tmp_path) as daemon:
        ledger.audit(daemon.client)
        assert sum(1 for _ in daemon.client.surveys()) == sum(
            daemon.client.status()["store"]["scans_by_room"].values()
        )
    assert ledger.imports
    assert any(ledger.surveys.values())
    assert None not in ledger.models
    with closing(sqlite3.connect(tmp_path / "state/edged.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
