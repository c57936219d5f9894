import pytest

from edged.errors import EdgedError
from edged.learn.papers.sampling import DAY_S, border_only, last_days
from edged.scan import Scan


def test_the_window_counts_back_from_the_newest_labelled_scan():
    scans = [Scan(day * DAY_S, room="lab") for day in (9, 1, 7.5, 7)] + [Scan(99 * DAY_S)]
    assert [scan.t / DAY_S for scan in last_days(lambda: iter(scans), 2)] == [9, 7.5]


def test_only_border_scans_are_kept():
    scans = [Scan(0, room="lab"), Scan(1, room="lab", border=True), Scan(2, room="lab")]
    assert [scan.t for scan in border_only(scans)] == [1]


def test_a_room_never_vanishes_silently():
    scans = [Scan(0, room="attic"), Scan(5 * DAY_S, room="lab", border=True)]
    with pytest.raises(EdgedError, match="no border scans of 'attic'"):
        list(border_only(scans))
    with pytest.raises(EdgedError, match="no scans in the last 2 days of 'attic'"):
        list(last_days(lambda: scans, 2))
