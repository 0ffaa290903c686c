"""A step calls a path."""

import json

import pytest

import syncd
from syncd import toolkit
from tests.walks.building import define, place

CALL = {"path": "inner"}
ASKS = {"reports_state": {"ok": "boolean"}}
FAIL = ("--outcome", "failure")


def begin(repo, outer, inner=None, *options, **directives):
    """Start the path p. A list stands for a path with just those steps."""
    paths = [{"steps": p} if isinstance(p, list) else p for p in (outer, inner or ["a", "b"])]
    repo.write({"paths/inner.yaml": paths[1]})
    define(repo, paths[0], **directives)
    return repo.syncd("start", "p", *options)


def list_steps_walked(repo):
    steps = []
    reply = repo.syncd("next")
    while reply["status"] == "active":
        steps.append(reply["step"])
        reply = repo.syncd("done", reply["step"])
    return [*steps, reply["status"]]


@pytest.mark.parametrize(
    ("outer", "walked"),
    [
        ([CALL, "c"], "inner.a inner.b c"),
        (["c", CALL], "c inner.a inner.b"),
        ([CALL, {"id": "x", **CALL}], "inner.a inner.b x.a x.b"),
        ([{**CALL, "next_on_success": "end"}, "c"], "inner.a inner.b"),
        ([{"directive": "c", "next_on_success": "inner"}, "a", CALL], "c inner.a inner.b"),
        ([{"path": "middle"}, "c"], "middle.inner.a middle.inner.b c"),
    ],
)
def test_inner_steps_are_walked_in_place_of_the_call(repo, outer, walked):
    repo.write({"paths/middle.yaml": {"steps": [CALL]}})
    begin(repo, outer)
    assert list_steps_walked(repo) == [*walked.split(), "completed"]


@pytest.mark.parametrize(("ok", "step"), [("true", "c"), ("false", "b")])
def test_call_branches_after_an_early_end(repo, ok, step):
    call = {**CALL, "branches": [{"when": "ok", "next": "c"}]}
    begin(repo, [call, "b", "c"], [{"directive": "a", "next_on_success": "end"}, "b"], a=ASKS)
    assert repo.syncd("done", "inner.a", "--set", f"ok={ok}")["step"] == step


@pytest.fixture
def at_closed_entry(repo):
    begin(repo, [CALL], {"applies_when": "ok", "steps": ["a"]})
    return repo


def test_unmet_applies_when_blocks_the_entry(at_closed_entry):
    reply = at_closed_entry.syncd("next")
    assert place(reply) == ("blocked", "inner.a")
    assert "inner's applies_when" in reply["why"]


@pytest.mark.parametrize(("key", "status"), [("ok", "active"), ("other", "blocked")])
def test_only_the_needed_key_opens_a_blocked_entry(at_closed_entry, key, status):
    assert at_closed_entry.syncd("state", "set", f"{key}=true")["status"] == status


@pytest.mark.parametrize(("loops_inside", "status"), [(True, "active"), (False, "blocked")])
def test_applies_when_is_checked_only_on_entry(repo, loops_inside, status):
    inner = {"directive": "a", "next_on_success": "a" if loops_inside else "end"}
    outer = [{**CALL, "next_on_success": "inner"}]
    begin(repo, outer, {"applies_when": "ok", "steps": [inner]}, "--set", "ok=true", a=ASKS)
    assert place(repo.syncd("done", "inner.a", "--set", "ok=false")) == (status, "inner.a")


@pytest.mark.parametrize("owner", ["outer", "inner"])
def test_every_invariant_around_a_step_must_hold(repo, owner):
    paths = {"outer": {"steps": [CALL]}, "inner": {"steps": ["a", "b"]}}
    paths[owner]["invariant"] = "ok"
    begin(repo, *paths.values(), "--set", "ok=true", a=ASKS)
    assert place(repo.syncd("done", "inner.a", "--set", "ok=false")) == ("blocked", "inner.b")


