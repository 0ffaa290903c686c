"""Nobody pays twice for the same call, and nothing stale passes for current.

`server.take()` gives the calls to the subject and to the judge since it was last asked.
"""

import json
import signal

import pytest

from tests.evals.suites import case, directive, evaluate, python, stale, statuses, suite, verdicts
from tests.models import as_usual, verdict
from tests.repos import eventually

A = case("a", {"contains": "a"}, "It has brief.")
B = case("b")
DEPENDENCIES = ("tools/lib.py", "data/in.txt", "skills/k/references/more.md", "skills/k/SKILL.md")


@pytest.fixture
def measured(repo, server):
    repo.commit(suite(A, B))
    evaluate(repo)
    assert server.take() == (2, 1)
    return repo


def test_the_same_content_is_the_same_iteration_however_it_is_written(measured, server):
    records = measured.git("rev-parse", "refs/syncd/records")
    measured.write(suite(B, A, description="Reordered", run_on=["push"]))
    measured.write({".syncd.yaml": server.config(timeout=9)})
    result = evaluate(measured)
    assert result["iteration"]["number"] == 1
    assert result["carried_over"] == 2
    assert server.take() == (0, 0)
    assert measured.git("rev-parse", "refs/syncd/records") == records


def test_a_dry_run_only_says_why_a_case_would_run(measured, server):
    measured.write(suite(A, B | {"prompt": "b again"}, case("c")))
    assert stale(measured) == {"b": ("run", "its prompt changed"), "c": ("run", "it is new")}
    assert server.take() == (0, 0)


def test_only_a_changed_case_runs(measured, server):
    measured.write(suite(A, B | {"prompt": "b again"}, case("c")))
    assert evaluate(measured)["iteration"]["cases_passed"] == 3
    assert server.take() == (2, 0)
    query = "select carried_over from attempts where iteration_id = 2 order by eval_id"
    assert measured.column(query) == [1, 0, 0]


def test_only_an_edited_assertion_is_graded_again(measured, server):
    measured.write(suite(case("a", {"contains": "z"}, "It has brief.", "It has say"), B))
    assert stale(measured) == {"a": ("grade", "its assertions changed")}
    assert verdicts(evaluate(measured)) == [False, True, True]
    assert server.take() == (0, 1)


def test_a_case_that_asks_what_was_asked_before_costs_nothing(measured, server):
    renamed = A | {"id": "renamed"}
    twin = B | {"id": "twin", "assertions": [{"contains": "z"}]}
    measured.write(suite(renamed, B, twin))
    assert statuses(evaluate(measured)) == {"renamed": "passed", "b": "passed", "twin": "failed"}
    assert server.take() == (0, 0)


def test_another_judge_grades_the_same_outputs(measured, server):
    config = server.config()
    config["models"]["judge"]["temperature"] = 0
    measured.write({".syncd.yaml": config})
    assert stale(measured) == {"a": ("grade", "how it is graded changed")}


@pytest.fixture
def first_iteration(repo):
    """Of a suite with a baseline and two repeats."""
    repo.commit(suite(case("a", {"contains": "brief"}), baseline=True, repeats=2))
    return evaluate(repo)["iteration"]


def test_a_baseline_runs_without_the_instructions(first_iteration, server):
    assert server.take() == (4, 0)
    assert first_iteration["pass_rate"] == 1
    assert first_iteration["baseline_pass_rate"] == 0


def test_changed_instructions_run_everything_but_the_baseline(repo, first_iteration, server):
    server.take()
    repo.write(directive("Be briefer."))
    assert stale(repo) == {"a": ("run", "directive:d changed")}
    assert evaluate(repo)["iteration"]["number"] == 2
    assert server.take() == (2, 0)


def test_a_revert_runs_nothing(repo, first_iteration, server):
    repo.write(directive("Be briefer."))
    evaluate(repo)
    server.take()
    repo.git("checkout", ".")
    assert evaluate(repo)["iteration"]["id"] == first_iteration["id"]
    assert server.take() == (0, 0)


