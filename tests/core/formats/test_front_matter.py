"""Front matter as people write it, which is often not YAML."""

import json
import random

import pytest

from syncd.core.formats.front_matter import read_front_matter

NOT_YAML = "argument-hint: [a] [b]"


def read(*lines):
    return read_front_matter("---\n" + "\n".join(lines) + "\n---\nBody\n")


@pytest.mark.parametrize("neighbour", ["model: x", NOT_YAML])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (">\n  Fix an\n  issue.", "Fix an issue."),
        ("|-\n  One.\n  # Two.", "One.\n# Two."),
        (">\n\tWith a\n\ttab.", "With a tab."),
        ("Review. Use when: asked for\n  a review.", "Review. Use when: asked for a review."),
        ("\n  Use when: asked", "Use when: asked"),
        ("Runs on\nwithout an indent.", "Runs on without an indent."),
        ("See\nhttps://example.com", "See https://example.com"),
        ("Triage issue #12 and reply.", "Triage issue #12 and reply."),
        ("Writes C#. # to do", "Writes C#."),
        ('"Quoted: \\"yes\\" #1"', 'Quoted: "yes" #1'),
        ('"Use when they say "go" twice"', 'Use when they say "go" twice'),
        ("'It's theirs'", "It's theirs"),
        ('"Go" or "stop"', '"Go" or "stop"'),
        ('"Matches \\d+"', "Matches \\d+"),
        ("[Draft]", "[Draft]"),
        ("*Bold* start", "*Bold* start"),
        ("`code` first", "`code` first"),
        ("1.10", "1.10"),
        ("", ""),
    ],
)
def test_a_description_is_what_its_writer_meant(written, meant, neighbour):
    assert read(f"description: {written}", neighbour).get_text("description") == meant


@pytest.mark.parametrize(
    ("written", "globs"),
    [
        (" **/*", ["**/*"]),
        ("*.ts", ["*.ts"]),
        (" *.ts,*.tsx , src/**", ["*.ts", "*.tsx", "src/**"]),
        (" **/*.{ts,tsx}, a", ["**/*.{ts,tsx}", "a"]),
        (" {src,lib}", ["{src,lib}"]),
        (' "*.ts", "*.tsx"', ["*.ts", "*.tsx"]),
        (' "*.ts,*.tsx"', ["*.ts", "*.tsx"]),
        (' ["*.ts", "a/{b,c}"]', ["*.ts", "a/{b,c}"]),
        (" [*.ts, *.[ch]]", ["*.ts", "*.[ch]"]),
        (" [ab]*.[ch]", ["[ab]*.[ch]"]),
        ("\n  - *.ts # typed\n  # none\n  - '*.js'", ["*.ts", "*.js"]),
        ("\n- **/*.py", ["**/*.py"]),
        (" *.ts # typed", ["*.ts"]),
        ("", []),
        (' ""', []),
        (" []", []),
    ],
)
def test_globs_are_split_however_they_are_written(written, globs):
    assert read("description: D", f"globs:{written}").list_patterns("globs") == globs


def test_one_bad_field_leaves_the_others_their_types():
    fields = read(NOT_YAML, "hooks:\n  Stop: [a]", "manual: true").fields
    assert fields == {"argument-hint": "[a] [b]", "hooks": {"Stop": ["a"]}, "manual": True}


def test_the_line_that_is_not_yaml_is_known():
    assert read("name: a", "description: Use when: asked").bad_line == 3


def test_a_byte_order_mark_and_crlf_change_nothing():
    assert read_front_matter("\ufeff---\r\nname: a\r\n---\r\nBody\r\n") == read("name: a")


@pytest.mark.parametrize("text", ["# Title\n", "---\nname: a\n", "---\nSome prose.\n---\nMore.\n"])
def test_a_text_with_no_front_matter_is_all_body(text):
    assert read_front_matter(text).body == text


def test_any_text_is_read_with_its_body_on_the_line_given():
    pieces = [*"\n\n\n \t\"'[]{},#*&!|>-:\\\0é", "---\n", "\nname:", "\nglobs: ", "<<: ", "? ", "a"]
    chance = random.Random(1)
    for _ in range(3000):
        text = "---\n" + "".join(chance.choices(pieces, k=chance.randrange(25))) + "\n---\nBody"
        front = read_front_matter(text)
        json.dumps([front.fields, front.list_patterns("globs"), front.get_text("name")])
        assert "\n".join(text.split("\n")[front.body_line - 1 :]) == front.body
