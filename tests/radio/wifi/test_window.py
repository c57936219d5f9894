from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edged.radio.wifi.window import MAX_PER_CHANNEL, Window
from tests.radio.wifi.frames import AP, OTHER, beacon


def hear(*frames, **options):
    window = Window(Counter(), **options)
    for frame in frames:
        window.add(frame)
    return window.close()[0], +window.counts


def test_the_level_is_the_median_of_beacons_and_probe_responses():
    frames = beacon(dbm=-60), beacon(dbm=-62, kind=0x50), beacon(dbm=-20), beacon(dbm=0), beacon(dbm=0)
    assert hear(*frames) == ({AP: -60}, {"used": 3, "placeholder_level": 2})


@pytest.mark.parametrize("kind", [0x40, 0x08, 0x51], ids=["probe request", "data", "protocol version 1"])
def test_other_frames_leave_no_trace(kind):
    assert hear(beacon(kind=kind)) == ({}, {})


@pytest.mark.parametrize("fcs", [None, "good", "wrong"])
def test_one_beacon_is_enough_even_from_a_receiver_that_mangles_every_checksum(fcs):
    assert hear(beacon(fcs=fcs))[0] == {AP: -60}


def test_a_flagged_frame_is_dropped_however_often_it_comes():
    assert hear(*[beacon(fcs="flagged")] * 5) == ({}, {"bad_fcs": 5})


def test_a_failed_checksum_counts_once_a_later_frame_shows_that_checksums_work():
    frames = beacon(OTHER, fcs="wrong"), beacon(dbm=-90, fcs="wrong"), beacon(fcs="good")
    assert hear(*frames) == ({AP: -60}, {"used": 1, "corrupt": 2})


@given(st.integers(1, 2**48 - 1), st.sampled_from([None, "wrong"]))
def test_noise_in_the_address_makes_no_phantom(noise, fcs):
    phantom = (int(AP.replace(":", ""), 16) ^ noise).to_bytes(6).hex(":")
    assert hear(beacon(phantom, sender=AP, fcs=fcs), beacon(fcs=fcs))[0].keys() == {AP}


def test_an_ad_hoc_network_is_believed_by_its_checksum_or_its_repeats():
    assert hear(beacon(sender=OTHER, fcs="good"))[0] == {AP: -60}
    assert hear(*[beacon(sender=OTHER)] * 3)[0] == {AP: -60}


def test_leakage_yields_to_the_access_points_own_channel():
    assert hear(beacon(dbm=-80, mhz=2442), beacon(dbm=-81, mhz=2442), beacon(dbm=-50))[0] == {AP: -50}


def test_a_receiver_that_stays_on_one_channel_hears_the_next_two_but_no_further():
    assert hear(beacon(mhz=2447), beacon(OTHER, mhz=2452)) == ({AP: -60}, {"used": 1, "off_channel": 1})


def test_of_two_leaked_levels_the_stronger_is_believed():
    assert hear(beacon(dbm=-43, mhz=2447), beacon(dbm=-79, mhz=2447))[0] == {AP: -43}


def test_a_hopping_receiver_takes_no_leakage():
    assert hear(beacon(mhz=2442), reach_mhz=0)[0] == {}


def test_a_wide_receiver_at_5_ghz_keeps_the_beacon_and_learns_its_channel():
    window = Window(Counter(), reach_mhz=0)
    window.add(beacon(mhz=5180, channel=48))
    window.add(beacon(OTHER, mhz=5975, channel=None))
    assert window.close()[1] == {AP: 5240, OTHER: 5975}


def test_nomap_holds_for_a_hidden_networks_nameless_beacons():
    window = Window(Counter())
    window.add(beacon(ssid=b""))
    window.add(beacon(ssid=b"home_nomap", kind=0x50))
    assert window.close()[0] == {}
    window.add(beacon(ssid=b""))
    window.add(beacon(OTHER, ssid=b"_nomap_is_only_a_suffix"))
    assert window.close()[0] == {OTHER: -60}


def test_a_flood_is_bounded_and_spares_other_channels():
    flood = [beacon((2 << 40 | n).to_bytes(6).hex(":")) for n in range(3 * MAX_PER_CHANNEL)]
    levels, counts = hear(*flood, beacon(mhz=2462, channel=11))
    assert AP in levels
    assert (len(levels), counts["flood"]) == (MAX_PER_CHANNEL + 1, 2 * MAX_PER_CHANNEL)


def test_a_frame_cut_anywhere_gives_its_own_address_or_nothing():
    frame = beacon(fcs="good")
    assert {bssid for size in range(len(frame)) for bssid in hear(frame[:size])[0]} == {AP}
