import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syncd.core.definitions.conditions.model import explain, settled
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError

KEYS = st.sampled_from(["a", "b.c", "d-e"])
NUMBERS = st.sampled_from([-1, 0, 1, 1.0, 2.5, 1e20])
VALUES = (
    st.booleans()
    | NUMBERS
    | st.sampled_from(["", "1", "true", "it's", 'a "b"', "back\\slash", "x and y"])
)
STATES = st.dictionaries(KEYS, VALUES)


def spell(value):
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return str(value).lower()


def both(name, sign, values):
    return st.builds(
        lambda key, value: ({key: {name: value}}, f"{key} {sign} {spell(value)}"), KEYS, values
    )


def combined(inner):
    def group(name, word):
        return st.lists(inner, min_size=1, max_size=3).map(
            lambda parts: (
                {name: [one for one, _ in parts]},
                f" {word} ".join(f"({text})" for _, text in parts),
            )
        )

    return (
        group("all", "AND")
        | group("any", "or")
        | inner.map(lambda part: ({"not": part[0]}, f"Not ({part[1]})"))
    )


SPELLINGS = st.recursive(
    st.one_of(
        both("eq", "==", VALUES),
        both("ne", "!=", VALUES),
        *(
            both(name, sign, NUMBERS)
            for name, sign in [("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")]
        ),
        KEYS.map(lambda key: ({key: True}, key)),
        KEYS.map(lambda key: ({key: {"exists": True}}, f"exists({key})")),
        KEYS.map(lambda key: ({key: {"exists": False}}, f"not exists({key})")),
        st.builds(
            lambda key, values: (
                {key: {"in": values}},
                f"{key} in [{', '.join(map(spell, values))}]",
            ),
            KEYS,
            st.lists(VALUES, max_size=3),
        ),
    ),
    combined,
    max_leaves=6,
)


@settings(max_examples=400)
@given(SPELLINGS, st.lists(STATES, min_size=1, max_size=5))
def test_the_two_spellings_and_the_printed_form_agree(spellings, states):
    as_map, as_text = map(parse_condition, spellings)
    printed = parse_condition(str(as_map))
    for state in states:
        assert as_map.holds(state) == as_text.holds(state) == printed.holds(state)


@given(SPELLINGS, STATES, STATES)
def test_a_settled_condition_stays_so_whatever_else_is_set(spellings, state, more):
    condition = parse_condition(spellings[0])
    assert settled(condition, state) in (None, condition.holds(more | state))


@pytest.mark.parametrize(
    ("text", "state", "expected"),
    [
        ("a == 1", {"a": 1.0}, True),
        ("a == 1", {"a": True}, False),
        ("a == 1", {"a": "1"}, False),
        ("a", {"a": 1}, False),
        ("a != 1", {}, True),
        ("a in [1, 'x']", {}, False),
        ("a in [1]", {"a": True}, False),
        ("a not in ('x', 'y')", {"a": "z"}, True),
        ("a < 1", {}, False),
        ("a >= 1", {"a": True}, False),
        ("a >= 1", {"a": "2"}, False),
        ("a>-1e-3", {"a": 0}, True),
        ("a or b and c", {"a": True}, True),
        ("not a and b", {"a": True}, False),
        ("order.in_stock and nothing", {"order.in_stock": True, "nothing": True}, True),
    ],
)
def test_meaning(text, state, expected):
    assert parse_condition(text).holds(state) is expected


@pytest.mark.parametrize(
    ("text", "marked", "hint"),
    [
        ("a = 1", "=", "=="),
        ("a && b", "&&", "`and`"),
        ("status == done", "done", "'done'"),
        ("0 < n", "0", "starts with its key"),
        ("n > 'x'", "'x'", "compare text"),
        ("a == 'open", "'", "never closed"),
        ("v == 1.2.3", "1.2.3", "'1.2.3'"),
        ("(a or b", "", "close the parenthesis"),
        ("any", "any", "not all, any or not"),
    ],
)
def test_a_mistake_is_marked_and_has_a_remedy(text, marked, hint):
    with pytest.raises(ConditionError) as caught:
        parse_condition(text)
    assert text[slice(*caught.value.span)] == marked
    assert hint in caught.value.hint


def test_explaining_names_only_the_clauses_that_fail():
    condition = parse_condition({"a": True, "n": {"gt": 0, "lt": 5}, "any": ["x", "y == 'b'"]})
    assert explain(condition, {"a": True, "n": 7, "y": "c"}) == [
        "n < 5 (n is 7)",
        "x == true or y == 'b' (x is not set, y is 'c')",
    ]


def test_text_cannot_run_code(tmp_path):
    mark = tmp_path / "ran"
    for text in (
        f"__import__('os').mkdir('{mark}')",
        f"a == `mkdir {mark}`",
        f"$(mkdir {mark})",
        "a.__class__()",
    ):
        with pytest.raises(ConditionError):
            parse_condition(text)
    assert not mark.exists()


@pytest.mark.parametrize(
    "text",
    [
        "(" * 9_000,
        "not " * 2_000 + "a",
        "'\\" * 4_000,
        "a == " + "9" * 9_000,
        "a." * 4_000,
        "a or " * 10**6,
    ],
)
def test_text_built_to_exhaust_a_parser_is_refused(text):
    with pytest.raises(ConditionError):
        parse_condition(text)


PIECES = [
    *[
        "a",
        "b.c",
        "1",
        "-2.5e3",
        "'x'",
        '"',
        "'",
        "\\",
        "(",
        ")",
        "[",
        "]",
        ",",
        "==",
        "!=",
        "<",
        ">=",
        "in",
        "not",
        "and",
        "or",
        "exists",
        "true",
        "=",
        "!",
        "\x00",
        "é",
        "1e999",
    ],
    " ",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map(" ".join) | st.text(max_size=20))
def test_any_text_is_a_condition_or_a_clear_error(text):
    try:
        assert parse_condition(text).holds({"a": 1}) in (True, False)
    except ConditionError as error:
        assert error.message and error.hint and error.span
