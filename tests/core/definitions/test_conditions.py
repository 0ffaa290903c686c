import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syncd.core.definitions.conditions.model import evaluate_partly, explain_failure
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


def spell_comparisons(name, sign, values):
    """Draw one comparison, as a map and as a text."""

    def spell_both(key, value):
        return {key: {name: value}}, f"{key} {sign} {spell(value)}"

    return st.builds(spell_both, KEYS, values)


def spell_membership(key, values):
    return {key: {"in": values}}, f"{key} in [{', '.join(map(spell, values))}]"


def spell_group(name, word, parts):
    maps, texts = zip(*parts, strict=True)
    return {name: list(maps)}, f" {word} ".join(f"({text})" for text in texts)


def spell_negation(part):
    as_map, as_text = part
    return {"not": as_map}, f"Not ({as_text})"


def combine(inner):
    lists = st.lists(inner, min_size=1, max_size=3)
    return st.one_of(
        lists.map(lambda parts: spell_group("all", "AND", parts)),
        lists.map(lambda parts: spell_group("any", "or", parts)),
        inner.map(spell_negation),
    )


SPELLINGS = st.recursive(
    st.one_of(
        spell_comparisons("eq", "==", VALUES),
        spell_comparisons("ne", "!=", VALUES),
        spell_comparisons("lt", "<", NUMBERS),
        spell_comparisons("le", "<=", NUMBERS),
        spell_comparisons("gt", ">", NUMBERS),
        spell_comparisons("ge", ">=", NUMBERS),
        KEYS.map(lambda key: ({key: True}, key)),
        KEYS.map(lambda key: ({key: {"exists": True}}, f"exists({key})")),
        KEYS.map(lambda key: ({key: {"exists": False}}, f"not exists({key})")),
        st.builds(spell_membership, KEYS, st.lists(VALUES, max_size=3)),
    ),
    combine,
    max_leaves=6,
)


@settings(max_examples=400)
@given(SPELLINGS, st.lists(STATES, min_size=1, max_size=5))
def test_both_spellings_agree_with_the_printed_form(spellings, states):
    as_map, as_text = map(parse_condition, spellings)
    printed = parse_condition(str(as_map))
    for state in states:
        assert as_map.holds(state) == as_text.holds(state) == printed.holds(state)


@given(SPELLINGS, STATES, STATES)
def test_a_decided_condition_stays_so_whatever_else_is_set(spellings, state, more):
    condition = parse_condition(spellings[0])
    assert evaluate_partly(condition, state) in (None, condition.holds(more | state))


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
def test_a_text_holds_as_its_operators_say(text, state, expected):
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
def test_a_mistake_is_marked_with_its_remedy(text, marked, hint):
    with pytest.raises(ConditionError) as caught:
        parse_condition(text)
    assert text[slice(*caught.value.span)] == marked
    assert hint in caught.value.hint


def test_explaining_names_only_the_clauses_that_fail():
    condition = parse_condition({"a": True, "n": {"gt": 0, "lt": 5}, "any": ["x", "y == 'b'"]})
    assert explain_failure(condition, {"a": True, "n": 7, "y": "c"}) == [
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


OPERANDS = ["a", "b.c", "1", "-2.5e3", "'x'", "true", "1e999"]
OPERATORS = ["==", "!=", "<", ">=", "in", "not", "and", "or", "exists"]
PIECES = [*OPERANDS, *OPERATORS, *"\"'\\()[],=!\x00é "]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map(" ".join) | st.text(max_size=20))
def test_any_text_is_a_condition_or_a_clear_error(text):
    try:
        assert parse_condition(text).holds({"a": 1}) in (True, False)
    except ConditionError as error:
        assert error.message
        assert error.hint
        assert error.span