def test_inner_invariant_ends_with_the_call(repo):
    begin(repo, [CALL, "c"], {"invariant": "ok", "steps": ["a"]}, "--set", "ok=true", a=ASKS)
    assert place(repo.syncd("done", "inner.a", "--set", "ok=false")) == ("active", "c")


def test_each_entry_gives_fresh_visits_until_the_calls_own_are_used(repo):
    call = {**CALL, "next_on_success": "inner", "max_visits": 3}
    begin(repo, [call], {"max_visits": 1, "steps": ["a"]})
    assert list_steps_walked(repo) == ["inner.a"] * 3 + ["escalated"]


CAUGHT = [{**CALL, "next_on_failure": "c", "next_on_success": "end"}, "c"]


def test_failure_with_retries_left_stays_inside(repo):
    begin(repo, CAUGHT)
    assert place(repo.syncd("done", "inner.a", *FAIL)) == ("active", "inner.a")


def test_last_failure_takes_next_on_failure_without_what_it_invalidates(repo):
    inner = {"max_retries": 0, "steps": ["a"]}
    begin(repo, CAUGHT, inner, "--set", "ok=true", a={"invalidates_state": ["ok"]})
    reply = repo.syncd("done", "inner.a", *FAIL)
    assert (reply["step"], reply["state"]) == ("c", {})


def test_last_visit_takes_next_on_failure(repo):
    begin(repo, CAUGHT, [{"directive": "a", "next_on_success": "a", "max_visits": 2}])
    assert list_steps_walked(repo) == ["inner.a", "inner.a", "c", "completed"]


def test_loop_of_skips_takes_next_on_failure(repo):
    inner = [{"directive": "a", "required": False, "next_on_success": "a"}]
    assert begin(repo, CAUGHT, inner, a={"requires_state": "ok"})["step"] == "c"


def test_call_that_fails_too_often_escalates(repo):
    call = {**CALL, "next_on_failure": "inner", "max_retries": 1}
    begin(repo, [call], {"max_retries": 0, "steps": ["a"]})
    statuses = [repo.syncd("done", "inner.a", *FAIL)["status"] for _ in range(2)]
    assert statuses == ["active", "escalated"]


@pytest.mark.parametrize(("own", "offered"), [({"escalate_to": "b"}, "b"), ({}, "c")])
def test_uncaught_escalation_offers_the_innermost_way_out(repo, own, offered):
    begin(repo, {"escalate_to": "c", "steps": [CALL]}, {"max_retries": 0, "steps": ["a"], **own})
    assert repo.syncd("done", "inner.a", *FAIL)["options"][0]["directive"] == offered


@pytest.mark.parametrize(("decision", "step"), [("--retry", "inner.a"), ("--accept", "c")])
def test_person_resolves_an_inner_step(repo, decision, step):
    begin(repo, [CALL, "c"], {"max_retries": 0, "steps": ["a"]})
    repo.syncd("done", "inner.a", *FAIL)
    assert place(repo.syncd("resolve", "inner.a", decision, "--reason", "Fine")) == ("active", step)


def test_walk_is_pinned_to_the_called_path(repo):
    begin(repo, [CALL])
    repo.commit({"paths/inner.yaml": {"steps": ["a", "c"]}})
    reply = repo.syncd("done", "inner.a")
    assert (reply["step"], reply["outdated"]) == ("inner.b", True)


def test_refresh_takes_up_a_changed_callee(repo):
    begin(repo, [CALL])
    repo.commit({"paths/inner.yaml": {"applies_when": "ok", "steps": ["a", "c"]}})
    repo.syncd("start", "--refresh")
    assert list_steps_walked(repo) == ["inner.a", "inner.c", "completed"]


def test_callers_settings_do_not_turn_off_an_inner_gate(repo):
    criterion = {"id": "x", "description": "It is there.", "check": {"file_exists": "x"}}
    outer = {"evaluation_enabled": False, "steps": [CALL]}
    begin(repo, outer, a={"acceptance_criteria": [criterion]})
    repo.write({"other": "text"})
    repo.run("done", "inner.a")
    assert repo.syncd("next")["previous"]["outcome"] == "failure"


