"""Labels and feedback from the page of an output."""

import shutil

import pytest

from tests.evals.suites import case, directive, evaluate, suite
from tests.report.conftest import evaluable  # noqa: F401


@pytest.fixture
def judged(evaluable):  # noqa: F811
    """The judge passes `a` and `c`, and fails `b`. `d` has a pass, a fail and a plain check."""
    cases = [
        case("a", "It says a"),
        case("b", "It says owl"),
        case("c", "It says c"),
        case("d", "It says d", "It says owl", {"contains": "d"}),
    ]
    evaluable.commit(suite(*cases, baseline=True))
    evaluate(evaluable)
    return evaluable


@pytest.fixture
def tab(judged, ui, visit):
    return visit(ui.url("/suites/s/judge"))


def select(repo, sql):
    return repo.syncd("sql", sql)


def list_feedback(repo, columns="verdict"):
    sql = f"SELECT substr(run_id, 3, 1) AS name, {columns} FROM feedback ORDER BY feedback_id"
    return [tuple(row.values()) for row in select(repo, sql)]


def wait_for(tab, text):
    tab.locator("main").get_by_text(text).first.wait_for()


def test_keys_that_come_fast_each_label_their_own_output(judged, tab):
    tab.keyboard.type("pfffp")
    wait_for(tab, "Every output is labelled")
    expected = [("a", "pass"), ("b", "fail"), ("c", "fail"), ("d", "fail"), ("d", "pass")]
    assert list_feedback(judged) == expected


def test_calibrate_counts_the_labels(judged, tab):
    tab.keyboard.type("aafa")
    wait_for(tab, "Of 5 labels, 1 went against")
    calibration = judged.syncd("calibrate")
    assert [calibration[key] for key in ("labels", "agreed", "false_passes")] == [5, 4, 1]


def test_going_back_corrects_a_label(judged, tab):
    tab.keyboard.type("ffbbpp")
    wait_for(tab, "3 of 4 labelled")
    assert list_feedback(judged) == [("a", "fail"), ("b", "fail"), ("a", "pass"), ("c", "pass")]


def test_a_reason_typed_ahead_goes_with_its_label(judged, tab):
    tab.keyboard.type("pcA fair pass")
    tab.keyboard.press("Escape")
    tab.keyboard.type("p")
    wait_for(tab, "2 of 4 labelled")
    author = select(judged, "SELECT author FROM iterations")[0]["author"]
    assert list_feedback(judged, "comment, author")[1] == ("b", "A fair pass", author)


def test_a_label_stays_with_its_output_when_an_iteration_arrives(judged, tab):
    judged.commit(directive("Be kind."))
    evaluate(judged)
    tab.keyboard.type("f")
    wait_for(tab, "1 of 4 labelled")
    rows = select(judged, "SELECT status FROM runs WHERE eval_id = 's/a' ORDER BY iteration_id")
    assert [row["status"] for row in rows] == ["failed", "passed"]


def test_keys_after_a_refused_label_are_not_used(judged, tab):
    held = []
    tab.route("**/feedback?*", lambda route: held.append(route))
    tab.keyboard.type("pff")
    held[0].abort()
    wait_for(tab, "were not used: f f")
    assert (len(held), list_feedback(judged)) == (1, [])


def test_judging_needs_no_script(judged, ui, visit):
    tab = visit(ui.url("/suites/s/judge"), java_script_enabled=False)
    tab.get_by_role("button", name="Fail").click()
    wait_for(tab, "say b")
    assert list_feedback(judged) == [("a", "fail")]


def test_a_label_on_the_baseline_leaves_the_run_alone(judged, ui, visit):
    tab = visit(ui.url("/suites/s/output?case=a&baseline=1"))
    tab.keyboard.type("f")
    wait_for(tab, "Overruled by")
    (run,) = select(judged, "SELECT pass_rate, baseline_pass_rate FROM runs WHERE eval_id = 's/a'")
    assert run == {"pass_rate": 1, "baseline_pass_rate": 0}


def test_a_label_on_another_output_is_refused(judged, ui):
    path = "/suites/s/feedback?iteration=1&case=a&repeat=1"
    response = ui.post(path, verdict="pass", output="other", assertion="x")
    assert (response.status_code, list_feedback(judged)) == (409, [])


def test_moving_on_keeps_what_was_typed(judged, ui):
    ui.post("/suites/s/move?iteration=1&case=a&repeat=1&to_case=b", comment="Too short")
    assert list_feedback(judged, "comment, verdict") == [("a", "Too short", None)]


def test_a_clone_without_the_outputs_has_nothing_to_judge(judged, ui):
    judged.git("update-ref", "-d", "refs/syncd/transcripts")
    assert "This clone has no output" in ui.get("/suites/s/judge")


def test_labels_give_the_same_tables_as_a_rebuilt_index(judged):
    judged.commit(suite(case("b", "It says owl"), case("e"), baseline=True))
    evaluate(judged)
    judged.syncd("feedback", "s/b", "It does.", "--verdict", "pass")
    queries = ("SELECT * FROM runs ORDER BY run_id", "SELECT * FROM iterations ORDER BY 1")
    incremental = [select(judged, query) for query in queries]
    shutil.rmtree(judged.path / ".git/syncd/index")
    assert incremental == [select(judged, query) for query in queries]
