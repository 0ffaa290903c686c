"""Comparing, feedback, failures, calibration and the tables."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest

from tests.evals.suites import case, directive, evaluate, suite
from tests.models import verdict
from tests.repos import public_data

CASES = [
    case("a", {"contains": "brief"}, {"contains": "a"}),
    case("b", "It has kind"),
    case("c"),
    case("gone"),
]
TABLES = ("evals", "iterations", "runs", "attempts", "feedback")


@pytest.fixture
def logged(repo):
    """In iteration 2, a regresses, b improves and c is redefined."""
    repo.commit(suite(*CASES))
    evaluate(repo)
    repo.commit(
        directive("Be kind ")
        | suite(*CASES[:2], case("c", {"contains": "z"}, category="style"), case("new"))
    )
    evaluate(repo)
    return repo


def test_compare_takes_numbers_ids_and_revisions(logged):
    found = logged.syncd("compare", "s", "1", "2")
    assert {
        key: found[key]
        for key in ("regressed", "improved", "redefined", "added", "removed", "verdict")
    } == {
        "regressed": ["a"],
        "improved": ["b"],
        "redefined": ["c"],
        "added": ["new"],
        "removed": ["gone"],
        "verdict": "inconclusive",
    }
    assert (found["difference"], [one["text"] for one in found["changes"][0]["flipped"]]) == (
        0.25,
        ['contains "brief"'],
    )
    for names in ([], ["HEAD~", "main"], [found["before"]["short_id"], found["after"]["id"]]):
        assert logged.syncd("compare", "s", *names) == found
    assert logged.refused("compare", "s", "1", "9")["code"] == "not-found"
    assert "--rev HEAD~2" in logged.refused("compare", "s", "HEAD~2", "2")["hint"]


def test_eval_exits_1_only_when_the_evidence_says_worse(repo):
    repo.commit(suite(*(case(f"c{number}", {"contains": "brief"}) for number in range(4))))
    evaluate(repo)
    repo.write(directive("Ramble."))
    assert evaluate(repo, code=1)["comparison"]["interval"] == [-1, -1]


def test_the_iteration_before_is_the_one_that_it_was_made_from_and_not_another_branchs(repo):
    repo.commit(suite(case("a", {"contains": "brief"}), deterministic=True))
    evaluate(repo)
    for branch in ("one", "two"):
        repo.git("checkout", "-qb", branch, "main")
        repo.commit(directive(f"Ramble, {branch}."))
        assert evaluate(repo, code=1)["comparison"]["before"]["number"] == 1
    for number, words in ((3, "Ramble on."), (4, "Ramble more.")):
        repo.write(directive(words))
        assert evaluate(repo)["comparison"]["before"]["number"] == number
    repo.write(directive("Not measured."))
    assert "so this is iteration 5" in repo.run("feedback", "s/a", "Too long").err


def test_the_tables_hold_removed_cases_and_numbered_iterations(logged):
    assert logged.column("select case_id || removed from evals order by 1") == [
        "a0",
        "b0",
        "c0",
        "gone1",
        "new0",
    ]
    assert logged.column("select pass_rate from iterations order by iteration_id") == [0.75, 0.625]
    changed = """select eval_id from runs r1 join runs r2 using (eval_id)
        where r1.iteration_id = 1 and r2.iteration_id = 2 and r1.verdicts != r2.verdicts order by 1"""
    assert logged.column(changed) == ["s/a", "s/b", "s/c"]
    [reference] = logged.column("select transcript_ref from runs where eval_id = 's/gone'")
    assert json.loads(logged.git("show", reference))["output"] == "Be brief.|say gone"


def test_the_published_queries_run_as_written(logged):
    [file] = public_data("../background").glob("002*")
    logged.syncd("feedback", "s/a", "Too long")
    queries = re.findall(r"SELECT.*?;", file.read_text(), re.DOTALL)
    assert [len(logged.syncd("sql", query)) for query in queries] == [0, 2, 1]


def test_failures_gives_the_next_pass_what_it_needs(logged):
    logged.syncd("feedback", "s/a@1", "Nice and short")
    found = logged.syncd("failures", "s")
    assert ([run["case"] for run in found["failures"]], found["current"]) == (["c", "a"], True)
    run = found["failures"][1]
    assert (run["output"], run["feedback"][0]["comment"]) == ("Be kind|say a", "Nice and short")
    assert json.loads(Path(run["transcript"]).read_text())["prompt"] == "say a"
    assert logged.syncd("failures", "s", "--limit", "1")["next_offset"] == 1
    logged.write(directive("Edited."))
    assert logged.syncd("failures", "s")["current"] is False


def test_an_overruled_verdict_counts_and_stays_with_its_output(logged):
    assert "1: contains" in logged.refused("feedback", "s/a", "Wrong", "--verdict", "pass")["hint"]
    logged.syncd(
        "feedback", "s/a", "It is brief enough", "--verdict", "pass", "--assertion", "brief"
    )
    logged.write(suite(case("a", {"contains": "brief"}, {"contains": "say"})))
    run = evaluate(logged)["runs"][0]
    assert run["pass_rate"] == 1
    assert run["assertion_results"][0]["overruled"]["reason"] == "It is brief enough"
    assert logged.syncd("compare", "s", "1", "2")["regressed"] == []
    logged.syncd(
        "feedback", run["run_id"], "No, it is not", "--verdict", "fail", "--assertion", "1"
    )
    assert logged.syncd("compare", "s", "1", "2")["regressed"] == ["a"]
    assert logged.column("select feedback_id || verdict from feedback") == ["1pass", "2fail"]


def test_calibrate_holds_the_judge_against_feedback(logged):
    assert logged.refused("calibrate")["code"] == "bad-labels"
    logged.syncd("feedback", "s/b@1", "It is kind", "--verdict", "pass")
    assert "every label overrules" in logged.run("calibrate").err
    logged.syncd("feedback", "s/b@2", "Agreed", "--verdict", "pass")
    found = logged.syncd("calibrate")
    assert [found[key] for key in ("labels", "agreed", "false_passes", "false_fails", "judge")] == [
        2,
        1,
        0,
        1,
        "judge",
    ]


def test_calibrate_asks_the_judge_about_a_file_of_labels_once(repo, server):
    rows = [("yes", "pass"), ("yes", "pass"), ("yes too", "fail"), ("no", "fail"), ("nope", "")]
    labels = [
        {"assertion": "It has yes", "output": output, "label": label} for output, label in rows
    ]
    repo.write({"labels.json": {"labels": labels}})
    for calls in (3, 0):
        found = repo.syncd("calibrate", "labels.json")
        assert (found["labels"], found["false_passes"], found["kappa"], server.take()) == (
            4,
            1,
            0.5,
            (0, calls),
        )
    repo.write({"labels.json": {"labels": [labels[0] | {"output": "other"}]}})
    server.answer = lambda _: verdict(True)[:-3]
    assert repo.syncd("calibrate", "labels.json", code=1)["labels"] == 0


def test_calibrate_gives_the_published_figures(repo):
    found = repo.syncd("calibrate", public_data("judge-calibration") / "judge-calibration.json")
    assert [found[key] for key in ("labels", "agreed", "false_passes", "false_fails")] == [
        90,
        83,
        1,
        6,
    ]
    assert round(found["kappa"], 2) == 0.55


@pytest.mark.parametrize("seed", range(2))
def test_an_index_that_grew_in_any_order_equals_a_rebuilt_one(repo, remote, seed):
    chance = random.Random(seed)
    clones = [repo, remote.clone("other")]
    for _ in range(10):
        clone = chance.choice(clones)
        cases = [
            case(name, {"contains": chance.choice(["a", "kind"])}, "It has say")
            for name in chance.sample("abcd", 3)
        ]
        clone.write(
            directive(chance.choice(["Be brief.", "Be kind."]))
            | suite(*cases, repeats=chance.choice([1, 2]))
        )
        clone.run("eval", *chance.choice([[], [], ["--force"], ["--shard", "1/2"]]))
        label = ("--verdict", chance.choice(["pass", "fail"]), "--assertion", "1", "--repeat", "1")
        clone.syncd("feedback", f"s/{cases[0]['id']}", "Looked at it", *label)
        chance.choice(clones).syncd("sync")
    for clone in (*clones, repo):
        clone.syncd("sync")

    def dump(clone):
        return [
            sorted(map(json.dumps, clone.syncd("sql", f"select * from {table}")))
            for table in TABLES
        ]

    grown = list(map(dump, clones))
    shutil.rmtree(repo.path / ".git/syncd/index")
    assert grown[0] == grown[1] == dump(repo)
    assert all(grown[0])
