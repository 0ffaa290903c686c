"""A model's stored transcript that lacks what a new assertion needs."""

from syncd.core.formats.atif import Trajectory
from tests.evals.suites import case, evaluate, statuses, suite


def test_max_cost_is_graded_once_the_model_has_a_price(repo, server):
    repo.write(suite(case("a", {"max_cost": 1})))
    assert statuses(evaluate(repo, code=1)) == {"a": "error"}
    repo.write({".syncd.yaml": server.config(price={"input": 1, "output": 1})})
    repo.syncd("trust", "--yes")
    assert statuses(evaluate(repo)) == {"a": "passed"}


def test_an_output_that_was_recorded_with_no_trajectory_is_made_again(repo, monkeypatch):
    repo.write(suite(case("a")))
    with monkeypatch.context() as patch:
        patch.setattr(Trajectory, "to_json", lambda _: None)
        evaluate(repo)
    repo.write(suite(case("a", {"max_steps": 1})))
    result = evaluate(repo)
    assert (statuses(result), result["calls"]) == ({"a": "passed"}, 1)
