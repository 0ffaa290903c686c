import pytest

from tests.walks.building import define, place, records_tip


@pytest.fixture
def branching(repo):
    """The reply to starting a path whose first step reports `n`, and branches on it."""
    branches = [
        {"when": "n > 5", "next": "end"},
        {"when": "n > 1", "next": "c"},
        {"when": "n > 0", "next": "b"},
    ]
    contract = {
        "invalidates_state": ["old", "made"],
        "produces_state": {"made": 1, "n": 0},
        "reports_state": {"n": "count", "risk": {"type": ["low", "high"], "default": "low"}},
    }
    define(repo, {"steps": [{"directive": "a", "branches": branches}, "b", "c"]}, a=contract)
    return repo.syncd("start", "--set", "old=1")


def test_a_step_says_what_to_report(branching):
    assert branching["report"] == {
        "n": {"type": "count"},
        "risk": {"type": ["low", "high"], "default": "low"},
    }


def test_success_invalidates_then_produces_then_reports(repo, branching):
    assert repo.syncd("done", "a", "--set", "n=2")["state"] == {"made": 1, "n": 2, "risk": "low"}


def test_success_takes_the_first_branch_that_holds(repo, branching):
    reply = repo.syncd("done", "a", "--set", "n=2")
    assert reply["step"] == "c"
    assert reply["why"] == "a succeeded, and n > 1"


def test_a_note_reaches_the_next_step(repo, branching):
    reply = repo.syncd("done", "a", "--set", "n=2", "--note", "Mind the gap")
    assert reply["previous"] == {
        "step": "a",
        "outcome": "success",
        "note": "Mind the gap",
        "evaluation": None,
    }


def test_next_repeats_the_reply_of_done(repo, branching):
    reply = repo.syncd("done", "a", "--set", "n=2", "--note", "Mind the gap")
    assert repo.syncd("next") == reply


@pytest.mark.parametrize(
    ("step", "outcome", "next_step", "state"),
    [
        ({}, "failure", "a", {"key": True}),
        ({"next_on_failure": "c"}, "failure", "c", {}),
        ({"required": False}, "failure", "b", {}),
        ({"required": False, "next_on_success": "c"}, "failure", "c", {}),
        (
            {"required": False, "branches": [{"when": "key", "next": "c"}]},
            "skip",
            "b",
            {"key": True},
        ),
        ({"required": False, "next_on_success": "c"}, "skip", "c", {"key": True}),
    ],
)
def test_where_a_failure_or_a_skip_leads(repo, step, outcome, next_step, state):
    contract = {
        "invalidates_state": ["key"],
        "produces_state": {"made": True},
        "reports_state": {"n": "count"},
    }
    define(repo, {"steps": [{"directive": "a", **step}, "b", "c"]}, a=contract)
    repo.syncd("start", "--set", "key=true")
    reply = repo.syncd("done", "a", "--outcome", outcome)
    assert reply["step"] == next_step
    assert reply["state"] == state


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["b"], "out-of-order", "the walk is at a"),
        (["a"], "bad-report", "`n` is missing"),
        (["a", "--set", "n=-1"], "bad-report", "must be a count"),
        (["a", "--set", "n=1.5"], "bad-report", "must be a count"),
        (["a", "--set", "n=true"], "bad-report", "must be a count"),
        (["a", "--set", "n='1'"], "bad-report", "not '1'"),
        (["a", "--set", "n=1", "--set", "other=1"], "bad-report", "`other` is not a key"),
        (["a", "--set", "n=1", "--outcome", "failure"], "bad-report", "only a success"),
        (["a", "--outcome", "skip"], "step-required", "cannot be skipped"),
        (["a", "--set", "n=1", "--visit", "nonsense"], "unknown-visit", "not a visit"),
        (["a", "--set", "n=1", "--note", "x" * 70_000], "too-large", "64 KiB"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_call_is_refused_without_a_trace(repo, arguments, code, words):
    define(repo, {"steps": ["a", "b"]}, a={"reports_state": {"n": "count"}})
    position = repo.syncd("start")
    tip = records_tip(repo)

    error = repo.refused("done", *arguments)

    assert error["code"] == code
    assert words in error["message"]
    assert error["hint"]
    assert repo.syncd("next") == position
    assert records_tip(repo) == tip


def test_a_reported_value_keeps_its_spelling_where_text_is_wanted(repo):
    reports = {"version": "string", "code": ["007", "x"]}
    define(repo, {"steps": ["a", "b"]}, a={"reports_state": reports})
    repo.syncd("start")
    reply = repo.syncd("done", "a", "--set", "version=1.10", "--set", "code=007")
    assert reply["state"] == {"version": "1.10", "code": "007"}


@pytest.fixture
def finish_visit(repo):
    """The command that finishes the first visit of a step that loops, but for the value to set."""
    path = {"steps": [{"directive": "a", "next_on_success": "a"}]}
    define(repo, path, a={"reports_state": {"v": "string"}})
    return "done", "a", "--visit", repo.syncd("start")["visit"], "--set"


def test_a_repeated_call_with_its_visit_is_harmless(repo, finish_visit):
    first = repo.syncd(*finish_visit, "v=1.10")
    tip = records_tip(repo)
    assert repo.syncd(*finish_visit, "v=1.10") == first | {"repeated": True}
    assert records_tip(repo) == tip


def test_a_finished_visit_refuses_another_report(repo, finish_visit):
    repo.syncd(*finish_visit, "v=1.10")
    tip = records_tip(repo)
    assert repo.refused(*finish_visit, "v=2")["code"] == "already-done"
    assert records_tip(repo) == tip


def test_a_retry_is_a_new_visit(repo, finish_visit):
    visit = repo.syncd(*finish_visit, "v=1.10")["visit"]
    retry = repo.syncd("done", "a", "--outcome", "failure", "--visit", visit)
    assert retry["visit"] not in (visit, None)


@pytest.fixture(params=["completed", "stopped"])
def ended(repo, request):
    """How a walk ended, and the reply that said so."""
    define(repo, {"steps": ["a"]})
    repo.syncd("start", "--set", "project.name=x", "--set", "tests.green=true")
    command = ["done", "a"] if request.param == "completed" else ["stop"]
    return request.param, repo.syncd(*command)


def test_a_walk_that_has_ended_is_at_no_step(repo, ended):
    status, reply = ended
    assert place(reply) == (status, None)
    assert repo.refused("done", "a")["code"] == "no-walk"


def test_only_project_keys_outlast_a_walk(repo, ended):
    assert repo.syncd("state")["state"] == {"project.name": "x"}
    assert repo.column("select json_extract(final_state, '$.\"tests.green\"') from walks") == [1]
