import pytest
from hypothesis import given
from hypothesis import strategies as st

from edged import EdgedError
from edged.locate.layout import Door, format_layout, links, match_layout, parse_layout, read_layout

DOORS = [Door("hall", "kitchen"), Door("hall", "study", 4.5)]
NAMES = st.text(st.sampled_from('ab #,;"é='), min_size=1, max_size=6).map(str.strip).filter(bool)


@pytest.mark.parametrize(
    "text",
    [
        "hall kitchen\nhall   study 4.5",
        "# doors\n\nhall, kitchen  # wide\nhall, study, 4.5 m\n",
        "\ufeffFrom;To;Metres\r\nhall;kitchen;\r\n;;\r\nhall;study;4,5\r\n",
        'Room A,Room B,Distance\n"hall","kitchen",\n"hall","study","4,5"\n',
        "hall kitchen\nhall study 4,5",
        "sep=,\nGround floor,,\n,,\nhall,kitchen,\nhall,study,4.5",
        "hall\tkitchen\nhall\tstudy\t4.5",
    ],
)
def test_a_layout_reads_the_same_however_it_was_saved(text, tmp_path):
    (tmp_path / "doors").write_text(text)
    assert read_layout(tmp_path / "doors") == DOORS


@pytest.mark.parametrize("line", ["hall", "hall living room", "hall, study, far", "hall, study, -3"])
def test_a_line_that_is_no_door_is_named(line):
    with pytest.raises(EdgedError, match=f"line 2 .*{line}"):
        parse_layout(f"hall kitchen\n{line}")


@given(st.lists(st.builds(Door, NAMES, NAMES, st.none() | st.integers(0, 99).map(float)), max_size=4))
def test_what_is_written_reads_back(doors):
    assert parse_layout(format_layout(doors)) == doors


def test_letter_case_does_not_matter():
    assert match_layout([Door("Hall", "KITCHEN")], ["hall", "kitchen"]) == [Door("hall", "kitchen")]


def test_a_misspelt_room_gets_a_suggestion():
    with pytest.raises(EdgedError, match=r"'kitchn'.*Did you mean 'kitchen'"):
        match_layout([Door("hall", "kitchn")], ["hall", "kitchen"])


def test_a_room_with_no_way_in_is_named():
    with pytest.raises(EdgedError, match="'cellar'"):
        match_layout(DOORS, ["hall", "cellar", "kitchen", "study"])


def test_an_unsurveyed_passage_links_the_rooms_along_it():
    doors = match_layout(parse_layout("a stairs\nstairs b 15\nb c"), ["a", "b", "c"])
    assert links(doors, ["a", "b", "c"]) == [(0, 1, 0.25), (1, 2, 1.0)]


def test_a_slip_with_two_doors_is_no_passage_but_a_numbered_one_is():
    rooms = ["bed", "corridor 1", "kitchen"]
    doors = parse_layout("kitchen, corridor 1\ncorridor 1, corridor 2\ncorridor 2, bed")
    assert match_layout(doors, rooms) == doors
    with pytest.raises(EdgedError, match="Did you mean 'kitchen'"):
        match_layout([*doors, Door("corridor 1", "kitchn"), Door("kitchn", "bed")], rooms)
