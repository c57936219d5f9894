import pytest
from hypothesis import given
from hypothesis import strategies as st

from edged import EdgedError
from edged.locate.layout import Door, format_layout, parse_layout, read_layout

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


def test_a_room_may_be_called_what_a_heading_is():
    assert parse_layout("source, hall") == [Door("source", "hall")]
    assert parse_layout("Source, Target\nsource, hall") == [Door("source", "hall")]


def test_a_file_with_no_doors_is_not_taken_for_no_layout(tmp_path):
    (tmp_path / "doors").write_text("from, to\n")
    with pytest.raises(EdgedError, match="holds no doors"):
        read_layout(tmp_path / "doors")
