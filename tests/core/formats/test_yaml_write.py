import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from syncd.core.formats.text import decode
from syncd.core.formats.yaml.inline import format_inline
from syncd.core.formats.yaml.read import read_yaml
from syncd.core.formats.yaml.write import format_yaml

BLANKS = [" ", "  ", "\t", "\n", "\n\n", "\r", "\x85", "\u2028", "\ufeff", "\xa0"]
WORDS = ["é", "😀", "word ", "many words " * 12]
OTHER_TYPES = ["no", "null", "~", "true", "007", "1e3", "0o7", "1_000", "12:30", "2024-01-01"]
SYNTAX = [".inf", "<<", "=", "---", "...", *":#-?[]{},&*!|>'\"%@`\\+"]
PIECES = BLANKS + WORDS + OTHER_TYPES + SYNTAX
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text()
SCALARS = (
    TEXTS
    | st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4)
)


def assert_reads_back(value, *, spaced):
    written = format_yaml(value, spaced=spaced)
    read, problems = read_yaml(decode(written.encode()))
    assert problems == []
    # As JSON, since Python takes True for 1 and ignores the order of keys.
    assert json.dumps(read) == json.dumps(value) == json.dumps(yaml.safe_load(written))


@settings(max_examples=500)
@given(st.dictionaries(TEXTS, VALUES, max_size=4), st.booleans())
def test_any_value_reads_back_the_same_in_either_version_of_yaml(value, spaced):
    assert_reads_back(value, spaced=spaced)


@settings(max_examples=1000)
@given(TEXTS, st.booleans())
def test_any_text_reads_back_the_same_wherever_it_stands(text, spaced):
    assert_reads_back({"first": text, text: [text], "last": {"inner": text}}, spaced=spaced)


@pytest.mark.parametrize(
    "text", ["  - " + "indented words " * 12, "blank lines at the end\n\n", "\n", "\tcode\n"]
)
def test_white_space_at_either_end_is_kept(text):
    assert_reads_back({"first": text, "last": [text]}, spaced=True)


def test_markdown_with_tabs_or_trailing_spaces_stays_a_block():
    assert format_yaml({"instructions": "One  \n\tTwo\n"}) == "instructions: |\n  One  \n  \tTwo\n"


@pytest.mark.parametrize(
    ("value", "quote", "written"),
    [
        ("two words", "", "two words"),
        ("on", "", '"on"'),
        ("it's", "'", "'it''s'"),
        ("a\tb", "'", r'"a\tb"'),
        ('é😀"\\\0\x7f\x85\u2028\ufeff', "", r'"é😀\"\\\0\x7F\N\L\uFEFF"'),
        ([{"a": None}, True, 1e20], "", "[{a: null}, true, 1e+20]"),
    ],
)
def test_an_inline_value_is_quoted_only_as_needed(value, quote, written):
    assert format_inline(value, quote) == written


@given(VALUES, st.sampled_from(["", "'", '"']))
def test_any_inline_value_reads_back_the_same(value, quote):
    read, _ = read_yaml(format_inline([value], quote))
    assert json.dumps(read) == json.dumps([value])


def test_spacing_sets_off_only_the_values_that_take_several_lines():
    value = {"a": 1, "b": ["x", "y"], "c": {"d": 1}, "e": 2}
    assert format_yaml(value, spaced=True) == "a: 1\nb: [x, y]\n\nc:\n  d: 1\n\ne: 2\n"
