"""Any bytes as the configuration."""

from contextlib import suppress

from edged.config import parse_config
from edged.errors import EdgedError

SEEDS = [
    b'[wifi]\ninterface = "wlan1"\nmode = "monitor"\nbands = ["2.4GHz"]\n[modem]\nport = "/dev/ttyUSB0"\n',
    b"[power]\nrest_s = 20\n[history]\nkeep_days = 7.5\n[log]\nestimates = true\n",
    b'[mqtt]\nhost = "localhost"\nport = 8883\nca_file = "ca.pem"\nname = "cart-1"\n',
]


def fuzz(data: bytes) -> None:
    with suppress(EdgedError):
        parse_config(data)
