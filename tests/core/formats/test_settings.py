"""Editing JSON and TOML settings in place."""

import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syncd.core.formats.jsonc import Jsonc
from syncd.core.formats.toml_edit import Toml

SCALARS = st.integers() | st.text(",]} /", max_size=3)


@given(
    st.dictionaries(st.text("ab,", max_size=2), SCALARS | st.lists(SCALARS), min_size=1),
    st.sampled_from([None, 2]),
    st.data(),
)
def test_removing_a_key_leaves_strict_json_with_all_the_others(value, indent, data):
    key = data.draw(st.sampled_from(list(value)))
    settings = Jsonc(json.dumps(value, indent=indent))
    settings.remove([key])
    del value[key]
    assert json.loads(settings.text) == value


@pytest.mark.parametrize(
    ("index", "after"),
    [
        (0, "[\n  // one\n  2, // two\n  3\n]"),
        (2, "[\n  // one\n  1,\n  2 // two\n]"),
    ],
)
def test_removing_an_item_keeps_the_comments_beside_it(index, after):
    settings = Jsonc("[\n  // one\n  1,\n  2, // two\n  3\n]")
    settings.remove([index])
    assert settings.text == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "a.b.c = 1\n"),
        ("a.b.x = 0", "a.b.x = 0\na.b.c = 1\n"),
        ("[a.b]\nx = 0\n\n# Of z\n[z]\n", "[a.b]\nx = 0\nc = 1\n\n# Of z\n[z]\n"),
        ("[a]\n[z]\n[ a . 'b' ] # b\n", "[a]\n[z]\n[ a . 'b' ] # b\nc = 1\n"),
        ("# Of z\r\n[z]\r\n", "a.b.c = 1\r\n\r\n# Of z\r\n[z]\r\n"),
        ("#:schema s\n[z]\nx = nan\n", "#:schema s\na.b.c = 1\n[z]\nx = nan\n"),
        ("x = '''\n[z]\n'''\n[a.b]\n", "x = '''\n[z]\n'''\n[a.b]\nc = 1\n"),
    ],
)
def test_a_new_key_goes_at_the_end_of_its_table(before, after):
    settings = Toml(before)
    settings.put(["a", "b", "c"], 1)
    assert settings.text == after


def test_a_key_is_not_added_inside_a_long_string():
    settings = Toml("x = '''\n[a]\n'''\n")
    settings.put(["a", "b"], 1)
    assert tomllib.loads(settings.text) == {"x": "[a]\n", "a": {"b": 1}}


def test_a_changed_value_keeps_its_comment():
    settings = Toml("a = 1  # why\r\n")
    settings.put(["a"], 2)
    assert settings.text == "a = 2  # why\r\n"


def test_a_table_that_is_written_inline_is_extended():
    settings = Toml("a = {x = 0} # why\n")
    settings.put(["a", "b", "c"], 1)
    assert tomllib.loads(settings.text) == {"a": {"x": 0, "b": {"c": 1}}}
