"""Each case is a mistake, the words of its hint, and the remedies that those offer."""

import pytest
import yaml

from syncd.core.definitions.paths.build import build_path
from syncd.core.proof.prover import prove

DIRECTIVES = {
    "work": {},
    "note": {},
    "clean": {},
    "unlock": {"produces_state": {"locked": False}},
    "ask": {"reports_state": {"locked": "boolean"}},
    "drop": {"invalidates_state": ["locked"]},
    "renew": {"invalidates_state": ["locked"], "produces_state": {"locked": True}},
    "build": {"produces_state": {"built": True}},
    "affirm": {"produces_state": {"built": "yes"}},
    "ship": {"requires_state": "built"},
    "ship_yes": {"requires_state": {"built": "yes"}},
    "absurd": {"requires_state": "built and not built"},
    "test": {"reports_state": {"failed": "count"}},
    "review": {"reports_state": {"verdict": ["ok", "changes", "reject"]}},
}


def prove_text(text, directives=DIRECTIVES):
    """Prove a path that is written in flow style, with no outer braces."""
    path = yaml.safe_load("{" + text + "}")
    return prove(build_path("p", path, directives))


def prove_after(remedy, path):
    if isinstance(remedy, tuple):
        return prove_text(path.replace(*remedy))
    directives = {name: fields | remedy.get(name, {}) for name, fields in DIRECTIVES.items()}
    return prove_text(path, directives)


def path_with_branches(directive, *conditions, to="end"):
    branches = ", ".join(f'{{when: "{when}", next: {to}}}' for when in conditions)
    return f"steps: [{{directive: {directive}, branches: [{branches}]}}]"


# A remedy is a replacement in the path's text, or new fields for some directives.
CASES = [
    (
        "invariant: locked, steps: [unlock, work]",
        "unlock sets locked to false, and every arrival checks the invariant; "
        "change its produces_state, loosen the invariant, or go from it to `end`",
        [
            {"unlock": {"produces_state": {"locked": True}}},
            ("invariant: locked", "invariant: exists(locked)"),
            ("unlock, work", "work, unlock"),
        ],
    ),
    (
        "invariant: locked, steps: [ask, work]",
        "change its reports_state, loosen the invariant, or branch to `end` in that case",
        [
            {"ask": {"reports_state": {"locked": [True]}}},
            ("invariant: locked", "invariant: exists(locked)"),
            ("ask", "{directive: ask, branches: [{when: not locked, next: end}]}"),
        ],
    ),
    (
        "invariant: locked, steps: [drop, work]",
        "change its invalidates_state",
        [{"drop": {"invalidates_state": []}}],
    ),
    (
        "invariant: locked, steps: [{directive: renew, next_on_failure: work}, work]",
        "give it `next_on_failure: end`",
        [("failure: work", "failure: end")],
    ),
    (
        "invariant: locked, steps: [{directive: work, waits_for: go or not locked}]",
        "narrow its waits_for",
        [("go or not locked", "go")],
    ),
    (
        "steps: [{directive: build, required: false}, ship]",
        "a failure or a skip moves on; make it required",
        [("false", "true")],
    ),
    (
        "steps: [{directive: build, required: false, next_on_failure: ship}, ship]",
        "lead it back to build first, and make build required",
        [("required: false, next_on_failure: ship", "next_on_failure: build")],
    ),
    (
        "steps: [{directive: ship, waits_for: built or rejected}]",
        "the wait at ship can end with built not set; narrow its waits_for",
        [(" or rejected", "")],
    ),
    (
        "steps: [{directive: work, waits_for: built or rejected}, ship]",
        "the wait at work",
        [(" or rejected", "")],
    ),
    (
        "steps: [{directive: ship, waits_for: not built}]",
        "contradicts this step's waits_for",
        [("not built", "built")],
    ),
    (
        "steps: [build, absurd]",
        "of absurd contradicts itself",
        [{"absurd": {"requires_state": "built"}}],
    ),
    (
        "steps: [build, {directive: absurd, required: false}]",
        "of absurd contradicts itself",
        [{"absurd": {"requires_state": "built"}}],
    ),
    (
        "steps: [affirm, ship]",
        "affirm sets built to the text 'yes'; write true in its produces_state",
        [{"affirm": {"produces_state": {"built": True}}}],
    ),
    ("steps: [affirm, {directive: ship, required: false}]", "write true", [("affirm", "build")]),
    (
        "steps: [build, ship_yes]",
        "'yes' is text; write true",
        [{"ship_yes": {"requires_state": {"built": True}}}],
    ),
    (
        path_with_branches("test", "failed != '0'", to="test"),
        "'0' is text; write 0, with no quotes",
        [("'0'", "0")],
    ),
    (
        path_with_branches("test", "failed == '0'"),
        "'0' is text; write 0, with no quotes",
        [("'0'", "0")],
    ),
    (
        path_with_branches("review", "verdict == 'change'"),
        "one of 'ok', 'changes', 'reject', never 'change'; did you mean 'changes'?",
        [("'change'", "'changes'")],
    ),
    (
        path_with_branches("review", "verdict == 'fine'"),
        "one of 'ok', 'changes', 'reject'",
        [("fine", "ok")],
    ),
    (
        path_with_branches("test", "failed == 0", "failed > 1", "failed > 5"),
        "branch 2 (when failed > 1) always comes first; move this one above",
        [('1", next: end}, {when: "failed > 5', '5", next: end}, {when: "failed > 1')],
    ),
    (
        path_with_branches("test", "failed == 0", "failed < 0"),
        "it never holds after test succeeds;",
        [("< 0", "> 0")],
    ),
    (
        path_with_branches("test", "failed > 1 and failed < 1"),
        "no state can meet this",
        [(" and ", " or ")],
    ),
]


@pytest.mark.parametrize(("path", "words", "remedies"), CASES)
def test_following_a_hint_mends_the_finding(path, words, remedies):
    (only,) = prove_text(path)
    assert words in only.hint
    for remedy in remedies:
        assert prove_after(remedy, path) == [], remedy


def test_no_exit_points_into_the_loop_with_a_trace_that_leads_there():
    loop = (
        "{directive: note, next_on_success: clean}, ship, {directive: clean, next_on_success: note}"
    )
    (only,) = prove_text(f"steps: [work, build, {loop}]")
    assert only.code == "no-exit"
    assert only.pointer == ("steps", 2)
    assert [event["step"] for event in only.trace] == ["work", "build", "note"]
    assert "round note, clean for ever" in only.hint


def test_no_exit_passes_over_a_loop_that_the_walk_can_leave():
    retry = (
        "ask, {directive: work, branches: [{when: not locked, next: note}], next_on_success: ask}"
    )
    (only,) = prove_text(f"steps: [{retry}, {{directive: note, next_on_success: note}}]")
    assert only.step == "note"


def test_no_exit_points_at_a_wait_that_nothing_ends():
    (only,) = prove_text("steps: [work, {directive: note, waits_for: a and not a}]")
    assert only.step == "note"
    assert "waits_for of note" in only.hint
