import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from syncd.core.formats.yaml.loose import scan_loosely
from tests.repos import PROJECT

PIECES = [*"-:,[]{}'\"#|>&!\\\t\r\n ?*", "- ", ": ", "\n  ", "a", "${", "---", "\ufeff"]


def list_key_pointers(node, pointer=()):
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield (*pointer, key.value)
            yield from list_key_pointers(value, (*pointer, key.value))
    elif isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from list_key_pointers(item, (*pointer, index))


@pytest.mark.parametrize("folder", ["directives", "paths", "evals"])
def test_sound_files_have_the_keys_that_a_parser_finds(folder):
    for file in (PROJECT / folder).rglob("*.yaml"):
        text = file.read_text("utf-8")
        keys = [scalar.pointer for scalar in scan_loosely(text) if scalar.role == "key"]
        assert keys == list(list_key_pointers(yaml.compose(text))), file


@pytest.mark.parametrize("unclosed", ["[b, {c: d", "'b", '"b', "{"])
def test_what_is_left_open_ends_with_its_block(unclosed):
    assert scan_loosely(f"a: {unclosed}\nz: 1\n")[-1].pointer == ("z",)


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_scalars_that_lie_where_they_say(text):
    assert all(text[each.start : each.end] == each.text for each in scan_loosely(text))


@pytest.mark.parametrize("opening", ["[", "- ", "{a: "])
def test_deep_nesting_is_cut_short(opening):
    assert all(len(each.pointer) < 200 for each in scan_loosely(opening * 5000 + "a"))
