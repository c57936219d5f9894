import pytest
from hypothesis import given
from hypothesis import strategies as st

from edged.radio.modem.at import MAX_LINE_BYTES, LineReader, is_final

NOISY = (
    b"AT+CENG?\r\r\n\x00\xff+CENG: 1,1\r\n\r\nRING\r\n$GPGGA,1,2\r\n+CREG: 1\r\n"
    b'+CMT: "+15550100",,"26/01/05"\r\nOK\r\n+CENG: 0,"0044"\r\n\r\nOK\r\n'
)


def reader_for(command):
    reader = LineReader()
    reader.expect(command)
    return reader


@given(st.lists(st.integers(0, len(NOISY))))
def test_echo_noise_and_unsolicited_lines_are_dropped_however_the_bytes_are_cut(cuts):
    reader, cuts = reader_for("AT+CENG?"), sorted(cuts)
    pieces = (NOISY[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    assert [line for piece in pieces for line in reader.feed(piece)] == [
        "+CENG: 1,1",
        '+CENG: 0,"0044"',
        "OK",
    ]


def test_a_line_that_is_usually_unsolicited_answers_its_own_command():
    assert reader_for("AT+CPIN?").feed(b"+CPIN: READY\r\n+CFUN: 1\r\n") == ["+CPIN: READY"]


def test_noise_inside_a_number_spoils_it_and_makes_no_other_number():
    assert LineReader().feed(b"1\xff3,-70\r\n") == ["1?3,-70"]


def test_an_overlong_line_is_dropped_whole():
    reader = LineReader()
    assert reader.feed(b"1" * (MAX_LINE_BYTES + 1)) == []
    assert reader.feed(b"44,-70\r\nOK\r\n") == ["OK"]


def test_half_a_line_left_after_ok_does_not_join_the_next_reply():
    reader = LineReader()
    reader.feed(b"OK\r\n12")
    reader.expect("AT#CSURVC")
    assert reader.feed(b"3,-70\r\n") == ["3,-70"]


@pytest.mark.parametrize(
    ("line", "final"),
    [("OK", True), ("+CME ERROR: SIM not inserted", True), ('Operator:"OKTEL"', False), ("OK GO", False)],
)
def test_only_a_whole_line_is_a_result(line, final):
    assert is_final(line) is final
