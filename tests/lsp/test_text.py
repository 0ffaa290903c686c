import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol.types import Position

from syncd.lsp.text import Text

ENCODINGS = ["utf-8", "utf-16", "utf-32"]


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 9), ("utf-16", 4), ("utf-32", 3)])
def test_columns_are_counted_in_the_editors_units(encoding, column):
    assert Text("\ufeffé😀x", encoding).to_position(2) == Position(0, column)


@given(st.text("aé😀\r\n\f\u2028\ufeff"), st.sampled_from(ENCODINGS))
def test_every_offset_comes_back_from_its_position(written, encoding):
    text = Text(written, encoding)
    offsets = list(range(len(text.text) + 1))
    assert [text.to_offset(text.to_position(offset)) for offset in offsets] == offsets


def test_a_position_past_its_line_is_at_the_end_of_that_line():
    assert Text("ab\r\ncd").to_offset(Position(0, 99)) == 2
