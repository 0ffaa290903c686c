"""Any text is read or refused, by each of syncd's own parsers, and in little time."""

import json
import random
import sys

import pytest

from syncd.core.formats.jsonc import Jsonc
from syncd.core.formats.toml_edit import Toml
from tests.fuzzing import count_examples, spoil_text
from tests.inputs.capped import run_capped
from tests.inputs.parsers import PARSERS

# A parser, the start of a text, a piece, how often that comes, and the end.
REPEATS = [
    ("condition", "", "(", 9_000, "a"),
    ("condition", "a > ", "9", 9_000, ""),
    ("front matter", "---\na: ", "[", 100_000, "\n---\n"),
    ("front matter", "---\nglobs: x", "{a,b}", 100_000, "\n---\n"),
    ("front matter", "---\na: ", "\ud800", 1, "\n---\n"),
    ("TOML command", "", "a.", 500_000, "a = 1"),
    ("TOML command", "a = {", '"a" . ', 200_000, "a = 1}"),
    ("TOML command", "a = ", "[", 100_000, ""),
    ("Markdown", "", "x <!---->", 200_000, ""),
    ("Markdown", "", "[a](", 20_000, ""),
    ("Markdown", "@a ", "> ", 100_000, ""),
    ("JSONC", '{"a": 1', " /**/", 100, "}"),
    ("JSONC", "", "[", 100_000, ""),
    ("JSONC", "", "{", 100_000, ""),
    ("JSONC", '{"a": ', "9", 100_000, "}"),
    ("TOML", "[", "a.", 500_000, "a]"),
    ("agent's command", "syncd ", "$(", 100_000, ""),
    ("library's script", "$(" * 40_000, ")", 40_000, ""),
    ("glob", "", "*a", 100, "b"),
    ("half-typed YAML", "a: ", "[{", 10_000, ""),
    ("thinking", "", "<think>a</think>", 10_000, ""),
    ("manifest", '{"later": ', "[", 100_000, ""),
]
READ_REPEATS = """
from tests.inputs.test_fuzzed_texts import PARSERS, REPEATS
for name, start, piece, count, end in REPEATS:
    print(name, ascii(piece), flush=True)
    PARSERS[name].try_text(start + piece * count + end)
print("All were read.")
"""


@pytest.mark.parametrize("name", PARSERS)
def test_a_spoilt_sample_is_read_or_refused(name):
    parser = PARSERS[name]
    parser.read(parser.sample)
    for seed in range(count_examples(200)):
        text = spoil_text(parser.sample, random.Random(seed))
        try:
            parser.try_text(text)
        except Exception as error:
            pytest.fail(f"{error!r} for {text!r}")


def test_no_parser_is_exhausted_by_a_piece_that_repeats():
    assert "All were read." in run_capped([sys.executable, "-c", READ_REPEATS])


def test_deep_json_is_refused_at_its_line():
    with pytest.raises(json.JSONDecodeError) as refusal:
        Jsonc('{\n"a": ' + "[" * 5000)
    assert refusal.value.lineno == 2


def test_appending_to_a_toml_list_that_is_absent_makes_it():
    settings = Toml("")
    settings.put(["names", 0], "a")
    assert settings.text == 'names = ["a"]\n'
