"""An edit changes what it should, and no other character."""

import copy
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syncd.core.formats.schema_shape import FREE
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.edit import NotRewritable, rewritten
from syncd.core.formats.yaml.read import read_yaml


def value_of(content):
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
    assert rewritten(before.encode(), value_of(before.encode()) | change, FREE).decode() == after


def test_a_value_that_an_alias_repeats_is_not_changed_behind_its_back():
    with pytest.raises(NotRewritable, match="alias"):
        rewritten(b"a: &x [1]\nb: *x\n", {"a": [1, 2], "b": [1]}, FREE)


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
        self.random, self.comments = random, 0
        self.step = random.choice([2, 3, 4])

    def comment(self, before="  ", after=""):
        self.comments += 1
        return f"{before}# note{self.comments}." + after if self.random.random() < 0.3 else ""

    def flow(self, value, indent):
        if isinstance(value, str):
            bare = [value] if value in ("word", "two words") else []
            single = ["'" + value.replace("'", "''") + "'"] if value.isprintable() else []
            return self.random.choice(
                [*bare, *single, json.dumps(value, ensure_ascii="\x85" in value)]
            )
        if not isinstance(value, dict | list):
            return json.dumps(value)
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        pairs = (
            [(f"{key}: ", item) for key, item in value.items()]
            if opening == "{"
            else [("", one) for one in value]
        )
        items = [key + self.flow(item, indent + 2) for key, item in pairs]
        if self.random.random() < 0.7:
            return opening + ", ".join(items) + closing
        commas = [","] * (len(items) - 1) + [self.random.choice([",", ""])]
        lines = [
            f"\n{' ' * (indent + 2)}{item}{comma}{self.comment()}"
            for item, comma in zip(items, commas, strict=False)
        ]
        return f"{opening}{''.join(lines)}\n{' ' * (indent + 1)}{closing}"

    def block(self, value, indent):
        pairs = (
            [(f"{key}:", item) for key, item in value.items()]
            if isinstance(value, dict)
            else [("-", one) for one in value]
        )
        margin = " " * indent
        return "".join(
            self.random.choice(["", "", "\n"])
            + self.comment(margin, "\n")
            + margin
            + lead
            + self.after(lead, item, indent)
            for lead, item in pairs
        )

    def after(self, lead, value, indent):
        if value == "l1\nl2\n" and self.random.random() < 0.7:
            return f" |{self.comment()}\n" + "".join(
                f"{' ' * (indent + self.step)}{line}\n" for line in ("l1", "l2")
            )
        if not (isinstance(value, dict | list) and value and self.random.random() < 0.7):
            return f" {self.flow(value, indent)}{self.comment()}\n"
        if lead == "-" and isinstance(value, dict):
            return " " + re.sub(r"\A(?:\s*#.*)*\s*", "", self.block(value, indent + 2))
        is_flush = lead != "-" and isinstance(value, list) and self.random.random() < 0.3
        return f"{self.comment()}\n" + self.block(value, indent + self.step * (not is_flush))


def changed(value, data):
    """The value with one thing in it added, removed or replaced."""
    if not isinstance(value, dict | list) or data.draw(st.integers(0, 5)) == 0:
        return data.draw(VALUES)
    value = copy.copy(value)
    places = list(value) if isinstance(value, dict) else list(range(len(value)))
    action = (
        data.draw(st.sampled_from(["add", "descend", "descend", "remove"])) if places else "add"
    )
    if action == "add" and isinstance(value, dict):
        value[data.draw(KEYS)] = data.draw(VALUES)
    elif action == "add":
        value.insert(data.draw(st.integers(0, len(value))), data.draw(VALUES))
    elif action == "remove":
        del value[data.draw(st.sampled_from(places))]
    else:
        place = data.draw(st.sampled_from(places))
        value[place] = changed(value[place], data)
    return value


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
    entries = {key: typist.block({key: value}, 0) for key, value in document.items()}
    content = "".join(entries.values()).replace("\n", ending).encode(encoding)
    assert value_of(content) == document
    key = data.draw(st.sampled_from(list(document)) | KEYS)
    wanted = document | {key: changed(document.get(key), data)}
    if data.draw(st.integers(0, 7)) == 0:
        del wanted[key]

    result = rewritten(content, wanted, FREE)

    assert json.dumps(value_of(result), sort_keys=True) == json.dumps(wanted, sort_keys=True)
    assert list(value_of(result)) == list(wanted)
    text = result.decode(encoding)
    assert text.encode(encoding) == result
    assert set(re.findall(r"\r?\n", text)) == {ending}
    assert sorted(re.findall(r"note\d+", text)) == sorted(
        re.findall(r"note\d+", content.decode(encoding))
    )
    untouched = ".*".join(re.escape(entry) for name, entry in entries.items() if name != key)
    assert re.search(untouched, text.replace(ending, "\n"), re.DOTALL)
    assert rewritten(result, wanted, FREE) == result
