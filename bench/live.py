"""The real daemon with both radios live: `python -m bench.live`. Needs root.

Beacons come through a TUN device and GSM through a pty. With no radio, changing channel is left out.
"""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import cycle, islice, pairwise
from pathlib import Path

from bench.beacons import dissection_us, simulated_frames
from bench.table import Row, print_table
from bench.tunnel import monitor_interface, private_network
from edged import Client, EdgedError
from edged.learn import train
from edged.radio.wifi.window import WINDOW_S
from edged.simulate.building import Building
from edged.simulate.modem import SimulatedModem

USUAL_PER_S, FLOOD_PER_S = 300, 10_000
SECONDS = 20


def broadcast(send: Callable[[bytes], object], frames: Iterator[bytes], per_s: int, seconds: int) -> None:
    began = time.monotonic()
    for tick in range(100 * seconds):
        time.sleep(max(0, began + tick / 100 - time.monotonic()))
        for frame in islice(frames, per_s // 100):
            send(frame)


def cpu_s(pid: int) -> float:
    return (
        sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
    )


def peak_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def note_times(client: Client, times: list[float]) -> None:
    with suppress(EdgedError):  # the daemon stops
        for scan in client.scans():
            if scan.wifi:
                times.append(time.monotonic())


def rows() -> Iterator[Row]:
    building, frames = Building(seed=1), simulated_frames()
    air = cycle(frames)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        train(building.survey(seconds=120)).save(folder / "model.tflite")
        stack.enter_context(private_network())
        send = stack.enter_context(monitor_interface())
        port = stack.enter_context(SimulatedModem(building, carrier_s=0.08).on_pty())
        options = f"--interface mon0 --modem {port} --model model.tflite --socket socket --state-dir state"
        command = [sys.executable, "-m", "edged", "run", *options.split()]
        daemon = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        stack.callback(daemon.terminate)
        client = Client(folder / "socket")

        broadcast(send, air, USUAL_PER_S, SECONDS)  # while it starts
        assert [radio["state"] for radio in client.status()["radios"]] == ["working", "working"]
        before_s = cpu_s(daemon.pid)
        broadcast(send, air, USUAL_PER_S, SECONDS)
        percent = 100 * (cpu_s(daemon.pid) - before_s) / SECONDS
        dissection_percent = dissection_us(frames) * USUAL_PER_S / 1e4
        figure = f"daemon's CPU at {USUAL_PER_S} beacons a second"
        yield Row(figure, percent, dissection_percent, "scapy's dissection", "% of a core", 1 / 25)

        times: list[float] = []
        threading.Thread(target=note_times, args=(client, times), daemon=True).start()
        broadcast(send, air, FLOOD_PER_S, SECONDS)
        longest_s = max(later - earlier for earlier, later in pairwise(times))
        yield Row(
            f"longest gap between scans at {FLOOD_PER_S:,} a second", longest_s, WINDOW_S, "window", "s", 1.1
        )
        yield Row("daemon's peak memory, both radios live", peak_mib(daemon.pid), 86, "limit", "MiB", 1)


if __name__ == "__main__":
    sys.exit(print_table(rows()))
