import codecs
import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syncd.core.definitions.documents import read_document
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.read import read_yaml, spots_in
from tests.repos import public_data

CLEAN = "description: Café\ninstructions: |\n  One\n  Two\nkeywords: [a, b]\n"


def value_of(text):
    value, problems = read_yaml(text)
    assert problems == []
    return value


def refusal(text):
    with pytest.raises(Unreadable) as caught:
        read_yaml(text)
    return caught.value.problem


@pytest.mark.parametrize(
    ("spelling", "value"),
    [
        *(
            (word, word)
            for word in ("no", "on", "21:00", "2026-01-02", "1_000", ".inf", "1e999", "0b1")
        ),
        ("0123456", 123456),
        ("0o17", 15),
        ("0xff", 255),
        ("1e3", 1000.0),
        ("TRUE", True),
        ("~", None),
        ("'1'", "1"),
        ("!!str 1", "1"),
    ],
)
def test_scalars_are_yaml_1_2_core(spelling, value):
    assert repr(value_of(f"key: {spelling}")["key"]) == repr(value)


def test_a_scalar_keeps_its_spelling_only_where_text_is_wanted():
    text = b"description: true\nversion: &v 1.10\nkeywords: [007, null, *v]\nlevel: 007\nproduces_state: {v: *v}\n"
    assert read_document("directive", text) == (
        {
            "description": "true",
            "version": "1.10",
            "keywords": ["007", "null", "1.10"],
            "level": 7,
            "produces_state": {"v": 1.1},
        },
        [],
    )


def test_own_keys_beat_merged_ones_and_earlier_merges_beat_later():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\nd: {<<: *b, z: 4}\ne: {'<<': 5}\n"
    assert list(value_of(text).values())[2:] == [
        {"x": 3, "y": 1, "z": 2},
        {"y": 2, "z": 4},
        {"<<": 5},
    ]
    assert spots_in(text)["d", "z"].value[0] == 4


def test_an_alias_keeps_the_anchor_that_it_first_named():
    assert value_of("- &x 1\n- &list [*x]\n- &x 2\n- *list\n- *x\n") == [1, [1], 2, [1], 2]


def test_every_duplicate_key_is_reported_with_both_lines():
    problems = read_yaml("a: 1\nb: {c: 1, c: 2}\n'a': 2\n")[1]
    assert [(problem.code, problem.place[0], problem.message) for problem in problems] == [
        ("duplicate-key", 2, "`c` is already set on line 2"),
        ("duplicate-key", 3, "`a` is already set on line 1"),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        *(CLEAN.encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        f"---\n{CLEAN}...\n".encode(),
        f"%YAML 1.2\n---\n{CLEAN}---\n".encode(),
        CLEAN.rstrip().encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    assert read_document("directive", saved) == read_document("directive", CLEAN.encode())


def test_a_legacy_encoding_is_refused_at_its_first_odd_byte():
    with pytest.raises(Unreadable) as caught:
        decode("a: 1\nb: Café\n".encode("cp1252"))
    assert (caught.value.problem.place, caught.value.problem.hint) == (
        (2, 7, 8),
        "save the file as UTF-8",
    )


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a:\n\t- b\n", 2, "indent with plain spaces"),
        ("a: 1\nb: use: this\n", 2, "quote text"),
        ('a: "open\nb: 1\n', 1, "close the quote"),
        ("a: [1, 2\nb: 1\n", 1, "close the list"),
        ('a: 1\nb: "C:\\work"\n', 2, "single quotes"),
        ("a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n", 2, "delete the markers"),
        ("a: 1\n---\nb: 2\n", 3, "a file of its own"),
        ("a: 1\nb: x\x07\n", 2, "delete it"),
        ("when: !ready\n", 1, "write `not`"),
        ("a: !!python/object/apply:os.getcwd []\n", 1, "remove it"),
        ("a: {{name}}\n", 1, "quote text"),
        ("a: *nothing\n", 1, "quote text"),
        ("a: &a [*a]\n", 1, "cannot hold itself"),
        ("a: &a {<<: *a}\n", 1, "cannot hold itself"),
        ("<<: 1\n", 1, "anchored map"),
    ],
)
def test_a_syntax_error_names_its_line_and_remedy(text, line, words):
    problem = refusal(text)
    assert (problem.code, problem.place[0]) == ("yaml-syntax", line)
    assert words in problem.hint


@pytest.mark.parametrize(
    "text",
    [
        "[" * 100_000,
        "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40)),
        "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 400)),
        "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {{<<: *a{n - 1}}}\n" for n in range(1, 400)),
        f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1_000}]\n",
    ],
    ids=["nesting", "doubling", "deepening", "merging", "long text"],
)
def test_what_would_exhaust_memory_is_too_large(text):
    assert refusal(text).code == "too-large"


PIECES = [
    "a",
    "b: ",
    "- ",
    "\n",
    "  ",
    "[",
    "]",
    "{",
    "}",
    ", ",
    "&x ",
    "*x ",
    "<<: ",
    "? ",
    "!!int ",
    "|",
    "'",
    "1",
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_json_values_or_a_located_problem(text):
    try:
        value = read_yaml(text)[0]
    except Unreadable as error:
        assert error.problem.place[0] >= 1 and error.problem.hint
    else:
        assert json.loads(json.dumps(value)) == value


def json_stream(text):
    values, text = [], text.strip()
    while text:
        value, end = json.JSONDecoder().raw_decode(text)
        values.append(value)
        text = text[end:].strip()
    return values


def test_the_yaml_test_suite():
    """PyYAML's own C loader matches 214 of the valid cases that have JSON, and rejects 79 of the invalid ones."""
    on_purpose = ("a second YAML document", "is not supported")
    tally = Counter()
    for line in (
        (public_data("yaml-test-suite") / "cases.jsonl").read_text("utf-8").split("\n")[:-1]
    ):
        case = json.loads(line)
        try:
            value, problems = read_yaml(decode(case["yaml"].encode()))
            result = "rejected" if problems else "read"
        except Unreadable as error:
            result = (
                "refused"
                if any(words in error.problem.message for words in on_purpose)
                else "rejected"
            )
        if case["error"]:
            tally["invalid, read" if result == "read" else "invalid, rejected"] += 1
        elif case["json"] is not None:
            expected = [one for one in json_stream(case["json"]) if one is not None] or [None]
            tally[
                result if result != "read" else "match" if [value] == expected else "misread"
            ] += 1
    print(dict(tally))
    assert tally["match"] >= 214 - tally["refused"]
    assert tally["invalid, rejected"] >= 79
