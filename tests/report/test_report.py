"""What `report` gathers, and how the terminal shows it."""

import pytest

from tests.evals.suites import case, directive, evaluate, suite
from tests.models import Raw, as_usual


@pytest.fixture
def logged(evaluable):
    cases = suite(case("a", {"contains": "brief"}, category="style"), case("b", category="facts"))
    for instructions in ("Be brief.", "Be private."):
        evaluable.commit(cases | directive(instructions))
        evaluate(evaluable)
    return evaluable


def test_trends_are_by_category(logged):
    (report,) = logged.syncd("report")["suites"]
    assert report["categories"] == [
        {"category": "facts", "pass_rates": [1, 1], "avg_tokens": [10, 10]},
        {"category": "style", "pass_rates": [1, 0], "avg_tokens": [10, 10]},
    ]


def test_a_failure_comes_with_its_transcript(logged):
    (report,) = logged.syncd("report")["suites"]
    output = report["failures"][0]["transcript"][-1]
    assert output == {"name": "output", "text": "Be private.|say a", "omitted": 0}


def test_the_terminal_shows_trends_with_a_failures_output(logged):
    lines = {" ".join(line.split()) for line in logged.run("report", "s").out.splitlines()}
    assert lines >= {
        "pass rate 100% 50%",
        "style 100% 0%",
        "tokens a case 10 10",
        "output: Be private.|say a",
    }


def test_an_iteration_with_an_error_is_compared_as_eval_does(logged, server):
    server.answer = lambda asked: Raw(400, {}) if asked.prompt == "say b" else as_usual(asked)
    logged.commit(directive("Be kind."))
    comparison = evaluate(logged, code=1)["comparison"]
    (report,) = logged.syncd("report", "--html", "page.html")["suites"]
    assert report["comparison"] == comparison
    assert '</h2> <span class="badge worse">' in (logged.path / "page.html").read_text()


def test_a_report_can_be_cut_short(logged):
    (report,) = logged.syncd("report", "--last", 1, "--limit", 0)["suites"]
    assert report["cases"][0]["statuses"] == ["failed"]
    assert report["failures"] == []
    assert report["total_failures"] == 1


def test_transcripts_can_be_left_out(logged):
    # A check's evidence quotes the output, and this judge's does not.
    logged.commit(suite(case("a", "It has absent")))
    evaluate(logged)
    logged.syncd("report", "--html", "with.html")
    assert "Be private." in (logged.path / "with.html").read_text()
    (report,) = logged.syncd("report", "--html", "without.html", "--no-transcripts")["suites"]
    assert report["failures"][0]["transcript"] == []
    assert "Be private." not in (logged.path / "without.html").read_text()


@pytest.fixture
def walked(repo):
    """A project that completed the path `p` twice, and is on the path `q`."""
    paths = {"paths/p.yaml": {"steps": ["d"]}, "paths/q.yaml": {"steps": ["d"]}}
    repo.commit(directive("Be brief.") | paths)
    for _ in range(2):
        repo.syncd("start", "p")
        repo.syncd("done", "d")
    repo.syncd("start", "q")
    return repo


def report_path(repo, name):
    paths = repo.syncd("report", "--html", "report.html")["paths"]
    return next(path for path in paths if path["path"] == name)


def test_a_walk_is_shown_after_its_project_moves_on(walked):
    path = report_path(walked, "p")
    assert path["visits"] == {"d": 2}
    assert path["steps"][0]["status"] == "completed"


def test_a_walk_is_shown_after_its_path_is_removed(walked):
    walked.commit({"paths/q.yaml": None})
    path = report_path(walked, "q")
    assert path["steps"] == []
    assert path["walks"][0]["status"] == "active"


def test_bad_input_is_refused(logged):
    assert logged.refused("report", "absent")["code"] == "not-found"
    assert logged.refused("report", "--last", 0, code=2)["code"] == "bad-number"
    assert logged.refused("report", "--html", "", code=2)["code"] == "usage"
    assert logged.refused("report", "--html", "evals", code=3)["code"] == "io-error"


@pytest.fixture
def commented(logged):
    """Feedback on the case `b`, which passes."""
    logged.syncd("feedback", "s/b", "Tone is off")
    return logged


def test_feedback_on_a_passing_run_is_listed_apart_from_the_failures(commented):
    page = commented.syncd("failures", "s")
    assert [run["case"] for run in page["failures"]] == ["a"]
    assert [run["feedback"][0]["comment"] for run in page["commented"]] == ["Tone is off"]


@pytest.mark.parametrize("command", ["failures", "report"])
def test_the_terminal_shows_feedback_on_a_passing_run(commented, command):
    assert "Tone is off" in commented.run(command, "s").out


def test_the_page_shows_feedback_on_a_passing_run(commented, show):
    assert "Tone is off" in show(commented).text_content("blockquote")


@pytest.fixture
def overtaken(logged):
    """At iteration 2, where `style` fails. Another branch's iteration 3 passes."""
    logged.git("switch", "-qc", "other")
    logged.commit(directive("Be very brief."))
    evaluate(logged)
    logged.git("switch", "-q", "-")
    return logged


def test_the_legend_is_of_the_present_iteration(overtaken, show):
    figures = show(overtaken).locator(".charts .legend b").all_text_contents()
    assert figures == ["50%", "100%", "0%"]


def test_the_weakest_category_is_that_of_the_present_iteration(overtaken):
    text = overtaken.run("report").out
    assert text.index("style") < text.index("facts")


def test_a_short_report_keeps_the_present_iteration(overtaken):
    (report,) = overtaken.syncd("report", "--last", 1)["suites"]
    assert [iteration["number"] for iteration in report["iterations"]] == [2]
