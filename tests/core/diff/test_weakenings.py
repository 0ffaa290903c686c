"""Whether one version of a definition is weaker than another."""

import pytest

from syncd.core.diff.changes import describe_change
from syncd.core.diff.whole_paths import WholePath, list_weakenings
from syncd.core.formats.yaml.read import read_yaml


def parse(text):
    return read_yaml(text)[0]


def is_weaker(kind, old, new):
    return any(change.weakens for change in describe_change(kind, "x", parse(old), parse(new)))


def first_step(keys, others="b"):
    return f"steps: [{{directive: a, {keys}}}, {others}]"


def criterion(keys):
    return f"acceptance_criteria: [{{id: c, description: D, {keys}}}]"


SKIP_B = "branches: [{when: n < 5, next: end}]"
APPROVAL = "{directive: b, required: false, waits_for: ok}"

# Each second version is weaker than the first, and the first is no weaker than the second.
STRICT_AND_LAX = [
    ("path", "steps: [a]", "{steps: [a], max_visits: 21}"),
    ("path", "{steps: [a], max_retries: 1}", "steps: [a]"),
    ("path", "steps: [a, b]", first_step("max_retries: 4")),
    ("path", first_step("max_visits: 2"), "steps: [a, b]"),
    ("path", "contracts: [{id: a}]", "{contracts: [{id: a}], max_retries: 4}"),
    ("path", "contracts: [{id: a}]", "contracts: [{id: a, max_retries: 4}]"),
    ("path", "contracts: [{id: a, max_retries: 0}]", "contracts: [{id: a}]"),
    ("path", "contracts: [{id: a, directive: d}]", "contracts: [{id: a}]"),
    ("path", "{steps: [a], escalate_to: e}", "steps: [a]"),
    ("path", "{contracts: [{id: a}], escalate_to: e}", "contracts: [{id: a}]"),
    ("path", "steps: [a]", "{steps: [a], path_type: user_override}"),
    ("path", "{steps: [a], confidence: 0.5}", "steps: [a]"),
    ("path", first_step(SKIP_B), first_step(SKIP_B.replace("5", "50"))),
    ("path", first_step(SKIP_B), first_step(SKIP_B, "{directive: b, next_on_failure: end}")),
    ("path", first_step("branches: [{when: findings > 0, next: a}]"), "steps: [a, b]"),
    ("path", f"steps: [a, {APPROVAL}]", "steps: [a]"),
    ("path", f"steps: [a, {APPROVAL}]", first_step(SKIP_B, APPROVAL)),
    ("path", first_step("deliverables: [src]"), first_step("deliverables: [src, '!src/a']")),
    ("path", "steps: [a, b]", first_step("deliverables: ['!*.png']")),
    ("directive", "reports_state: {n: count}", "{}"),
    ("directive", "reports_state: {n: count}", "reports_state: {n: number}"),
    ("directive", "reports_state: {n: [ok]}", "reports_state: {n: [ok, skipped]}"),
    ("directive", "helpers: [h]", "{}"),
    ("directive", "helpers: [h]", "helpers: [{name: h, is_required: false}]"),
    ("directive", "helpers: [h]", "helpers: [{name: h, retries: 1}]"),
    (
        "directive",
        "external_dependencies: [{id: D, required_by: [R]}]",
        "external_dependencies: [{id: D}]",
    ),
]


@pytest.mark.parametrize(("kind", "strict", "lax"), STRICT_AND_LAX)
def test_asking_less_weakens(kind, strict, lax):
    assert is_weaker(kind, strict, lax)


@pytest.mark.parametrize(("kind", "strict", "lax"), STRICT_AND_LAX)
def test_asking_more_does_not_weaken(kind, strict, lax):
    assert not is_weaker(kind, lax, strict)


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("path", "steps: [write, test, ship]", "steps: [test, write, ship]"),
        ("path", "{steps: [a], escalate_to: e}", "{steps: [a], escalate_to: f}"),
        ("path", "contracts: [{id: a, criteria: [A]}]", "contracts: [{id: a}]"),
        ("directive", criterion("weight: 1"), criterion("check: {contains: e}")),
        (
            "directive",
            criterion("check: {command: [make]}"),
            criterion("check: {command: [make], exit_code: 2}"),
        ),
        (
            "directive",
            criterion("check: {contains: e}"),
            criterion("check: {contains: e}, testable: false"),
        ),
    ],
)
def test_asking_something_else_weakens(kind, old, new):
    assert is_weaker(kind, old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("steps: [{directive: a, max_retries: 5}]", "{steps: [a], max_retries: 5}"),
        (
            "steps: [a]",
            "steps: [{directive: a, next_on_failure: fix, next_on_success: end},"
            " {directive: fix, next_on_success: a}]",
        ),
        (
            first_step(SKIP_B),
            first_step("branches: [{when: not n < 5, next: b}], next_on_success: end"),
        ),
    ],
)
def test_a_path_that_asks_the_same_is_no_weaker(old, new):
    assert not is_weaker("path", old, new)


def list_weakened_texts(old, new):
    """Each version is the text of a path, and that of its directives by name."""
    versions = [WholePath("p", parse(path), parse(directives)) for path, directives in (old, new)]
    return [weakening["text"] for weakening in list_weakenings(*versions)]


@pytest.mark.parametrize(
    ("weight", "expected"), [(1, []), (4, ["step a: its gate can now pass without c"])]
)
def test_a_new_criterion_weakens_a_gate_if_it_can_make_up_for_another(weight, expected):
    directives = f"a: {{{criterion('weight: 1')}}}"
    easy = f"acceptance_criteria: [{{id: easy, description: E, weight: {weight}}}]"
    new = f"steps: [{{directive: a, {easy}}}]"
    assert list_weakened_texts(("steps: [a]", directives), (new, directives)) == expected


def test_a_new_step_that_ends_a_wait_weakens_a_path():
    old = (f"steps: [{APPROVAL}]", "b: {}")
    new = (f"steps: [a, {APPROVAL}]", "{a: {produces_state: {ok: true}}, b: {}}")
    assert list_weakened_texts(old, new) == ["it now supplies ok, which a step needs"]
