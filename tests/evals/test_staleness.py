"""Nobody pays twice for the same call, and nothing stale passes for current."""

import json
import signal

import pytest

from tests.evals.suites import case, directive, evaluate, python, stale, statuses, suite, verdicts
from tests.models import as_usual, verdict
from tests.repos import eventually

A, B = case("a", {"contains": "a"}, "It has brief."), case("b")


@pytest.fixture
def measured(repo, server):
    repo.commit(suite(A, B))
    evaluate(repo)
    assert server.take() == (2, 1)
    return repo


def test_the_same_content_is_the_same_iteration_however_it_is_written(measured, server):
    records = measured.git("rev-parse", "refs/syncd/records")
    measured.write(
        suite(B, A, description="Reordered", run_on=["push"])
        | {".syncd.yaml": server.config(timeout=9)}
    )
    result = evaluate(measured)
    assert (result["iteration"]["number"], result["carried_over"], server.take()) == (1, 2, (0, 0))
    assert measured.git("rev-parse", "refs/syncd/records") == records


def test_only_a_changed_case_runs(measured, server):
    measured.write(suite(A, B | {"prompt": "b again"}, case("c")))
    assert stale(measured) == {"b": ("run", "its prompt changed"), "c": ("run", "it is new")}
    assert server.take() == (0, 0)
    result = evaluate(measured)
    assert (server.take(), result["iteration"]["cases_passed"]) == ((2, 0), 3)
    assert measured.column(
        "select carried_over from attempts where iteration_id = 2 order by eval_id"
    ) == [1, 0, 0]


def test_an_edited_assertion_is_only_graded_again_and_the_others_are_not(measured, server):
    measured.write(suite(case("a", {"contains": "z"}, "It has brief.", "It has say"), B))
    assert stale(measured) == {"a": ("grade", "its assertions changed")}
    assert (verdicts(evaluate(measured)), server.take()) == ([False, True, True], (0, 1))


def test_a_renamed_case_and_one_that_asks_the_same_cost_nothing(measured, server):
    measured.write(
        suite(A | {"id": "renamed"}, B, B | {"id": "twin", "assertions": [{"contains": "z"}]})
    )
    assert statuses(evaluate(measured)) == {"renamed": "passed", "b": "passed", "twin": "failed"}
    assert server.take() == (0, 0)


def test_another_judge_grades_the_same_outputs(measured, server):
    config = server.config()
    config["models"]["judge"]["temperature"] = 0
    measured.write({".syncd.yaml": config})
    assert stale(measured) == {"a": ("grade", "how it is graded changed")}


def test_changed_instructions_run_everything_but_the_baseline_and_a_revert_runs_nothing(
    repo, server
):
    repo.commit(suite(case("a", {"contains": "brief"}), baseline=True, repeats=2))
    first = evaluate(repo)["iteration"]
    assert (server.take(), first["pass_rate"], first["baseline_pass_rate"]) == ((4, 0), 1, 0)
    repo.write(directive("Be briefer."))
    assert stale(repo) == {"a": ("run", "directive:d changed")}
    assert (evaluate(repo)["iteration"]["number"], server.take()) == (2, (2, 0))
    repo.git("checkout", ".")
    assert (evaluate(repo)["iteration"]["id"], server.take()) == (first["id"], (0, 0))


@pytest.mark.parametrize(
    "file", ["tools/lib.py", "data/in.txt", "skills/k/references/more.md", "skills/k/SKILL.md"]
)
def test_every_file_that_a_result_depends_on_makes_it_stale(repo, file):
    text = "---\ndescription: K\n---\nWords\n"
    files = dict.fromkeys(
        ("tools/lib.py", "data/in.txt", "skills/k/references/more.md", "skills/k/SKILL.md"), text
    )
    repo.commit(
        files
        | {"directives/d.yaml": {"skill": "skills/k"}}
        | suite(case("a", files=["data"]), inputs=["tools"])
    )
    evaluate(repo)
    repo.write(
        {
            "skills/k/evals/evals.json": "[]",
            "skills/k/workspace/iteration-1/a.json": "{}",
            "other.txt": "Unrelated",
        }
    )
    assert stale(repo) == {}
    repo.write({file: text + "More\n"})
    assert stale(repo)["a"][0] == "run"


def test_line_endings_that_git_converts_change_nothing(repo):
    repo.commit({"data/in.txt": "one\ntwo\n"} | suite(case("a", files=["data/in.txt"])))
    evaluate(repo)
    repo.git("config", "core.autocrlf", "true")
    repo.write({"data/in.txt": b"one\r\ntwo\r\n"})
    assert stale(repo) == {}


def test_force_makes_a_new_iteration_whose_outputs_are_then_carried_over(measured, server):
    server.answer = lambda asked: (
        verdict(False) if asked.is_for_the_judge else "The model has changed."
    )
    forced = evaluate(measured, "--force")
    assert (forced["iteration"]["number"], server.take()) == (2, (2, 1))
    assert evaluate(measured)["iteration"]["number"] == 2
    measured.write(suite(A, B, case("e")))
    assert statuses(evaluate(measured)) == {"a": "failed", "b": "failed", "e": "passed"}
    assert measured.column("select cases_passed from iterations order by iteration_id") == [2, 0, 1]


