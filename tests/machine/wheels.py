"""Checks that a Pi can install edged without compiling: `python -m tests.machine.wheels`.

pip fetches every dependency, theirs included, for each target. systemd-python is left out: it has no wheel
anywhere, and install.sh compiles it.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

# The processor, Python and glibc of Raspberry Pi OS: Bookworm, then Trixie.
SUPPORTED = [("aarch64", "3.11", 36), ("aarch64", "3.13", 41)]
THIRTY_TWO_BIT = [("armv7l", "3.11", 36), ("armv7l", "3.13", 41)]


def requirements(machine, python):
    """pip would judge the markers by the machine that it runs on."""
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    for wanted in map(Requirement, project["dependencies"] + extras["report"] + extras["mqtt"]):
        if not wanted.marker or wanted.marker.evaluate(
            {"python_version": python, "platform_machine": machine}
        ):
            yield f"{wanted.name}{wanted.specifier}"


def has_wheels(wanted, machine, python, glibc, *options):
    tags = [f"manylinux2014_{machine}", *(f"manylinux_2_{minor}_{machine}" for minor in range(17, glibc + 1))]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", "-qqq", "--only-binary=:all:", f"--dest={folder}"]
        command += [f"--python-version={python}", *(f"--platform={tag}" for tag in tags), *options, *wanted]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0


def main():
    failures = 0
    for target in SUPPORTED + THIRTY_TWO_BIT:
        wanted = list(requirements(*target[:2]))
        if has_wheels(wanted, *target):
            verdict = "all there"
        else:
            lacking = [one for one in wanted if not has_wheels([one], *target, "--no-deps")]
            verdict = f"none for {', '.join(lacking) or 'something that a dependency needs'}"
            failures += target in SUPPORTED
        print(f"{target[0]}, Python {target[1]}: {verdict}", flush=True)
    return failures


if __name__ == "__main__":
    sys.exit(main())
