"""A pass, or a wait for a person, holds only for a gate that the work would still pass."""

import pytest

from tests.chains.building import MANUAL, chain, criterion, deliver, gated, statuses

# The work has `good` and lacks `absent`, so it scores 0.5, or 0.667 with a person's pass.
HALF = [criterion("good"), criterion("absent")]
WORK = {"a": "good"}


def pin_chain(repo, criteria, threshold, **keys):
    repo.commit(chain(gated(*criteria, **keys), pass_threshold=threshold))
    return repo.syncd("start", "c", "--refresh")


@pytest.mark.parametrize(
    ("criteria", "threshold", "expected"),
    [
        (HALF, 0.5, "passed"),
        (HALF, 0.51, "pending"),
        ([*HALF, MANUAL], 0.6, "waiting"),
        ([*HALF, MANUAL], 0.7, "pending"),
    ],
)
def test_a_raised_threshold_reopens_only_what_falls_short(repo, criteria, threshold, expected):
    pin_chain(repo, criteria, 0.4)
    deliver(repo, "c/a", WORK)
    reply = pin_chain(repo, criteria, threshold)
    assert reply["ready"] == (["a"] if expected == "pending" else [])
    assert statuses(repo) == {"a": expected}


def test_other_deliverables_reopen_a_contract(repo):
    pin_chain(repo, HALF, 0.4, deliverables=["a"])
    deliver(repo, "c/a", WORK)
    assert pin_chain(repo, HALF, 0.4, deliverables=["a", "b"])["ready"] == ["a"]
    assert statuses(repo) == {"a": "pending"}


def test_work_that_a_person_let_through_outlasts_a_raised_threshold(repo):
    pin_chain(repo, HALF, 0.6)
    deliver(repo, "c/a", WORK, code=1)
    repo.syncd("resolve", "c/a", "--accept", "--reason", "Fine")
    assert pin_chain(repo, HALF, 0.9)["status"] == "completed"
    assert statuses(repo) == {"a": "passed"}


def test_a_person_can_accept_work_whose_pass_has_lapsed(repo):
    pin_chain(repo, HALF, 0.4)
    deliver(repo, "c/a", WORK)
    repo.syncd("resolve", "c/a", "--reject", "--reason", "No")
    pin_chain(repo, HALF, 0.9)
    assert repo.syncd("resolve", "c/a", "--accept", "--reason", "Fine")["status"] == "completed"


def define_path(repo, criteria, threshold):
    steps = [{"directive": "d", "acceptance_criteria": criteria}, {"directive": "d", "id": "last"}]
    path = {"steps": steps, "pass_threshold": threshold}
    repo.commit({"directives/d.yaml": "description: D\n", "paths/p.yaml": path})


def hand_in_then_raise(repo, criteria, threshold):
    define_path(repo, criteria, 0.4)
    repo.git("checkout", "-qb", "topic")
    repo.syncd("start", "p")
    repo.commit(WORK)
    repo.syncd("done", "d")
    define_path(repo, criteria, threshold)
    return repo.syncd("start", "--refresh")


def test_a_step_that_can_no_longer_pass_stops_waiting(repo):
    reply = hand_in_then_raise(repo, [*HALF, MANUAL], 0.7)
    assert (reply["status"], reply["step"]) == ("active", "d")


def test_a_step_that_still_waits_is_decided_by_the_new_threshold(repo):
    hand_in_then_raise(repo, [*HALF, MANUAL], 0.6)
    reply = repo.syncd("resolve", "d", "--accept", "--reason", "Fine")
    assert reply["previous"]["evaluation"]["threshold"] == 0.6


@pytest.mark.parametrize(("threshold", "holds"), [(0.5, True), (0.6, False)])
def test_a_review_counts_a_step_behind_the_walk_only_if_its_pass_holds(repo, threshold, holds):
    hand_in_then_raise(repo, HALF, threshold)
    assert [gate["passed"] for gate in repo.syncd("review", "main")["gates"]] == [holds]
