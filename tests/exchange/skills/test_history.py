import pytest

from tests.exchange.skill_samples import grading, imported, rows, skill

RATES = "select eval_id, iteration_id, pass_rate, baseline_pass_rate from runs order by 2, 1"
HALF, NONE = grading(True, False), grading(False, False)


def past(repo, files, code=0, number=3):
    repo.write(
        skill("greet")
        | {f"greet-workspace/iteration-{number}/{name}": one for name, one in files.items()}
    )
    return imported(repo, "greet", code=code)


def run(configuration, **fields):
    return {"eval_id": 1, "configuration": configuration, **fields}


@pytest.mark.parametrize(
    "files",
    [
        {"eval-1/with_skill/grading.json": HALF, "eval-1/without_skill/grading.json": NONE},
        {
            "eval-plain/new_skill/grading.json": HALF,
            "eval-plain/old_skill/outputs/grading.json": NONE,
        },
        {
            "x/with_skill/grading.json": HALF,
            "x/baseline/grading.json": NONE,
            "x/eval_metadata.json": {"eval_id": 1},
        },
        {"with_skill/eval-1-grading.json": HALF, "without_skill/eval-1-grading.json": NONE},
        {"eval-1-with_skill/grading.json": HALF, "eval-1-without_skill/grading.json": NONE},
        {"benchmark.json": {"runs": [run("with_skill", **HALF), run("without_skill", **NONE)]}},
        {
            "benchmark.json": {
                "evals": [
                    {"id": 1, "with_skill": HALF, "without_skill": {"passed": 0, "failed": 2}}
                ]
            }
        },
        {
            "benchmark.json": {
                "runs": [
                    run("with_skill", result={"passed": 2, "total": 2}),
                    run("baseline", **NONE),
                ]
            },
            "eval-1/with_skill/grading.json": HALF,
        },
    ],
)
def test_every_layout_gives_the_same_run(repo, files):
    past(repo, files)
    assert rows(repo, RATES) == [("greet/1", 3, 0.5, 0.0)]


def test_repeats_figures_and_transcripts_are_recorded(repo):
    benchmark = {
        "metadata": {"timestamp": "2026-03-01T12:00:00+01:00", "executor_model": "m"},
        "notes": ["Shorter"],
    }
    files = {"run-0/grading.json": HALF, "run-1/grading.json": NONE, "run-0/transcript.md": "Hello"}
    files["run-0/timing.json"] = {"total_tokens": 7, "total_duration_seconds": 1.5}
    past(
        repo,
        {f"eval-1/with_skill/{name}": one for name, one in files.items()}
        | {"benchmark.json": benchmark},
    )
    transcript = "greet-workspace/iteration-3/eval-1/with_skill/run-0/transcript.md"
    query = "select repeat, pass_rate, token_count, duration_ms, transcript_ref from attempts order by 1"
    assert rows(repo, query) == [(1, 0.5, 7, 1500, transcript), (2, 0.0, None, None, None)]
    assert rows(repo, "select time, subject, notes from iterations") == [
        ("2026-03-01T11:00:00.000Z", "m", "Shorter")
    ]


def test_a_case_is_compared_as_it_was_then(repo):
    for number, prompt, verdicts in (
        (1, "Hey", HALF),
        (2, "Hi", HALF),
        (3, "Hi", grading(False, False, evidence="No")),
    ):
        files = {
            "eval-1/eval_metadata.json": {"prompt": prompt},
            "eval-1/with_skill/grading.json": verdicts,
        }
        assert past(repo, files, number=number)["counts"]["iterations"] == 1
    assert repo.syncd("compare", "greet", 1, 2)["redefined"] == ["1"]
    assert repo.syncd("compare", "greet", 2, 3)["regressed"] == ["1"]


