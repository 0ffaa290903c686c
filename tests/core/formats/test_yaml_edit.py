"""An edit changes what it should, and no other character."""

import copy
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syncd.core.formats.schema_shape import FREE
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.edit import NotRewritable, rewrite_yaml
from syncd.core.formats.yaml.read import read_yaml


def read_value(content):
    return read_yaml(decode(content))[0]


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("a:   'x'   # why\nb: 007\n", {"a": "it's"}, "a:   'it''s'   # why\nb: 007\n"),
        ("a: x\n", {"a": "1.10", "b": "no", "c": "é: \n"}, 'a: "1.10"\nb: "no"\nc: "é: \\n"\n'),
        ("a:\nb: 1", {"a": 2, "c": 3}, "a: 2\nb: 1\nc: 3"),
        ("a: |\n  x\n\n# end\n", {"b": 1}, "a: |\n  x\nb: 1\n\n# end\n"),
        ("a: |+\n  x\n\n", {"b": 1}, "a: |+\n  x\n\nb: 1\n"),
        ("a: |\n  x", {"b": 1}, "a: |-\n  x\nb: 1"),
        ("a: > # why\n  # text\nb: 1\n", {"a": "y"}, '# why\na: "y"\nb: 1\n'),
        ("---\na: 1\n...\n", {"b": 2}, "---\na: 1\nb: 2\n...\n"),
        ("a: 1\r\nb: 2\nc: 3\r\n", {"b": 4, "d": 5}, "a: 1\r\nb: 4\nc: 3\r\nd: 5\r\n"),
        ("s:\n- a # 1\n# 2\n- b\n", {"s": ["a", "c", "b"]}, "s:\n- a # 1\n- c\n# 2\n- b\n"),
        (
            "s:\n    # 1\n    -   'a'\n",
            {"s": ["c", "a"]},
            "s:\n    -   'c'\n    # 1\n    -   'a'\n",
        ),
        ("s:\n  - a\n", {"s": ["a", {"x": 1, "z": [2]}]}, "s:\n  - a\n  - x: 1\n    z: [2]\n"),
        ("s:\n  - {x: 0}\n", {"s": [{"x": 0}, {"x": 1}]}, "s:\n  - {x: 0}\n  - {x: 1}\n"),
        (
            "s: [\n  a, # 1\n  b # 2\n]\n",
            {"s": ["a", "c", "b", "d"]},
            "s: [\n  a, # 1\n  c,\n  b, # 2\n  d\n]\n",
        ),
        ("m:\n  a: 1 # why\n  b: 2\n", {"m": {"b": 2}}, "m:\n  # why\n  b: 2\n"),
        ("m: # 1\n  a: '#' # 2\n  b: 2\n", {"m": "a or b"}, "# 1\n# 2\nm: a or b\n"),
        ('{\n  "a": 1\n}', {"b": {"c": "d"}}, '{\n  "a": 1,\n  "b": {"c": "d"}\n}'),
        ("x: &x {a: 1}\nm: *x\n", {"m": {"a": 2}}, "x: &x {a: 1}\nm: {a: 2}\n"),
        ("x: &x {a: 1}\nm:\n  <<: *x\n", {"m": {"a": 2}}, "x: &x {a: 1}\nm:\n  <<: *x\n  a: 2\n"),
        ("s:\n  -\n    - a\n  - b\n", {"s": ["b"]}, "s:\n  - b\n"),
        (
            "s: &s !!seq\n  - a\nt:\t1\t# why\n",
            {"s": ["b", "a"], "t": 2},
            "s: &s !!seq\n  - b\n  - a\nt:\t2\t# why\n",
        ),
        ("  a: 1\n  b: &n 2\n", {"b": 3, "c": 4}, "  a: 1\n  b: &n 3\n  c: 4\n"),
        ("s: [a: 1]\n", {"s": [{"a": 1, "b": 2}]}, "s: [{a: 1, b: 2}]\n"),
        ("é: 😀\u2028\na: 1\n", {"a": 2}, "é: 😀\u2028\na: 2\n"),
    ],
)
def test_new_text_takes_the_style_of_its_neighbours(before, change, after):
    wanted = read_value(before.encode()) | change
    assert rewrite_yaml(before.encode(), wanted, FREE).decode() == after


def test_a_value_that_an_alias_repeats_is_not_changed_behind_its_back():
    with pytest.raises(NotRewritable, match="alias"):
        rewrite_yaml(b"a: &x [1]\nb: *x\n", {"a": [1, 2], "b": [1]}, FREE)


KEYS = st.sampled_from(["a", "b", "c.d", "e-f", "on", "g"])
AWKWARD = [
    "word",
    "two words",
    "a # b",
    "a: b",
    "1.10",
    "no",
    "",
    " x",
    "it's",
    "é😀",
    "l1\nl2\n",
    "[x], y?",
    "\x85\0",
]
SCALARS = st.booleans() | st.integers(-5, 5) | st.sampled_from([0.5, 1e-7, 1e20, None, *AWKWARD])
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
DOCUMENTS = st.dictionaries(KEYS, VALUES, min_size=2, max_size=4)
SAVED_AS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])


