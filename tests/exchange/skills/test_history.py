import pytest

from tests.exchange.skill_samples import grading, import_skills, select_rows, skill

RATES = "select eval_id, iteration_id, pass_rate, baseline_pass_rate from runs order by 2, 1"
HALF = grading(True, False)
NONE = grading(False, False)


def import_iteration(repo, files, code=0, number=3):
    """Import the skill `greet`, with these files added to an iteration of its workspace."""
    folder = f"greet-workspace/iteration-{number}"
    repo.write(skill("greet") | {f"{folder}/{name}": content for name, content in files.items()})
    return import_skills(repo, "greet", code=code)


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
    import_iteration(repo, files)
    assert select_rows(repo, RATES) == [("greet/1", 3, 0.5, 0.0)]


def test_each_repeat_is_recorded_with_its_own_figures(repo):
    folder = "eval-1/with_skill"
    files = {
        f"{folder}/run-0/grading.json": HALF,
        f"{folder}/run-0/transcript.md": "Hello",
        f"{folder}/run-0/timing.json": {"total_tokens": 7, "total_duration_seconds": 1.5},
        f"{folder}/run-1/grading.json": NONE,
    }
    import_iteration(repo, files)
    transcript = f"greet-workspace/iteration-3/{folder}/run-0/transcript.md"
    columns = "repeat, pass_rate, token_count, duration_ms, transcript_ref"
    assert select_rows(repo, f"select {columns} from attempts order by 1") == [
        (1, 0.5, 7, 1500, transcript),
        (2, 0.0, None, None, None),
    ]


def test_the_benchmark_describes_the_iteration(repo):
    benchmark = {
        "metadata": {"timestamp": "2026-03-01T12:00:00+01:00", "executor_model": "m"},
        "notes": ["Shorter"],
    }
    import_iteration(repo, {"eval-1/with_skill/grading.json": HALF, "benchmark.json": benchmark})
    iterations = select_rows(repo, "select time, subject, notes from iterations")
    assert iterations == [("2026-03-01T11:00:00.000Z", "m", "Shorter")]


def test_a_case_is_compared_as_it_was_then(repo):
    history = [("Hey", HALF), ("Hi", HALF), ("Hi", grading(False, False, evidence="No"))]
    for number, (prompt, verdicts) in enumerate(history, 1):
        files = {
            "eval-1/eval_metadata.json": {"prompt": prompt},
            "eval-1/with_skill/grading.json": verdicts,
        }
        assert import_iteration(repo, files, number=number)["counts"]["iterations"] == 1
    assert repo.syncd("compare", "greet", 1, 2)["redefined"] == ["1"]
    assert repo.syncd("compare", "greet", 2, 3)["regressed"] == ["1"]


def test_a_baseline_that_is_partly_there_leaves_the_iteration_complete(repo):
    cases = [{"eval_id": number, "pass_count": 1, "total": 4} for number in (1, 2)]
    benchmark = {"with_skill": {"evals": cases}, "without_skill": {"evals": cases[:1]}}
    import_iteration(repo, {"benchmark.json": benchmark})
    query = "select complete, assertions_passed, assertions_total from iterations"
    assert select_rows(repo, query) == [(1, 2, 8)]


def test_a_second_model_is_left_out_with_a_warning(repo):
    import_iteration(
        repo, {"a_with_skill/eval-1-grading.json": HALF, "b_with_skill/eval-1-grading.json": NONE}
    )
    assert select_rows(repo, RATES) == [("greet/1", 3, 0.5, None)]
    assert "left out b_with_skill" in repo.run("import", "skill", "greet").err


def test_feedback_that_comes_later_is_recorded_once(repo):
    import_iteration(repo, {"eval-1/with_skill/grading.json": HALF})
    comments = {
        "eval-1-with_skill": "Too long",
        "eval-1-without_skill": "Rude",
        "eval-9-with_skill": "Lost",
        "eval-8": "",
    }
    reviews = [{"run_id": run_id, "feedback": text} for run_id, text in comments.items()]
    for added in (2, 0):
        result = import_iteration(repo, {"feedback.json": {"reviews": reviews}}, code=1)
        assert result["counts"]["comments"] == added
        assert [problem["record"] for problem in result["problems"]] == ["review 3"]
    query = "select comment from feedback join runs using (run_id) order by 1"
    assert repo.column(query) == ["On the baseline: Rude", "Too long"]


def test_secrets_are_masked(repo):
    key = "ghp_" + "a1" * 18
    files = {
        "eval-1/grading.json": grading(True, evidence=key),
        "eval-1/eval_metadata.json": {"prompt": key},
    }
    import_iteration(
        repo, files | {"feedback.json": {"eval-1": key}, "benchmark.json": {"notes": key}}
    )
    recorded = repo.git("log", "-p", "refs/syncd/records")
    assert recorded.count("[masked]") == 4
    assert key not in recorded


@pytest.mark.parametrize(
    "faulty", ['{"expectations": [', {"note": "none"}, grading(True, "partly")]
)
def test_a_faulty_grading_is_an_error_until_it_is_mended(repo, faulty):
    files = {"eval-1/grading.json": faulty, "eval-2/grading.json": HALF}
    [problem] = import_iteration(repo, files, code=1)["problems"]
    assert problem["file"].endswith("eval-1/grading.json")
    assert repo.column("select status from runs order by eval_id") == ["error", "failed"]
    assert sum(import_iteration(repo, {}, code=1)["counts"].values()) == 0
    import_iteration(repo, {"eval-1/grading.json": grading(True, True)})
    assert repo.column("select status from runs order by eval_id") == ["passed", "failed"]


def test_an_iteration_that_changed_keeps_its_recorded_results(repo):
    import_iteration(repo, {"eval-1/grading.json": HALF})
    repo.write({"greet-workspace/iteration-3/eval-1/grading.json": NONE})
    assert "has changed since it was imported" in repo.run("import", "skill", "greet").err
    assert select_rows(repo, RATES) == [("greet/1", 3, 0.5, None)]


def test_an_iteration_with_only_a_summary_is_named(repo):
    benchmark = {"run_summary": {"with_skill": {"pass_rate": 1}}}
    result = import_iteration(repo, {"benchmark.json": benchmark}, code=1)
    assert "no results for single cases" in result["problems"][0]["message"]


def test_each_workspace_in_a_tree_goes_to_its_own_skill(repo):
    repo.write(skill("a", "a") | skill("b", "b") | skill("a-workspace/skill-snapshot", "a"))
    for name, verdicts in {"a": HALF, "b": NONE, "c": HALF}.items():
        repo.write({f"{name}-workspace/iteration-1/eval-1/grading.json": verdicts})
    result = import_skills(repo, ".", code=1)
    assert select_rows(repo, RATES) == [("a/1", 1, 0.5, None), ("b/1", 1, 0.0, None)]
    assert result["counts"]["skills"] == 2
    assert result["problems"][0]["file"] == str(repo.path / "c-workspace")
