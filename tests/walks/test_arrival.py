"""What holds a walk up when it comes to a step, and what escalates it."""

import pytest

from tests.walks.building import define, place


@pytest.fixture
def blocked(repo):
    """The reply on coming to a step whose invariant, wait and requirement are all unmet."""
    define(repo, {"path_type": "error_recovery", "steps": ["c"]}, "recover")
    steps = ["a", {"directive": "b", "waits_for": "go"}]
    define(
        repo,
        {"invariant": "safe", "escalate_to": "c", "steps": steps},
        a={"invalidates_state": ["safe"]},
        b={"requires_state": {"x": 1, "y": {"gt": 2}}},
    )
    repo.syncd("start", "--set", "safe=true")
    return repo.syncd("done", "a")


def test_the_invariant_is_checked_first(repo, blocked):
    assert place(blocked) == ("blocked", "b")
    assert blocked["unmet"] == ["safe == true (safe is not set)"]
    assert repo.refused("done", "b")["code"] == "walk-blocked"


def test_a_blocked_walk_offers_escalation_before_recovery_paths(blocked):
    options = [(option["directive"], option.get("path")) for option in blocked["options"]]
    assert options == [("c", None), ("c", "recover")]


def test_the_wait_is_checked_second(repo, blocked):
    assert place(repo.syncd("state", "set", "safe=true")) == ("waiting", "b")
    [waiting] = repo.syncd("status")["waiting"]
    assert waiting["why"] == "b waits for go == true (go is not set)"


def test_the_requirement_is_checked_last(repo, blocked):
    repo.syncd("state", "set", "safe=true", "go=true", "y=1")
    assert repo.syncd("next")["unmet"] == ["x == 1 (x is not set)", "y > 2 (y is 1)"]


def test_a_walk_that_is_mended_goes_on_without_another_visit(repo, blocked):
    repo.syncd("state", "set", "safe=true")
    repo.syncd("state", "set", "go=true", "y=1")
    assert place(repo.syncd("state", "set", "x=1", "y=3")) == ("active", "b")
    assert repo.column("select visits from walk_steps where step_id = 'b'") == [1]


def test_the_invariant_is_checked_at_the_start(repo):
    define(repo, {"invariant": "safe", "steps": ["a"]})
    assert repo.refused("start", "p")["unmet"] == ["invariant needs safe == true (safe is not set)"]


def test_the_invariant_is_not_checked_at_the_end(repo):
    define(repo, {"invariant": "safe", "steps": ["a"]}, a={"invalidates_state": ["safe"]})
    repo.syncd("start", "--set", "safe=true")
    assert repo.syncd("done", "a")["status"] == "completed"


def test_an_optional_step_whose_requirement_is_unmet_is_skipped(repo):
    define(repo, {"steps": [{"directive": "a", "required": False}, "b"]}, a={"requires_state": "x"})
    assert repo.syncd("start")["step"] == "b"
    assert repo.column("select status from walk_steps order by step_order") == ["skipped", "active"]


def test_failures_since_the_last_success_escalate(repo):
    step = {"directive": "a", "max_retries": 1, "next_on_success": "a"}
    define(repo, {"max_retries": 9, "steps": [step]})
    repo.syncd("start")
    outcomes = ["failure", "success", "failure", "failure"]
    statuses = [repo.syncd("done", "a", "--outcome", outcome)["status"] for outcome in outcomes]
    assert statuses == ["active", "active", "active", "escalated"]


@pytest.fixture
def escalated(repo):
    define(repo, {"max_retries": 0, "steps": ["a"]})
    repo.syncd("start")
    repo.syncd("done", "a", "--outcome", "failure")
    return repo


def test_an_escalated_walk_refuses_reports(escalated):
    assert escalated.refused("done", "a")["code"] == "walk-escalated"


def test_a_change_of_state_does_not_end_an_escalation(escalated):
    assert escalated.syncd("state", "set", "x=1")["status"] == "escalated"


def test_arrivals_past_max_visits_escalate(repo):
    define(repo, {"max_visits": 2, "steps": [{"directive": "a", "next_on_success": "a"}]})
    repo.syncd("start")
    assert [repo.syncd("done", "a")["status"] for _ in range(2)] == ["active", "escalated"]


def test_a_loop_of_skipped_steps_escalates_however_high_the_limit(repo):
    step = {"directive": "a", "required": False, "next_on_success": "a"}
    define(repo, {"max_visits": 10**9, "steps": [step]}, a={"requires_state": "x"})
    assert repo.syncd("start")["status"] == "escalated"


@pytest.fixture
def fairly_sure(repo):
    """The reply to starting a path that is sure enough for its first step, but not its second."""
    define(repo, {"steps": ["c"], "confidence": 0.1}, "other")
    thresholds = {"a": {"confidence_threshold": 0.8}, "b": {"confidence_threshold": 0.9}}
    define(repo, {"steps": ["a", "b"], "confidence": 0.8}, **thresholds)
    return repo.syncd("start")


def test_a_step_asks_for_confirmation_only_above_the_paths_confidence(repo, fairly_sure):
    assert fairly_sure["confirm"] is False
    assert repo.syncd("done", "a")["confirm"] is True


def test_an_unsure_agent_is_offered_the_other_paths(repo, fairly_sure):
    reply = repo.syncd("next", "--confidence", "0.5")
    assert reply["confirm"] is True
    assert [option["path"] for option in reply["options"]] == ["other"]