@pytest.mark.parametrize("file", DEPENDENCIES)
def test_only_a_file_that_a_result_depends_on_makes_it_stale(repo, file):
    text = "---\ndescription: K\n---\nWords\n"
    repo.write(dict.fromkeys(DEPENDENCIES, text) | {"directives/d.yaml": {"skill": "skills/k"}})
    repo.commit(suite(case("a", files=["data"]), inputs=["tools"]))
    evaluate(repo)
    unrelated = {
        "skills/k/evals/evals.json": "[]",
        "skills/k/workspace/iteration-1/a.json": "{}",
        "other.txt": "Unrelated",
    }
    repo.write(unrelated)
    assert stale(repo) == {}

    repo.write({file: text + "More\n"})
    action, _ = stale(repo)["a"]
    assert action == "run"


def test_line_endings_that_git_converts_change_nothing(repo):
    repo.commit({"data/in.txt": "one\ntwo\n"} | suite(case("a", files=["data/in.txt"])))
    evaluate(repo)
    repo.git("config", "core.autocrlf", "true")
    repo.write({"data/in.txt": b"one\r\ntwo\r\n"})
    assert stale(repo) == {}


def answer_as_a_changed_model(asked):
    return verdict(False) if asked.is_for_the_judge else "The model has changed."


def test_force_makes_one_new_iteration(measured, server):
    server.answer = answer_as_a_changed_model
    assert evaluate(measured, "--force")["iteration"]["number"] == 2
    assert server.take() == (2, 1)
    assert evaluate(measured)["iteration"]["number"] == 2


def test_forced_outputs_are_the_ones_carried_over(measured, server):
    server.answer = answer_as_a_changed_model
    evaluate(measured, "--force")
    measured.write(suite(A, B, case("e")))
    assert statuses(evaluate(measured)) == {"a": "failed", "b": "failed", "e": "passed"}
    assert measured.column("select cases_passed from iterations order by iteration_id") == [2, 0, 1]


def test_the_version_is_dirty_until_that_content_is_committed(repo):
    repo.write(suite(B))
    assert evaluate(repo)["iteration"]["skill_version"] == repo.git("rev-parse", "HEAD") + "-dirty"

    commit = repo.commit()
    repo.write({"unrelated.txt": "Not committed"})
    iteration = evaluate(repo, "--note", "First try")["iteration"]
    assert iteration["number"] == 1
    assert iteration["skill_version"] == commit
    assert iteration["notes"] == "First try"


@pytest.fixture
def other_clone(measured, remote):
    measured.syncd("sync")
    return remote.clone("other")


def test_another_clone_has_the_results_but_no_transcripts(other_clone, remote):
    assert stale(other_clone) == {}
    assert "syncd-transcripts" not in remote.git("branch")


def test_another_clone_runs_a_case_only_for_want_of_its_transcript(measured, other_clone, server):
    other_clone.write(suite(case("a", "It has brief."), case("b", {"contains": "say"})))
    assert stale(other_clone) == {
        "a": ("grade", "its assertions changed"),
        "b": ("run", "its assertions changed, and this clone has no transcript to grade"),
    }

    measured.commit({".syncd.yaml": server.config() | {"records": {"push": "all"}}})
    measured.syncd("sync")
    other_clone.git("fetch", "-q")
    action, _ = stale(other_clone)["b"]
    assert action == "grade"


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_shards_from_several_clones_form_one_iteration(repo, remote, server, force):
    repo.commit(suite(*(case(f"c{number}") for number in range(7))))
    repo.git("push", "-q")
    first, second, third = (remote.clone(f"shard{number}") for number in (1, 2, 3))
    for clone, shard in ((first, "1/3"), (second, "2/3")):
        assert "Incomplete: of its cases," in clone.run("eval", "--shard", shard, *force).out
        clone.syncd("sync")
    third.syncd("sync")  # Only this shard sees the others before it runs.
    third.run("eval", "--shard", "3/3", *force)
    third.syncd("sync")

    repo.syncd("sync")
    iterations = repo.syncd("sql", "select cases_passed, complete from iterations")
    assert iterations == [{"cases_passed": 7, "complete": 1}]
    assert server.take() == (7, 0)
    assert stale(repo) == {}


