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

A = case("a", {"contains": "brief"}, {"contains": "a"})
B = case("b", "It has kind")
TABLES = ("evals", "iterations", "runs", "attempts", "feedback")


@pytest.fixture
def logged(repo):
    """In iteration 2, a regresses, b improves and c is redefined."""
    repo.commit(suite(A, B, case("c"), case("gone")))
    evaluate(repo)
    redefined = case("c", {"contains": "z"}, category="style")
    repo.commit(directive("Be kind ") | suite(A, B, redefined, case("new")))
    evaluate(repo)
    return repo


def pick(reply, *keys):
    return {key: reply[key] for key in keys}


def test_compare_sorts_cases_by_how_they_moved(logged):
    comparison = logged.syncd("compare", "s", "1", "2")
    expected = {
        "regressed": ["a"],
        "improved": ["b"],
        "redefined": ["c"],
        "added": ["new"],
        "removed": ["gone"],
        "verdict": "inconclusive",
        "difference": 0.25,
    }
    assert pick(comparison, *expected) == expected
    assert [flip["text"] for flip in comparison["changes"][0]["flipped"]] == ['contains "brief"']


def test_compare_takes_ids_or_revisions_in_place_of_numbers(logged):
    comparison = logged.syncd("compare", "s", "1", "2")
    ids = [comparison["before"]["short_id"], comparison["after"]["id"]]
    for names in ([], ["HEAD~", "main"], ids):
        assert logged.syncd("compare", "s", *names) == comparison


def test_compare_refuses_an_unknown_number(logged):
    assert logged.refused("compare", "s", "1", "9")["code"] == "not-found"


def test_compare_says_how_to_measure_a_revision_with_no_results(logged):
    assert "--rev HEAD~2" in logged.refused("compare", "s", "HEAD~2", "2")["hint"]


def test_eval_exits_1_only_when_the_evidence_says_worse(repo):
    repo.commit(suite(*(case(f"c{number}", {"contains": "brief"}) for number in range(4))))
    evaluate(repo)
    repo.write(directive("Ramble."))
    assert evaluate(repo, code=1)["comparison"]["interval"] == [-1, -1]


@pytest.fixture
def branched(repo):
    """On the second of two branches from iteration 1. Only the first has been measured."""
    repo.commit(suite(case("a", {"contains": "brief"}), deterministic=True))
    evaluate(repo)
    repo.git("checkout", "-qb", "one")
    repo.commit(directive("Ramble, one."))
    assert evaluate(repo, code=1)["comparison"]["before"]["number"] == 1
    repo.git("checkout", "-qb", "two", "main")
    repo.commit(directive("Ramble, two."))
    return repo


def test_an_iteration_is_not_compared_with_another_branchs(branched):
    assert evaluate(branched, code=1)["comparison"]["before"]["number"] == 1


def test_uncommitted_edits_follow_one_another(branched):
    evaluate(branched, code=1)
    for previous, instructions in ((3, "Ramble on."), (4, "Ramble more.")):
        branched.write(directive(instructions))
        assert evaluate(branched)["comparison"]["before"]["number"] == previous
    branched.write(directive("Not measured."))
    assert "so this is iteration 5" in branched.run("feedback", "s/a", "Too long").err


def test_the_tables_keep_a_removed_case_with_its_transcript(logged):
    cases = logged.column("select case_id || removed from evals order by 1")
    assert cases == ["a0", "b0", "c0", "gone1", "new0"]
    [reference] = logged.column("select transcript_ref from runs where eval_id = 's/gone'")
    assert json.loads(logged.git("show", reference))["output"] == "Be brief.|say gone"


def test_the_tables_number_the_iterations(logged):
    assert logged.column("select pass_rate from iterations order by iteration_id") == [0.75, 0.625]
    changed = """select eval_id from runs r1 join runs r2 using (eval_id)
        where r1.iteration_id = 1 and r2.iteration_id = 2 and r1.verdicts != r2.verdicts
        order by 1"""
    assert logged.column(changed) == ["s/a", "s/b", "s/c"]


def test_the_published_queries_run_as_written(logged):
    [file] = public_data("../background").glob("002*")
    logged.syncd("feedback", "s/a", "Too long")
    queries = re.findall(r"SELECT.*?;", file.read_text(), re.DOTALL)
    assert [len(logged.syncd("sql", query)) for query in queries] == [0, 2, 1]


def test_failures_lists_the_worst_first_a_page_at_a_time(logged):
    assert [run["case"] for run in logged.syncd("failures", "s")["failures"]] == ["c", "a"]
    assert logged.syncd("failures", "s", "--limit", "1")["next_offset"] == 1


def test_a_failure_comes_with_what_the_next_pass_needs(logged):
    logged.syncd("feedback", "s/a@1", "Nice and short")
    failure = logged.syncd("failures", "s")["failures"][1]
    assert failure["output"] == "Be kind|say a"
    assert failure["feedback"][0]["comment"] == "Nice and short"
    assert json.loads(Path(failure["transcript"]).read_text())["prompt"] == "say a"


