from hypothesis import given
from hypothesis import strategies as st

from edged.radio.wifi.schedule import SILENCE_S, SWEEP_EVERY_S, Schedule, sweep_channels

CHANNELS = list(range(2412, 2473, 5))
FOCUS = frozenset({2412, 2437, 2462})


def run(schedule, focus, t, heard=True):
    channels = schedule.next(focus, t)
    return channels, schedule.is_evidence(heard, t)


def test_a_sweep_keeps_to_the_bands_and_to_preferred_channels_at_6_ghz():
    assert sweep_channels([2412, 5180, 5955, 5975, 58_320], ["2.4GHz", "6GHz"]) == [2412, 5975]


def test_a_focus_is_broken_by_a_sweep_now_and_then():
    schedule = Schedule(CHANNELS, 0)
    visits = [run(schedule, FOCUS, t)[0] for t in (0, 4, 5, SWEEP_EVERY_S, SWEEP_EVERY_S + 4)]
    assert visits == [CHANNELS, sorted(FOCUS), sorted(FOCUS), CHANNELS, sorted(FOCUS)]


def test_only_a_partial_scan_has_coverage():
    schedule = Schedule(CHANNELS, 0)
    assert schedule.coverage(CHANNELS) == {}
    assert schedule.coverage([2412, 2437, 2467], {2467}) == {"wifi": ((2412, 2412), (2437, 2437))}


def test_with_no_focus_that_the_adapter_can_reach_every_scan_is_a_sweep():
    schedule = Schedule(CHANNELS, 0)
    assert [run(schedule, focus, 1)[0] for focus in (FOCUS, frozenset(), frozenset({5180}))] == [CHANNELS] * 3


@given(st.frozensets(st.sampled_from(CHANNELS), min_size=1))
def test_any_focus_is_covered_by_scans_of_a_third_of_a_sweep(focus):
    schedule = Schedule(CHANNELS, 0)
    visits = [run(schedule, focus, t)[0] for t in range(5)][1:]
    assert all(0 < len(visit) <= len(CHANNELS) / 3 for visit in visits)
    assert {mhz for visit in visits for mhz in visit} == focus


def test_an_empty_focus_calls_for_a_sweep_before_it_is_silence():
    schedule = Schedule(CHANNELS, 0)
    run(schedule, FOCUS, 0)
    assert run(schedule, FOCUS, 2 * SILENCE_S, heard=False) == (sorted(FOCUS), False)
    assert not schedule.is_silent(2 * SILENCE_S)
    assert run(schedule, FOCUS, 3 * SILENCE_S, heard=False) == (CHANNELS, False)
    assert schedule.is_silent(3 * SILENCE_S)


def test_an_empty_turn_is_evidence_while_another_turn_hears():
    schedule, focus = Schedule(CHANNELS, 0), frozenset(CHANNELS[:6])
    assert [run(schedule, focus, t, heard=t % 2 == 0)[1] for t in range(6)] == [True] * 6