def test_inner_step_keeps_its_scope(repo):
    repo.write({"cart.py": "first"})
    begin(repo, [CALL], [{"directive": "a", "edits": ["tests/"]}])
    repo.write({"cart.py": "changed"})
    assert repo.refused("done", "inner.a")["code"] == "out-of-scope"


@pytest.mark.parametrize("rival", ["inner", "inner.a"])
def test_step_is_independent_of_a_call_or_a_step_in_it(repo, rival):
    begin(repo, [CALL, {"directive": "c", "independent_of": [rival]}], ["a"])
    repo.syncd("done", "inner.a")
    assert repo.refused("done", "c")["code"] == "same-agent"


def test_calls_independence_holds_for_its_steps(repo):
    begin(repo, ["c", {**CALL, "independent_of": ["c"]}])
    repo.syncd("done", "c")
    assert repo.refused("done", "inner.a")["code"] == "same-agent"


def test_agent_sees_the_calls_description(repo):
    inner = [{"directive": "a", "description": "Test."}]
    reply = begin(repo, [{**CALL, "description": "For the cart."}], inner)
    assert reply["directive"]["step_description"] == "For the cart.\nTest."


def test_show_gives_the_path_as_written(repo):
    begin(repo, [CALL, "c"])
    assert repo.syncd("show", "p")["definition"] == {"steps": [CALL, "c"]}


@pytest.mark.parametrize(("order", "step"), [(1, "inner.a"), (3, "a")])
def test_toolkit_predicts_across_a_call(repo, order, step):
    begin(repo, ["c", CALL, "a"])
    with syncd.open(repo.path) as opened:
        assert toolkit.get_next_step_in_path(opened, "p", order)["step_id"] == step


def test_toolkit_refuses_to_write_past_a_call(repo):
    begin(repo, [CALL, "c"])
    with syncd.open(repo.path) as opened, pytest.raises(syncd.SyncdError, match="after a call"):
        toolkit.add_step_to_directive_path(opened, "p", 2, "b")


def test_snapshot_with_calls_has_a_type_of_its_own(repo):
    begin(repo, [CALL])
    (file,) = repo.git("ls-tree", "-r", "--name-only", "refs/syncd/records", "blobs").split()
    assert json.loads(repo.git("show", f"refs/syncd/records:{file}"))["type"] == "path_with_calls"


@pytest.fixture
def entered_twice(repo):
    """A walk whose inner step has failed once, and which has entered the call again."""
    begin(repo, [{**CALL, "next_on_failure": "inner"}], {"max_retries": 0, "steps": ["a"]})
    repo.syncd("done", "inner.a", *FAIL)
    return repo


def read_counts(repo):
    (row,) = repo.syncd("sql", "select visits, failures from walk_steps")
    return row["visits"], row["failures"]


def test_a_redaction_keeps_the_counts_of_earlier_entries_into_a_call(entered_twice):
    before = read_counts(entered_twice)
    entered_twice.syncd("redact", *entered_twice.column("select record_id from project_state"))
    assert read_counts(entered_twice) == before


def test_counts_cover_every_entry_into_a_call(entered_twice):
    entered_twice.syncd("done", "inner.a", *FAIL)
    assert read_counts(entered_twice) == (3, 2)


def test_success_clears_the_failures_of_earlier_entries(entered_twice):
    entered_twice.syncd("done", "inner.a")
    assert read_counts(entered_twice) == (2, 0)


def test_report_counts_the_visits_of_every_entry(entered_twice):
    (path,) = [path for path in entered_twice.syncd("report")["paths"] if path["path"] == "p"]
    assert path["visits"]["inner.a"] == 2


def test_short_name_of_an_inner_step_is_answered_with_the_whole(repo):
    begin(repo, [CALL])
    assert "whole name, so report inner.a" in repo.refused("done", "a")["hint"]