def test_a_baseline_that_is_partly_there_leaves_the_iteration_complete(repo):
    cases = [{"eval_id": number, "pass_count": 1, "total": 4} for number in (1, 2)]
    past(
        repo,
        {"benchmark.json": {"with_skill": {"evals": cases}, "without_skill": {"evals": cases[:1]}}},
    )
    assert rows(repo, "select complete, assertions_passed, assertions_total from iterations") == [
        (1, 2, 8)
    ]


def test_a_second_model_is_named_and_not_mixed_in(repo):
    past(repo, {"a_with_skill/eval-1-grading.json": HALF, "b_with_skill/eval-1-grading.json": NONE})
    assert rows(repo, RATES) == [("greet/1", 3, 0.5, None)]
    assert "left out b_with_skill" in repo.run("import", "skill", "greet").err


def test_feedback_is_recorded_once_and_may_come_later(repo):
    past(repo, {"eval-1/with_skill/grading.json": HALF})
    said = {
        "eval-1-with_skill": "Too long",
        "eval-1-without_skill": "Rude",
        "eval-9-with_skill": "Lost",
        "eval-8": "",
    }
    files = {
        "feedback.json": {
            "reviews": [{"run_id": name, "feedback": text} for name, text in said.items()]
        }
    }
    for added in (2, 0):
        result = past(repo, files, code=1)
        assert (result["counts"]["comments"], [one["record"] for one in result["problems"]]) == (
            added,
            ["review 3"],
        )
    query = "select comment from feedback join runs using (run_id) order by 1"
    assert repo.column(query) == ["On the baseline: Rude", "Too long"]


def test_secrets_are_masked(repo):
    key = "ghp_" + "a1" * 18
    files = {
        "eval-1/grading.json": grading(True, evidence=key),
        "eval-1/eval_metadata.json": {"prompt": key},
    }
    past(repo, files | {"feedback.json": {"eval-1": key}, "benchmark.json": {"notes": key}})
    recorded = repo.git("log", "-p", "refs/syncd/records")
    assert (recorded.count("[masked]"), key in recorded) == (4, False)


@pytest.mark.parametrize(
    "faulty", ['{"expectations": [', {"note": "none"}, grading(True, "partly")]
)
def test_a_faulty_grading_is_an_error_until_it_is_mended(repo, faulty):
    [problem] = past(repo, {"eval-1/grading.json": faulty, "eval-2/grading.json": HALF}, code=1)[
        "problems"
    ]
    assert problem["file"].endswith("eval-1/grading.json")
    assert repo.column("select status from runs order by eval_id") == ["error", "failed"]
    assert sum(past(repo, {}, code=1)["counts"].values()) == 0
    past(repo, {"eval-1/grading.json": grading(True, True)})
    assert repo.column("select status from runs order by eval_id") == ["passed", "failed"]


def test_an_iteration_that_changed_keeps_its_recorded_results(repo):
    past(repo, {"eval-1/grading.json": HALF})
    repo.write({"greet-workspace/iteration-3/eval-1/grading.json": NONE})
    assert "has changed since it was imported" in repo.run("import", "skill", "greet").err
    assert rows(repo, RATES) == [("greet/1", 3, 0.5, None)]


def test_an_iteration_with_only_a_summary_is_named(repo):
    result = past(
        repo, {"benchmark.json": {"run_summary": {"with_skill": {"pass_rate": 1}}}}, code=1
    )
    assert "no results for single cases" in result["problems"][0]["message"]


def test_each_workspace_in_a_tree_goes_to_its_own_skill(repo):
    graded = {
        f"{name}-workspace/iteration-1/eval-1/grading.json": one
        for name, one in zip("abc", (HALF, NONE, HALF), strict=True)
    }
    repo.write(
        skill("a", "a") | skill("b", "b") | graded | skill("a-workspace/skill-snapshot", "a")
    )
    result = imported(repo, ".", code=1)
    assert rows(repo, RATES) == [("a/1", 1, 0.5, None), ("b/1", 1, 0.0, None)]
    assert (result["counts"]["skills"], result["problems"][0]["file"]) == (
        2,
        str(repo.path / "c-workspace"),
    )
