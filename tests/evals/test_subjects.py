"""Each kind of subject."""

import psutil
import pytest

from tests.evals.suites import PATH_FILES, case, evaluate, statuses, suite
from tests.repos import eventually


def test_a_model_gets_a_cases_files_in_its_prompt(repo, server):
    repo.commit({"data/in.txt": "Given text"} | suite(case("a", files=["data/in.txt"])))
    evaluate(repo)
    assert server.asked[0].prompt == "say a\n\n<file name='data/in.txt'>\nGiven text\n</file>"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["sh", "-c", "echo a; echo Broken >&2; exit 2"], "the subject exited with 2: a\nBroken"),
        (["yes"], "printed more than 8 MiB"),
        (["no such program"], "cannot run `no such program`"),
    ],
)
def test_a_subject_that_goes_wrong_is_an_error(repo, command, words):
    repo.commit(suite(case("a"), subject={"command": command}))
    assert words in evaluate(repo, code=1)["runs"][0]["error"]


def test_a_command_gets_its_inputs_in_a_fresh_folder(repo):
    script = 'cat - "$SYNCD_INSTRUCTIONS" "${SYNCD_INSTRUCTIONS%/*}/more.md" "$SYNCD_ROOT/top"'
    script += "; find . -type f; :>left"
    files = {"agent.sh": script, "top": "|top|", "data/in.txt": "x", "k/more.md": "|more"}
    skill = {"k/SKILL.md": "---\ndescription: K\n---\n|skill", "directives/d.yaml": {"skill": "k"}}
    wanted = case("a", {"equals": "say a|skill|more|top|./data/in.txt"}, files=["data/in.txt"])
    repo.commit(files | skill | suite(wanted, subject={"command": ["sh", "agent.sh"]}, repeats=2))
    assert evaluate(repo)["runs"][0]["pass_rate"] == 1


def has_ended(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"


def test_a_timed_out_command_leaves_no_child_behind(repo, tmp_path):
    pids = tmp_path / "pids"
    script = f"sleep 600 & echo $! >> {pids}; (setsid sleep 600 & echo $! >> {pids})"
    script += "; trap '' TERM; sleep 600"
    repo.commit(suite(case("a"), subject={"command": ["sh", "-c", script], "timeout": 1}))
    assert "ran for more than 1 s" in evaluate(repo, code=1)["runs"][0]["error"]
    assert eventually(lambda: all(has_ended(int(pid)) for pid in pids.read_text().split()))


def test_a_folder_that_cannot_be_restored_for_a_twin_case_is_an_error_until_the_next_run(repo):
    twins = [case(name, {"file_exists": name}, prompt="same") for name in "ab"]
    repo.commit(suite(*twins, subject={"command": ["sh", "-c", ":>a; ln -s a b"]}))
    assert statuses(evaluate(repo, code=1)) == {"a": "passed", "b": "error"}
    assert statuses(evaluate(repo)) == {"a": "passed", "b": "passed"}


def commit_path_suite(repo, walked):
    repo.commit(PATH_FILES | suite(walked, subject={"path": "p"}, directives=[]))


@pytest.mark.parametrize(
    ("script", "visits", "ends"),
    [
        ({}, ["make", "ship"], "waiting"),
        ({"approvals": {"approved": True}}, ["make", "ship"], "completed"),
        ({"state": {}}, [], "idle"),
        (
            {"reports": {"make": [{"state": {"more": True}}, {"outcome": "failure"}]}},
            ["make"] * 3 + ["ship"],
            "waiting",
        ),
        ({"reports": {"make": [{"outcome": "failure"}] * 2}}, ["make"] * 2, "escalated"),
        ({"reports": {"make": [{"outcome": "skip"}]}}, ["make"], "active"),
        ({"reports": {"make": [{"state": {"more": 1}}]}}, ["make"], "active"),
    ],
)
def test_a_path_is_walked_as_a_real_walk_would_be(repo, script, visits, ends):
    assertions = [{"ends": ends}, {"not": {"visits": [*visits, "make"]}}]
    if visits:
        assertions.append({"visits": visits})
    walked = {"id": "a", "state": {"ready": True}, "assertions": assertions}
    commit_path_suite(repo, walked | script)
    assert statuses(evaluate(repo)) == {"a": "passed"}


@pytest.fixture
def measured_path(repo):
    state = {"ready": True, "approved": True}
    commit_path_suite(repo, {"id": "a", "state": state, "assertions": [{"state": "shipped"}]})
    evaluate(repo)
    return repo


def test_rewording_a_step_leaves_a_paths_results_current(measured_path):
    reworded = "description: Reworded\nproduces_state: {shipped: true}\n"
    measured_path.write({"directives/ship.yaml": reworded})
    assert evaluate(measured_path)["stale"] == []


def test_changing_what_a_step_produces_has_the_path_walked_again(measured_path):
    measured_path.write({"directives/ship.yaml": "description: Ship\n"})
    assert evaluate(measured_path, code=1)["comparison"]["verdict"] == "worse"


def test_a_command_runs_again_when_a_value_that_it_is_given_changes(repo):
    def commit_suite(colour):
        wanted = case("a", {"contains": "red"}, state={"colour": colour})
        repo.commit(suite(wanted, subject={"command": ["echo", "${colour}"]}))

    commit_suite("red")
    evaluate(repo)
    commit_suite("blue")
    assert evaluate(repo)["runs"][0]["pass_rate"] == 0
