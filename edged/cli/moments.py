"""Times as people type them."""

import re
from datetime import date, datetime, timedelta

from edged.errors import EdgedError

_UNITS_S = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_AGO = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(s|m|min|h|d|w)(?: ago)?")
_DAY_AND_TIME = re.compile(r"(today|yesterday|\d{4}-\d\d-\d\d)? ?(?:(\d\d?):(\d\d)(?::(\d\d))?)?")


def parse_moment(text: str, now: float, end_of_day: bool = False) -> float:
    """In the local zone. With no day given, it is the last such time."""
    words = " ".join(text.lower().split())
    if words == "now":
        return now
    if ago := _AGO.fullmatch(words):
        return now - float(ago[1]) * _UNITS_S[ago[2]]
    try:
        if not (words and (match := _DAY_AND_TIME.fullmatch(words))):
            return datetime.fromisoformat(words.upper()).timestamp()
        day, hour, minute, second = match.groups()
        today, one_day = date.fromtimestamp(now), timedelta(days=1)
        on = {None: today, "today": today, "yesterday": today - one_day}.get(day) or date.fromisoformat(day)
        moment = datetime(on.year, on.month, on.day, int(hour or 0), int(minute or 0), int(second or 0))
        if hour is None and end_of_day:
            moment += one_day
        elif day is None and moment.timestamp() > now:
            moment -= one_day
        return moment.timestamp()
    except (ValueError, OverflowError):
        raise EdgedError(
            f'{text!r} is not a time. Try 14:00, yesterday, "2027-01-31 14:00", or 2h for two hours ago.'
        ) from None
