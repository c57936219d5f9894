"""What `edged doctor` looks at. No check changes anything."""

from typing import Any, Literal, NamedTuple

RadioStatus = dict[str, Any]  # an entry of `radios` in the daemon's status


class Finding(NamedTuple):
    check: str
    state: Literal["ok", "note", "fail"]
    detail: str
    fix: str | None = None  # a command


def as_the_daemon_sees_it(check: str, radio: RadioStatus) -> Finding:
    if radio["state"] == "failing":
        return Finding(check, "fail", radio["error"], "journalctl -u edged -n 20")
    if radio["state"] == "starting":
        return Finding(check, "note", "Its first scan is not in yet.", "edged status")
    return Finding(check, "ok", f"{radio['description']}; {radio['heard']} heard in the last scan.")
