"""Gates on the steps of a walk."""

import pytest

from tests.chains.building import MANUAL, criterion, evaluation


def gated_path(*criteria, **more):
    """Build the path `p`, whose step `d` has these criteria and is followed by `e`."""
    return {
        "directives/d.yaml": {
            "description": "D",
            "reports_state": {"file": "string"},
            "produces_state": {"made": True},
        },
        "directives/e.yaml": {"description": "E"},
        "paths/p.yaml": {
            "steps": [{"directive": "d", "acceptance_criteria": list(criteria), **more}, "e"]
        },
    }


@pytest.fixture
def fail_step(repo):
    """Report `d` done, though the file that it names is not there. Each call is the same visit."""
    is_there = criterion("there", {"command": ["test", "-f", "${file}"]})
    repo.commit(gated_path(is_there, criterion("word"), max_retries=1))
    visit = repo.syncd("start")["visit"]
    return lambda: repo.syncd("done", "d", "--set", "file=new file", "--visit", visit, code=1)


def test_a_failed_evaluation_is_the_steps_failure(repo, fail_step):
    reply = fail_step()
    assert reply["step"] == "d"
    assert reply["state"] == {}
    assert "repeated" not in reply
    assert evaluation(repo.syncd("next"))["passed"] is False


def test_repeating_a_visit_that_failed_its_gate_uses_no_retry(repo, fail_step):
    fail_step()
    reply = fail_step()
    assert reply["step"] == "d"
    assert reply["state"] == {}
    assert reply["repeated"] is True
    repo.write({"new file": "word"})
    reply = repo.syncd("done", "d", "--set", "file=new file")
    assert reply["state"] == {"file": "new file", "made": True}


def test_a_step_that_a_person_accepted_no_longer_shows_as_failed(repo):
    repo.commit(gated_path(criterion("there", {"file_exists": "absent"}), max_retries=0))
    repo.syncd("start")
    repo.syncd("done", "d", "--set", "file=x", code=1)
    output = repo.run("resolve", "d", "--accept", "--reason", "Fine").out
    assert "active at e" in output
    assert "fail there" not in output


def test_a_walk_that_is_stopped_no_longer_asks_for_rework(repo):
    repo.commit(gated_path(criterion("there", {"file_exists": "absent"})))
    repo.syncd("start")
    assert "fail there" in repo.run("done", "d", "--set", "file=x").out
    assert "fail there" not in repo.run("stop").out


@pytest.mark.parametrize(
    ("decision", "step", "file"),
    [("accept", "e", "f"), ("reject", "d", None), ("retry", "d", None)],
)
@pytest.mark.parametrize(
    ("status", "path"),
    [
        ("waiting", gated_path(MANUAL)),
        ("escalated", gated_path(criterion("absent"), max_retries=0)),
    ],
    ids=["waiting", "escalated"],
)
def test_only_resolve_moves_a_step_that_needs_a_person(repo, status, path, decision, step, file):
    repo.commit(path)
    repo.syncd("start")
    repo.run("done", "d", "--set", "file=f")
    repo.commit(gated_path())
    assert repo.syncd("state", "set", "k=1")["status"] == status
    assert repo.syncd("start", "--refresh")["status"] == status
    assert repo.refused("done", "d", "--set", "file=f")["code"] == f"walk-{status}"

    reply = repo.syncd("resolve", "d", f"--{decision}", "--reason", "Seen")
    assert reply["status"] == "active"
    assert reply["step"] == step
    assert reply["state"].get("file") == file


def manual_step(words, description="A"):
    manual = criterion("m", testable=False, description=words)
    return {"directives/a.yaml": {"description": description, "acceptance_criteria": [manual]}}


@pytest.fixture
def waiting(repo):
    """The step `a` has been handed in, and waits for a person."""
    repo.commit(manual_step("Legal agrees") | {"paths/p.yaml": "steps: [a]\n"})
    repo.syncd("start", "p")
    repo.syncd("done", "a")
    return repo


def test_a_step_goes_on_waiting_if_only_its_description_changes(waiting):
    waiting.commit(manual_step("Legal agrees", "Reworded"))
    assert waiting.syncd("start", "--refresh")["status"] == "waiting"


def test_a_waiting_step_is_handed_in_again_if_its_criteria_change(waiting):
    waiting.commit(manual_step("The board agrees"))
    assert waiting.syncd("start", "--refresh")["status"] == "active"
    refusal = waiting.refused("resolve", "a", "--accept", "--reason", "Fine")
    assert refusal["code"] == "nothing-to-resolve"
    assert waiting.syncd("done", "a")["unmet"] == ["m: The board agrees"]