def test_the_version_is_dirty_until_that_content_is_committed(repo):
    repo.write(suite(B))
    assert evaluate(repo)["iteration"]["skill_version"] == repo.git("rev-parse", "HEAD") + "-dirty"
    commit = repo.commit()
    repo.write({"unrelated.txt": "Not committed"})
    iteration = evaluate(repo, "--note", "First try")["iteration"]
    assert (iteration["number"], iteration["skill_version"], iteration["notes"]) == (
        1,
        commit,
        "First try",
    )


def test_another_clone_has_the_results_and_regenerates_only_for_want_of_a_transcript(
    measured, remote, server
):
    measured.syncd("sync")
    other = remote.clone("other")
    assert stale(other) == {}
    other.write(suite(case("a", "It has brief."), case("b", {"contains": "say"})))
    assert stale(other) == {
        "a": ("grade", "its assertions changed"),
        "b": ("run", "its assertions changed, and this clone has no transcript to grade"),
    }
    assert "syncd-transcripts" not in remote.git("branch")
    measured.commit({".syncd.yaml": server.config() | {"records": {"push": "all"}}})
    measured.syncd("sync")
    other.git("fetch", "-q")
    assert stale(other)["b"][0] == "grade"


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_shards_from_several_clones_form_one_iteration(repo, remote, server, force):
    repo.commit(suite(*(case(f"c{number}") for number in range(7))))
    repo.git("push", "-q")
    clones = [remote.clone(f"shard{number}") for number in (1, 2, 3)]
    for number, clone in enumerate(clones, 1):
        if number == 3:
            clone.syncd("sync")
        assert (
            "Incomplete: of its cases," in clone.run("eval", "--shard", f"{number}/3", *force).out
            or number == 3
        )
        clone.syncd("sync")
    repo.syncd("sync")
    assert repo.syncd("sql", "select cases_passed, complete from iterations") == [
        {"cases_passed": 7, "complete": 1}
    ]
    assert (server.take(), stale(repo)) == ((7, 0), {})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_cut_short_keeps_what_finished_and_the_next_resumes(repo, server, number):
    repo.commit(suite(case("a"), case("b"), case("c", "It has say"), case("d")))
    server.answer = lambda asked: server.hang() if asked.is_for_the_judge else as_usual(asked)
    child = repo.spawn("eval", "--concurrency", "1")
    eventually(lambda: any(one.is_for_the_judge for one in server.asked))
    eventually(
        lambda: len(repo.try_git("ls-tree", "-r", "refs/syncd/transcripts").out.splitlines()) == 3
    )
    eventually(lambda: repo.column("select count(*) from runs") == [2])
    child.send_signal(number)
    assert ("Interrupted" in child.communicate(timeout=60)[1]) == (number != signal.SIGKILL)
    assert stale(repo) == {
        "c": ("grade", "its output was not graded"),
        "d": ("run", "it has not run in this iteration"),
    }
    server.answer, server.asked = as_usual, []
    assert (evaluate(repo)["iteration"]["cases_passed"], server.take()) == (4, (1, 1))


def test_two_runs_at_once_make_each_call_once(repo, server):
    repo.commit(suite(*(case(f"c{number}") for number in range(5))))
    children = [repo.spawn("eval", "--json") for _ in range(2)]
    assert [json.loads(child.communicate()[0])["ok"] for child in children] == [True, True]
    assert server.take() == (5, 0)


def test_a_check_of_files_is_graded_again_on_what_the_subject_left(repo, tmp_path):
    count = tmp_path / "count"
    code = f"open({str(count)!r}, 'a').write('x'); open('out.bin', 'wb').write(bytes([0, 255]))"
    code += "; import os; os.remove('in.txt')"
    subject = {"subject": {"command": python(code)}}
    repo.commit(
        {"in.txt": "Given"}
        | suite(case("a", {"file_exists": "*.bin"}, files=["in.txt"]), **subject)
    )
    evaluate(repo)
    check = python("import sys; sys.exit(open('out.bin', 'rb').read() != bytes([0, 255]))")
    repo.write(
        suite(case("a", {"command": check}, {"file_exists": "in.txt"}, files=["in.txt"]), **subject)
    )
    assert (verdicts(evaluate(repo)), count.read_text()) == ([True, False], "x")


def test_a_revision_is_evaluated_with_its_own_files(repo):
    agent = suite(case("a", {"equals": "old"}), subject={"command": ["sh", "tools/agent.sh"]})
    repo.commit(agent | {"tools/agent.sh": 'cat "$SYNCD_ROOT/word"', "word": "old"})
    repo.commit({"word": "new"})
    repo.write({"tools/agent.sh": "echo edited"})
    assert statuses(evaluate(repo, "--rev", "HEAD~")) == {"a": "passed"}
    assert repo.git("status", "--porcelain") == "M tools/agent.sh"


def test_an_input_that_changes_during_the_run_gives_no_verdict(repo):
    repo.commit(
        {"agent.sh": 'echo "# more" >> "$0"; echo a\n'}
        | suite(case("a"), subject={"command": ["sh", "agent.sh"]})
    )
    result = evaluate(repo, code=1)
    assert (statuses(result), result["error"]["message"]) == (
        {"a": "error"},
        "agent.sh changed during the run",
    )


def test_status_lists_stale_suites(measured):
    assert measured.syncd("status")["stale"] == []
    measured.commit(suite(A, case("c")))
    assert measured.syncd("status")["stale"] == [
        {"suite": "s", "stale": 1, "cases": 2, "why": "it has changed"}
    ]
