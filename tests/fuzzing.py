"""Input that is nearly right: strategies for Hypothesis, and seeded changes to real samples."""

import json
import os
import random

from hypothesis import strategies as st

SIGNS = "[]{},:'\"\n\t\0#;\\-1²é"
SNIPPETS = [": ", "- ", "&a ", "*a", "<<: ", "!!int ", "null", "1e999", "${", '"\\ud800"']


def edited_texts(text):
    """Draw a text with a few short stretches removed, or replaced by something awkward."""

    def apply(edits):
        edited = text
        for start, length, piece in edits:
            edited = edited[:start] + piece + edited[start + length :]
        return edited

    pieces = st.sampled_from(["", *SIGNS, *SNIPPETS])
    edit = st.tuples(st.integers(0, len(text)), st.integers(0, 6), pieces)
    return st.lists(edit, min_size=1, max_size=4).map(apply)


def nested_values(*words):
    """Draw a small value whose texts and keys are among `words`."""
    texts = st.sampled_from(words)
    leaves = texts | st.none() | st.booleans() | st.integers() | st.floats()
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner),
        max_leaves=6,
    )


ODD_VALUES = [
    *(None, True, -1, 1.5, 10**30, float("nan"), float("inf"), [], {}, [None], [[]], {"": {}}),
    *("", "\ud800", "\0", "/\0", "~nobody/x", "/" * 5000, "/\ud800", "x" * 300, ["x"], {"x": "x"}),
    json.loads("[" * 200 + "]" * 200),
]


def count_examples(usual):
    """Return how many examples a test tries. TEST_FUZZ=100 makes that a hundred times as many."""
    return usual * int(os.environ.get("TEST_FUZZ", "1"))


def spoil_text(text, chance):
    """Return a text with a few stretches removed, doubled, or replaced by something awkward."""
    for _ in range(chance.randint(1, 4)):
        start = chance.randint(0, len(text))
        end = start + chance.randint(0, 6)
        pieces = ["", text[start:end] * 2, *SIGNS, *SNIPPETS, *"()`$!*?@=<>|\r\ufeff\u2028"]
        text = text[:start] + chance.choice(pieces) + text[end:]
    return text


def spoil_each_field(value):
    """Yield copies of a JSON value, with each odd value in each place."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key, item in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: spoilt} for spoilt in spoil_each_field(item))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            for spoilt in spoil_each_field(item):
                yield [*value[:index], spoilt, *value[index + 1 :]]


def sample_spoilt(value, usual):
    """Return some of the copies that `spoil_each_field` yields, always the same ones."""
    copies = list(spoil_each_field(value))
    return random.Random(0).sample(copies, min(len(copies), count_examples(usual)))