def test_failures_are_current_until_the_next_edit(logged):
    assert logged.syncd("failures", "s")["current"] is True
    logged.write(directive("Edited."))
    assert logged.syncd("failures", "s")["current"] is False


def test_a_verdict_must_name_one_of_several_assertions(logged):
    assert "1: contains" in logged.refused("feedback", "s/a", "Wrong", "--verdict", "pass")["hint"]


@pytest.fixture
def overruled_run(logged):
    """The run of a in iteration 3, on an output whose failure was overruled in iteration 2."""
    label = ("--verdict", "pass", "--assertion", "brief")
    logged.syncd("feedback", "s/a", "It is brief enough", *label)
    logged.write(suite(case("a", {"contains": "brief"}, {"contains": "say"})))
    return evaluate(logged)["runs"][0]


def test_an_overruled_verdict_counts_wherever_its_output_does(logged, overruled_run):
    assert overruled_run["pass_rate"] == 1
    assert overruled_run["assertion_results"][0]["overruled"]["reason"] == "It is brief enough"
    assert logged.syncd("compare", "s", "1", "2")["regressed"] == []


def test_a_later_label_replaces_an_earlier_one(logged, overruled_run):
    label = ("--verdict", "fail", "--assertion", "1")
    logged.syncd("feedback", overruled_run["run_id"], "No, it is not", *label)
    assert logged.syncd("compare", "s", "1", "2")["regressed"] == ["a"]
    assert logged.column("select feedback_id || verdict from feedback") == ["1pass", "2fail"]


def test_calibrate_needs_a_label(logged):
    assert logged.refused("calibrate")["code"] == "bad-labels"


def test_calibrate_warns_when_every_label_overrules_the_judge(logged):
    logged.syncd("feedback", "s/b@1", "It is kind", "--verdict", "pass")
    assert "every label overrules" in logged.run("calibrate").err


def test_calibrate_holds_the_judge_against_feedback(logged):
    logged.syncd("feedback", "s/b@1", "It is kind", "--verdict", "pass")
    logged.syncd("feedback", "s/b@2", "Agreed", "--verdict", "pass")
    expected = {"labels": 2, "agreed": 1, "false_passes": 0, "false_fails": 1, "judge": "judge"}
    assert pick(logged.syncd("calibrate"), *expected) == expected


def write_labels(repo, *rows):
    labels = [{"assertion": "It has yes", "output": text, "label": label} for text, label in rows]
    repo.write({"labels.json": {"labels": labels}})


def test_calibrate_asks_the_judge_about_a_file_of_labels_once(repo, server):
    rows = [("yes", "pass"), ("yes", "pass"), ("yes too", "fail"), ("no", "fail"), ("nope", "")]
    write_labels(repo, *rows)
    expected = {"labels": 4, "false_passes": 1, "kappa": 0.5}
    for calls in (3, 0):
        assert pick(repo.syncd("calibrate", "labels.json"), *expected) == expected
        assert server.take() == (0, calls)


def test_calibrate_does_not_count_a_broken_reply(repo, server):
    write_labels(repo, ("other", "pass"))
    server.answer = lambda _: verdict(True)[:-3]
    assert repo.syncd("calibrate", "labels.json", code=1)["labels"] == 0


def test_calibrate_gives_the_published_figures(repo):
    file = public_data("judge-calibration") / "judge-calibration.json"
    calibration = repo.syncd("calibrate", file)
    expected = {"labels": 90, "agreed": 83, "false_passes": 1, "false_fails": 6}
    assert pick(calibration, *expected) == expected
    assert round(calibration["kappa"], 2) == 0.55


def evaluate_at_random(clone, chance):
    cases = [
        case(name, {"contains": chance.choice(["a", "kind"])}, "It has say")
        for name in chance.sample("abcd", 3)
    ]
    clone.write(directive(chance.choice(["Be brief.", "Be kind."])))
    clone.write(suite(*cases, repeats=chance.choice([1, 2])))
    clone.run("eval", *chance.choice([[], [], ["--force"], ["--shard", "1/2"]]))
    label = ("--verdict", chance.choice(["pass", "fail"]), "--assertion", "1", "--repeat", "1")
    clone.syncd("feedback", f"s/{cases[0]['id']}", "Looked at it", *label)


def dump_tables(clone):
    tables = [clone.syncd("sql", f"select * from {table}") for table in TABLES]
    return [sorted(json.dumps(row) for row in rows) for rows in tables]


@pytest.mark.parametrize("seed", range(2))
def test_an_index_that_grew_in_any_order_equals_a_rebuilt_one(repo, remote, seed):
    chance = random.Random(seed)
    other = remote.clone("other")
    for _ in range(10):
        evaluate_at_random(chance.choice([repo, other]), chance)
        chance.choice([repo, other]).syncd("sync")
    for clone in (repo, other, repo):
        clone.syncd("sync")

    grown = dump_tables(repo)
    assert all(grown)
    assert dump_tables(other) == grown
    shutil.rmtree(repo.path / ".git/syncd/index")
    assert dump_tables(repo) == grown
