#!/bin/sh
# Installs or upgrades edged in /opt/edged from this clone, and starts the service. Data and settings stay.
set -eu
umask 022
prefix=/opt/edged
fail() { echo "$*" >&2; exit 1; }

# Options are checked first, so that --help or a slip installs nothing.
usage="Usage: sudo $0 [--interface SPARE_WIFI_ADAPTER] [--modem PORT]"
awaited=
for word in "$@"; do
    if [ -n "$awaited" ]; then awaited=; continue; fi
    case $word in
        --interface | --modem) awaited=value ;;
        --interface=* | --modem=*) ;;
        -h | --help) echo "$usage"; exit ;;
        *) fail "$word is not an option. $usage" ;;
    esac
done
[ -z "$awaited" ] || fail "$word needs a value. $usage"

[ "$(id -u)" = 0 ] || fail "Installing needs root. Run: sudo $0 $*"
[ -d /run/systemd/system ] || fail "The service needs systemd, which is not running. Try: make demo"
command -v apt-get >/dev/null || fail "This script is for Debian and Raspberry Pi OS. See docs/getting-started.md."

# systemd-python has no wheel, hence the compiler.
missing=
for package in python3-venv python3-dev gcc libc6-dev pkg-config libsystemd-dev; do
    dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
if [ -n "$missing" ]; then
    apt-get update
    # shellcheck disable=SC2086
    apt-get install --yes --no-install-recommends $missing
fi

/usr/bin/python3 - <<'PYTHON'
import sys
if sys.version_info < (3, 11):
    sys.exit("edged needs Python 3.11 or later, as in Debian 12 and Raspberry Pi OS Bookworm.")
if sys.maxsize < 2**32 and sys.version_info >= (3, 12):
    sys.exit("TFLite has no 32-bit build for this Python. Use the 64-bit Raspberry Pi OS.")
PYTHON

echo "Installing edged in $prefix. The first time takes some minutes." >&2
"$prefix/bin/python" -m pip --version >/dev/null 2>&1 || /usr/bin/python3 -m venv --clear "$prefix"
"$prefix/bin/python" -m pip install --quiet --prefer-binary "$(realpath "$(dirname "$0")")[systemd,report,mqtt]"
exec "$prefix/bin/edged" service install "$@"
