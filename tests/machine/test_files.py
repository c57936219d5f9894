import shutil
import subprocess
import sys
import tomllib

import pytest

from edged.errors import EdgedError
from edged.machine import files

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")


@pytest.fixture
def units(tmp_path):
    for path, text in files.fixed_files(sys.executable).items():
        (tmp_path / path.name).write_text(text)
    return [tmp_path / name for name in files.UNITS]


@needs_systemd
def test_systemd_accepts_the_units(units):
    subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", *units], check=True)


@needs_systemd
def test_the_service_is_exposed_no_more_than_2_5(units):
    subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=25", units[1]], check=True)


def test_a_port_is_matched_by_its_name_or_its_link():
    assert 'KERNEL=="ttyAMA0"' in files.udev_rule("/dev/ttyAMA0")
    assert 'SYMLINK=="serial/by-id/usb-X-if02"' in files.udev_rule("/dev/serial/by-id/usb-X-if02")
    with pytest.raises(EdgedError, match="special character"):
        files.udev_rule('/dev/x", RUN+="y')


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[wifi]",
        '# mine\r\n[ wifi ]  # spare\r\n  interface="wlan0"\r\nmode = "auto"\r\n[modem]\r\nport = "a"\r\n',
        '[modem]\nport = "/dev/a"\n',
        'wifi.mode = "auto"\nmodem.port = "/dev/a"\n',
        'wifi = { mode = "auto" }\n',
        '[wifi]\n"interface" = "wlan0"  # the blue one\n',
    ],
)
def test_changing_a_setting_keeps_the_others_and_the_comments(text):
    changed = files.with_setting(text, "wifi", "interface", "wlan1")
    before = tomllib.loads(text)
    assert tomllib.loads(changed) == before | {"wifi": before.get("wifi", {}) | {"interface": "wlan1"}}
    assert changed.count("#") == text.count("#")