def count_transcripts(repo):
    return len(repo.try_git("ls-tree", "-r", "refs/syncd/transcripts").out.splitlines())


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_cut_short_is_resumed_where_it_stopped(repo, server, signal_number):
    repo.commit(suite(case("a"), case("b"), case("c", "It has say"), case("d")))
    server.answer = lambda asked: server.hang() if asked.is_for_the_judge else as_usual(asked)
    child = repo.spawn("eval", "--concurrency", "1")
    eventually(lambda: any(asked.is_for_the_judge for asked in server.asked))
    eventually(lambda: count_transcripts(repo) == 3)
    eventually(lambda: repo.column("select count(*) from runs") == [2])

    child.send_signal(signal_number)
    _, stderr = child.communicate(timeout=60)
    assert ("Interrupted" in stderr) == (signal_number != signal.SIGKILL)
    assert stale(repo) == {
        "c": ("grade", "its output was not graded"),
        "d": ("run", "it has not run in this iteration"),
    }

    server.answer = as_usual
    server.asked = []
    assert evaluate(repo)["iteration"]["cases_passed"] == 4
    assert server.take() == (1, 1)


def test_two_runs_at_once_make_each_call_once(repo, server):
    repo.commit(suite(*(case(f"c{number}") for number in range(5))))
    children = [repo.spawn("eval", "--json") for _ in range(2)]
    assert [json.loads(child.communicate()[0])["ok"] for child in children] == [True, True]
    assert server.take() == (5, 0)


def test_a_check_of_files_is_graded_again_on_what_the_subject_left(repo, tmp_path):
    calls = tmp_path / "calls"
    code = f"open({str(calls)!r}, 'a').write('x'); open('out.bin', 'wb').write(bytes([0, 255]))"
    code += "; import os; os.remove('in.txt')"

    def build_suite(*assertions):
        return suite(case("a", *assertions, files=["in.txt"]), subject={"command": python(code)})

    repo.commit({"in.txt": "Given"} | build_suite({"file_exists": "*.bin"}))
    evaluate(repo)
    check = python("import sys; sys.exit(open('out.bin', 'rb').read() != bytes([0, 255]))")
    repo.write(build_suite({"command": check}, {"file_exists": "in.txt"}))
    assert verdicts(evaluate(repo)) == [True, False]
    assert calls.read_text() == "x"


def test_a_revision_is_evaluated_with_its_own_files(repo):
    agent = suite(case("a", {"equals": "old"}), subject={"command": ["sh", "tools/agent.sh"]})
    repo.commit(agent | {"tools/agent.sh": 'cat "$SYNCD_ROOT/word"', "word": "old"})
    repo.commit({"word": "new"})
    repo.write({"tools/agent.sh": "echo edited"})
    assert statuses(evaluate(repo, "--rev", "HEAD~")) == {"a": "passed"}
    assert repo.git("status", "--porcelain") == "M tools/agent.sh"


def test_an_input_that_changes_during_the_run_gives_no_verdict(repo):
    repo.write({"agent.sh": 'echo "# more" >> "$0"; echo a\n'})
    repo.commit(suite(case("a"), subject={"command": ["sh", "agent.sh"]}))
    result = evaluate(repo, code=1)
    assert statuses(result) == {"a": "error"}
    assert result["error"]["message"] == "agent.sh changed during the run"


def test_status_lists_stale_suites(measured):
    assert measured.syncd("status")["stale"] == []
    measured.commit(suite(A, case("c")))
    expected = {"suite": "s", "stale": 1, "cases": 2, "why": "it has changed"}
    assert measured.syncd("status")["stale"] == [expected]


def test_a_cases_file_that_changes_during_its_run_gives_no_verdict(repo):
    command = ["sh", "-c", 'echo more >> "$SYNCD_ROOT/data.txt"; echo a']
    cases = suite(case("a", files=["data.txt"]), subject={"command": command})
    repo.commit(cases | {"data.txt": "one\n"})
    assert evaluate(repo, code=1)["runs"][0]["error"].startswith("data.txt changed during the run")
