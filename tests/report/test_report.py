"""What `report` gathers, and how the terminal shows it."""

import pytest

from syncd.report.charts import Series, line_chart
from syncd.report.graph_layout import Edge, Node, lay_out
from tests.evals.suites import case, directive, evaluate, suite


@pytest.fixture
def logged(evaluable):
    cases = suite(case("a", {"contains": "brief"}, category="style"), case("b", category="facts"))
    for instructions in ("Be brief.", "Be private."):
        evaluable.commit(cases | directive(instructions))
        evaluate(evaluable)
    return evaluable


def test_trends_are_by_category_and_failures_come_with_transcripts(logged):
    (found,) = logged.syncd("report")["suites"]
    assert found["categories"] == [
        {"category": "facts", "pass_rates": [1, 1], "avg_tokens": [10, 10]},
        {"category": "style", "pass_rates": [1, 0], "avg_tokens": [10, 10]},
    ]
    assert found["failures"][0]["transcript"][-1] == {
        "name": "output",
        "text": "Be private.|say a",
        "omitted": 0,
    }
    lines = [" ".join(line.split()) for line in logged.run("report", "s").out.splitlines()]
    assert {
        "pass rate 100% 50%",
        "style 100% 0%",
        "tokens a case 10 10",
        "output: Be private.|say a",
    } <= set(lines)
    (cut,) = logged.syncd("report", "--last", 1, "--limit", 0)["suites"]
    assert (cut["cases"][0]["statuses"], cut["failures"], cut["total_failures"]) == (
        ["failed"],
        [],
        1,
    )


def test_transcripts_can_be_left_out(logged):
    logged.commit(
        suite(case("a", "It has absent"))
    )  # A check's evidence quotes the output, and this judge's does not.
    evaluate(logged)
    logged.syncd("report", "--html", "with.html")
    assert "Be private." in (logged.path / "with.html").read_text()
    (found,) = logged.syncd("report", "--html", "without.html", "--no-transcripts")["suites"]
    assert found["failures"][0]["transcript"] == []
    assert "Be private." not in (logged.path / "without.html").read_text()


def test_a_walk_is_shown_after_its_project_moves_on_and_after_its_path_goes(evaluable):
    repo = evaluable
    repo.commit({"paths/p.yaml": {"steps": ["d"]}, "paths/q.yaml": {"steps": ["d"]}})
    for command in (["start", "p"], ["done", "d"], ["start", "p"], ["done", "d"], ["start", "q"]):
        repo.syncd(*command)
    repo.commit({"paths/q.yaml": None})
    paths = {one["path"]: one for one in repo.syncd("report", "--html", "r.html")["paths"]}
    assert (paths["p"]["visits"], paths["p"]["steps"][0]["status"]) == ({"d": 2}, "completed")
    assert (paths["q"]["steps"], paths["q"]["walks"][0]["status"]) == ([], "active")


def test_bad_input_is_refused(logged):
    assert logged.refused("report", "absent")["code"] == "not-found"
    assert logged.refused("report", "--last", 0, code=2)["code"] == "bad-number"
    assert logged.refused("report", "--html", "", code=2)["code"] == "usage"
    assert logged.refused("report", "--html", "evals", code=3)["code"] == "io-error"


def test_an_unknown_value_breaks_a_line():
    chart = line_chart([1, 2, 3, 4], [Series("all", "all", [0, 0, None, 0])], str, None, True)
    assert [sign for sign in chart.lines[0].stroke if sign.isalpha()] == ["M", "L", "M"]


def test_edges_that_overlap_get_lanes_of_their_own():
    nodes = [Node(name, name) for name in "abcdef"]
    apart, overlapping = (lay_out(nodes, [Edge("a", "c"), Edge(source, "f")]) for source in "db")
    assert apart.width < overlapping.width