class Typist:
    """Writes a value as someone might, with a numbered comment wherever one fits."""

    def __init__(self, random):
        self.random = random
        self.comment_count = 0
        self.indent_step = random.choice([2, 3, 4])

    def comment(self, before="  ", after=""):
        self.comment_count += 1
        if self.random.random() < 0.3:
            return f"{before}# note{self.comment_count}.{after}"
        return ""

    def write_text(self, text):
        spellings = []
        if text in ("word", "two words"):
            spellings.append(text)
        if text.isprintable():
            spellings.append("'" + text.replace("'", "''") + "'")
        spellings.append(json.dumps(text, ensure_ascii="\x85" in text))
        return self.random.choice(spellings)

    def write_flow(self, value, indent):
        if isinstance(value, str):
            return self.write_text(value)
        if isinstance(value, dict):
            items = [f"{key}: {self.write_flow(item, indent + 2)}" for key, item in value.items()]
            return "{" + self.join_flow(items, indent) + "}"
        if isinstance(value, list):
            items = [self.write_flow(item, indent + 2) for item in value]
            return "[" + self.join_flow(items, indent) + "]"
        return json.dumps(value)

    def join_flow(self, items, indent):
        if self.random.random() < 0.7:
            return ", ".join(items)
        commas = [","] * (len(items) - 1) + [self.random.choice([",", ""])]
        lines = [
            f"\n{' ' * (indent + 2)}{item}{comma}{self.comment()}"
            for item, comma in zip(items, commas, strict=False)
        ]
        return "".join(lines) + "\n" + " " * (indent + 1)

    def write_block(self, value, indent):
        if isinstance(value, dict):
            entries = [(f"{key}:", item) for key, item in value.items()]
        else:
            entries = [("-", item) for item in value]
        margin = " " * indent
        text = ""
        for lead, item in entries:
            text += self.random.choice(["", "", "\n"]) + self.comment(margin, "\n")
            text += margin + lead + self.write_after(lead, item, indent)
        return text

    def write_after(self, lead, value, indent):
        """Write the value that follows a key or a dash."""
        deeper = indent + self.indent_step
        if value == "l1\nl2\n" and self.random.random() < 0.7:
            margin = " " * deeper
            return f" |{self.comment()}\n{margin}l1\n{margin}l2\n"
        if not (isinstance(value, dict | list) and value and self.random.random() < 0.7):
            return f" {self.write_flow(value, indent)}{self.comment()}\n"
        if lead == "-" and isinstance(value, dict):
            return " " + re.sub(r"\A(?:\s*#.*)*\s*", "", self.write_block(value, indent + 2))
        is_flush = lead != "-" and isinstance(value, list) and self.random.random() < 0.3
        return f"{self.comment()}\n" + self.write_block(value, indent if is_flush else deeper)


def change_one_thing(value, data):
    """Return the value with one thing in it added, removed or replaced."""
    if not isinstance(value, dict | list) or data.draw(st.integers(0, 5)) == 0:
        return data.draw(VALUES)
    value = copy.copy(value)
    places = list(value) if isinstance(value, dict) else list(range(len(value)))
    action = "add"
    if places:
        action = data.draw(st.sampled_from(["add", "descend", "descend", "remove"]))
    if action == "add" and isinstance(value, dict):
        value[data.draw(KEYS)] = data.draw(VALUES)
    elif action == "add":
        value.insert(data.draw(st.integers(0, len(value))), data.draw(VALUES))
    elif action == "remove":
        del value[data.draw(st.sampled_from(places))]
    else:
        place = data.draw(st.sampled_from(places))
        value[place] = change_one_thing(value[place], data)
    return value


def list_comments(text):
    return sorted(re.findall(r"note\d+", text))


@settings(max_examples=300)
@given(
    DOCUMENTS,
    st.randoms(use_true_random=False),
    st.sampled_from(["\n", "\r\n"]),
    SAVED_AS,
    st.data(),
)
def test_an_edit_changes_only_what_it_should(document, random, ending, encoding, data):
    typist = Typist(random)
    entries = {key: typist.write_block({key: value}, 0) for key, value in document.items()}
    content = "".join(entries.values()).replace("\n", ending).encode(encoding)
    assert read_value(content) == document
    key = data.draw(st.sampled_from(list(document)) | KEYS)
    wanted = document | {key: change_one_thing(document.get(key), data)}
    if data.draw(st.integers(0, 7)) == 0:
        del wanted[key]

    result = rewrite_yaml(content, wanted, FREE)

    assert_reads_as(result, wanted)
    text = result.decode(encoding)
    assert text.encode(encoding) == result
    assert set(re.findall(r"\r?\n", text)) == {ending}
    assert list_comments(text) == list_comments(content.decode(encoding))
    untouched = ".*".join(re.escape(entry) for name, entry in entries.items() if name != key)
    assert re.search(untouched, text.replace(ending, "\n"), re.DOTALL)
    assert rewrite_yaml(result, wanted, FREE) == result


def assert_reads_as(content, wanted):
    """Assert the same values, of the same types, with the top keys in the same order."""
    assert json.dumps(read_value(content), sort_keys=True) == json.dumps(wanted, sort_keys=True)
    assert list(read_value(content)) == list(wanted)
