"""install.sh, as far as it goes before it changes anything. tests/rig runs the rest."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "install.sh"


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--help"], 0, "Usage"),
        (["--dry-run"], 1, "--dry-run is not an option"),
        (["wlan1"], 1, "wlan1 is not an option"),
        (["--interface", "wlan1", "--modem"], 1, "--modem needs a value"),
        (["--interface", "wlan1", "--modem=/dev/ttyUSB2"], 1, "Installing needs root"),
    ],
)
def test_options_are_checked_before_anything_is_installed(options, code, message, tmp_path):
    no_programs = {"PATH": str(tmp_path)}  # so it can never get as far as apt or pip
    done = subprocess.run(["/bin/sh", SCRIPT, *options], env=no_programs, capture_output=True, text=True)
    assert done.returncode == code
    assert message in done.stdout + done.stderr
