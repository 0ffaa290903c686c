"""Changes by meaning. A line that starts with ! weakens."""

import pytest

from syncd.core.diff.changes import describe_change
from syncd.core.formats.yaml.read import read_yaml


def describe(kind, old, new):
    differences = describe_change(kind, "x", read_yaml(old)[0], read_yaml(new)[0])
    return [f"!{text}" if weakens else text for text, _, weakens in differences]


def cases(*rows):
    return "cases: [" + ", ".join(f"{{id: {row}}}" for row in rows) + "]"


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        (
            "path",
            "steps: [a, b]",
            "steps: [{directive: a, id: a, required: true, next_on_success: b}, b]\nmax_retries: 3",
        ),
        (
            "path",
            "{steps: [a], applies_when: {n: {gt: 0}, m: true}}",
            "{steps: [a], applies_when: m and (n > 0.0)}",
        ),
        (
            "path",
            "steps: [{directive: a, waits_for: 'x in [1, 2]'}]",
            "steps: [{directive: a, waits_for: x == 2 or x == 1}]",
        ),
        (
            "directive",
            "{description: A b, keywords: [p, q]}",
            '{keywords: [q, p], description: "A\\n b\\n", priority: 0}',
        ),
        (
            "directive",
            "{instructions: Do it}",
            '{instructions: "Do\\nit\\n", instructions_file: a.md}',
        ),
        (
            "directive",
            "{reports_state: {n: count}, helpers: [h]}",
            "{reports_state: {n: {type: count}}, helpers: [{name: h}]}",
        ),
        (
            "suite",
            cases("a, assertions: [Is kind, {contains: x}]"),
            cases("a, assertions: [{contains: x}, {judge: Is  kind}]"),
        ),
        (
            "suite",
            cases("a, prompt: p", "b, prompt: q"),
            "repeats: 1\n" + cases("b, prompt: q", "a, prompt: p, files: []"),
        ),
    ],
)
def test_another_spelling_is_no_change(kind, old, new):
    assert describe(kind, old, new) == []


@pytest.mark.parametrize(
    ("kind", "old", "new", "expected"),
    [
        (
            "path",
            "steps: [a, b]",
            "steps: [a, {directive: b, required: false}]",
            ["!step b is now optional"],
        ),
        ("path", "steps: [a, b, c]", "steps: [a, c]", ["!step b is removed"]),
        ("path", "steps: [a, c]", "steps: [a, b, c]", ["step b is new, after a"]),
        ("path", "steps: [a]", "{steps: [a], max_retries: 5}", ["!max_retries is now 5, not 3"]),
        (
            "path",
            "steps: [{directive: a, waits_for: ok}]",
            "steps: [a]",
            ["!step a no longer waits for ok == true"],
        ),
        (
            "path",
            "steps: [{id: s, directive: a}]",
            "steps: [{id: s, directive: b}]",
            ["!step s: directive is now b, not a"],
        ),
        (
            "path",
            "steps: [a, b]",
            "steps: [{directive: a, branches: [{when: small, next: end}]}, b]",
            [
                "step a now goes to end when small == true",
                "!a walk can now complete without b succeeding",
            ],
        ),
        (
            "path",
            "steps: [a, b]",
            "steps: [{directive: a, next_on_failure: b}, b]",
            ["a failure of a now goes to b", "!a walk can now complete without a succeeding"],
        ),
        (
            "directive",
            "requires_state: a and b",
            "requires_state: b",
            ["!it no longer requires a == true"],
        ),
        (
            "directive",
            "requires_state: n > 5",
            "requires_state: n > 3",
            ["!it no longer requires n > 5, but n > 3"],
        ),
        ("directive", "requires_state: n > 3", "requires_state: n > 5", ["it now requires n > 5"]),
        (
            "directive",
            "invalidates_state: [a, b]",
            "invalidates_state: [b]",
            ["!it no longer invalidates a"],
        ),
        (
            "directive",
            "produces_state: {a: 1}",
            "produces_state: {a: true}",
            ["it now produces a=true", "it no longer produces a=1"],
        ),
        ("directive", "instructions: Do it", "instructions: Do not", ["instructions changed"]),
        (
            "directive",
            "acceptance_criteria: [{id: A, description: Fast}, {id: B, description: Safe}]",
            "acceptance_criteria: [{id: A, description: Fastish}]",
            ['!criterion B is removed: "Safe"', "!criterion A: description changed"],
        ),
        (
            "suite",
            cases("a, prompt: p", "b, prompt: q"),
            cases("a, prompt: p"),
            ["!case b is removed"],
        ),
        (
            "suite",
            cases("a, prompt: p"),
            cases("b, prompt: p", "c, prompt: q"),
            ["case a is now called b", "new case: c"],
        ),
        ("suite", cases("a, prompt: p"), cases("a, prompt: easier"), ["!case a: prompt changed"]),
        (
            "suite",
            cases("a, assertions: [Is kind]"),
            cases("a, assertions: [Is ok]"),
            ['!case a: the assertion "Is kind" is now "Is ok"'],
        ),
        (
            "suite",
            cases("a, assertions: [{regex: x+, description: Has x}]"),
            cases("a, assertions: [{regex: x*, description: Has x}]"),
            ["!case a: the assertion (regex x+) is now (regex x*)"],
        ),
        ("suite", "repeats: 3", "repeats: 2", ["!repeats is now 2, not 3"]),
        ("suite", "repeats: 2", "repeats: 3", ["repeats is now 3, not 2"]),
        ("suite", "judge: big", "judge: small", ["!judge is now small, not big"]),
        (
            "suite",
            "subject: {model: a}",
            "subject: {model: b}",
            ['!subject is now {"model": "b"}, not {"model": "a"}'],
        ),
        ("suite", "run_on: [commit]", "{}", ["!it no longer runs on commit"]),
        ("suite", "deterministic: true", "{}", ["!deterministic is now false, not true"]),
    ],
)
def test_a_change_is_told_by_what_it_means(kind, old, new, expected):
    assert describe(kind, old, new) == expected


@pytest.mark.parametrize("spelling", ["manual", "Manual"])
def test_taking_a_criterion_from_a_person_weakens_it_however_manual_is_spelt(spelling):
    old = f"acceptance_criteria: [{{id: c, verification_method: {spelling}}}]"
    new = "acceptance_criteria: [{id: c, verification_method: test}]"
    expected = f"!criterion c: verification_method is now test, not {spelling}"
    assert describe("directive", old, new) == [expected]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "time, time: '21:00'",
            "time, time: '22:00'",
            ["the trigger's time is now 22:00, not 21:00"],
        ),
        ("time, time: '9:00'", "time, time: '09:00', missed: skip", []),
        (
            "time, time: '9:00', days: [monday, friday]",
            "time, time: '9:00', days: [friday, monday]",
            [],
        ),
        (
            "time, time: '9:00', days: [monday, friday]",
            "time, time: '9:00', days: [monday, sunday]",
            ["it now also fires on sunday", "it no longer fires on friday"],
        ),
        (
            "condition, poll: h, when: {n: {gt: 1}}",
            "condition, poll: h, when: n > 1, every: 60",
            [],
        ),
        (
            "event, event: e, when: n > 1",
            "event, event: e, when: n > 2",
            ["the trigger's condition is now n > 2, not n > 1"],
        ),
    ],
)
def test_a_trigger_is_told_by_what_changed_in_it(old, new, expected):
    assert (
        describe("directive", f"trigger: {{type: {old}}}", f"trigger: {{type: {new}}}") == expected
    )
