"""`${key}` in the checks of a step."""

import json

import pytest

from tests.chains.building import criterion, evaluation
from tests.gates.test_steps import gated_path

WORK = {"a[1].json": {"name": "a[1].json", "text": "${name}"}}


def hand_in(repo, value, *checks, code=0):
    """Report the value as `file`, at a step that has these checks."""
    criteria = [criterion(f"c{number}", check) for number, check in enumerate(checks)]
    repo.commit(gated_path(*criteria, deliverables=["*.json"]))
    repo.syncd("start")
    repo.write(WORK)
    return repo.syncd("done", "d", "--set", f"file={json.dumps(value)}", code=code)


def list_verdicts(reply):
    return [result["passed"] for result in evaluation(reply)["criteria_results"]]


def test_every_kind_of_check_gets_the_value(repo):
    schema = {"properties": {"name": {"const": "${file}", "pattern": "^${file}$"}}}
    checks = [
        {"file_exists": "${file}"},
        {"contains": "${file}"},
        {"icontains": "${file}"},
        {"equals": '{"name": "${file}", "text": "$${name}"}'},
        {"regex": 'name": "${file}"'},
        {"json_schema": schema},
        {"not": {"not": {"contains": "${file}"}}},
    ]
    assert list_verdicts(hand_in(repo, "a[1].json", *checks)) == [True] * len(checks)


def test_a_negated_check_fails_on_the_value(repo):
    assert list_verdicts(hand_in(repo, "name", {"not": {"contains": "${file}"}}, code=1)) == [False]


def test_a_value_is_never_a_pattern(repo):
    reply = hand_in(repo, ".*", {"regex": "${file}"}, {"file_exists": "${file}"}, code=1)
    assert list_verdicts(reply) == [False, False]


@pytest.mark.parametrize("value", ["", ".", "../absent", "/", ".git/HEAD"])
def test_a_file_outside_the_work_is_no_verdict(repo, value):
    reply = hand_in(repo, value, {"not": {"file_exists": "${file}"}}, code=3)
    assert reply["error"]["code"] == "gate-error"


def test_an_empty_value_is_not_found_in_everything(repo):
    assert hand_in(repo, "", {"contains": "${file}"}, code=3)["error"]["code"] == "gate-error"


def test_a_name_that_is_no_key_stays_as_it_is_written(repo):
    assert list_verdicts(hand_in(repo, "x", {"contains": "${name}"})) == [True]


def test_a_key_that_is_not_set_yet_is_no_verdict(repo):
    later = {"description": "E", "reports_state": {"secret": "string"}}
    check = criterion("c", {"not": {"contains": "${secret}"}})
    repo.commit(gated_path(check) | {"directives/e.yaml": later})
    repo.syncd("start")
    repo.write(WORK)
    assert repo.refused("done", "d", "--set", "file=x", code=3)["code"] == "gate-error"


def test_the_judge_gets_the_value_in_quotes(repo, server):
    repo.commit(gated_path(criterion("c", description="It explains ${file}")))
    repo.syncd("start")
    repo.write(WORK)
    repo.run("done", "d", "--set", "file=the plan")
    assert 'It explains "the plan"' in server.asked[0].body["messages"][-1]["content"]


def test_a_value_that_would_run_is_no_verdict(repo):
    command = ["bash", "--norc", "-eo", "pipefail", "-c", "echo ${file}"]
    reply = hand_in(repo, "x; touch ran", {"command": command}, code=3)
    assert reply["error"]["code"] == "gate-error"
    assert not (repo.path / "ran").exists()
