"""Runs in the guest: a shell command a line comes in on a virtio port, and its result goes out."""

import json
import subprocess
from pathlib import Path

with Path("/dev/virtio-ports/agent").open("r+b", buffering=0) as port:

    def reply(message):
        data = json.dumps(message).encode() + b"\n"
        while data:
            data = data[port.write(data) :]

    reply("ready")
    while line := port.readline():
        command = ["bash", "-c", json.loads(line)]
        done = subprocess.run(
            command, capture_output=True, errors="replace", stdin=subprocess.DEVNULL, check=False
        )
        reply([done.returncode, done.stdout, done.stderr])
