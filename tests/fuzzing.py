"""Hypothesis strategies for input that is nearly right."""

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
