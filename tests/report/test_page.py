"""The HTML report, as Chromium sees it."""

import re

import pytest

from syncd.report.page import render_page
from tests.evals.suites import case, directive, evaluate, suite
from tests.models import Raw, as_usual, verdict
from tests.repos import public_data

PHONE = {"width": 360, "height": 700}
# Each place where a user's or a model's words reach the page.
PLACES = [
    "id",
    "claim",
    "prompt",
    "cat",
    "evidence",
    "output",
    "instructions",
    "note",
    "feedback",
    "path",
    "project",
]


def markup(place):
    return f"""{place}"'></pre></title><script>x()</script><em>@all &lt;"""


def is_no_wider_than_the_window(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def marked_up(evaluable, server):
    """A repository with markup in each of PLACES."""

    def answer(request):
        if request.is_for_the_judge:
            return verdict(False, markup("evidence"))
        return markup("output")

    server.answer = answer
    marked = case(markup("id"), markup("claim"), prompt=markup("prompt"), category=markup("cat"))
    path = {"description": markup("path"), "steps": ["d"]}
    evaluable.commit(suite(marked, case("plain")) | {"paths/p.yaml": path})
    evaluate(evaluable)
    evaluable.commit(directive(markup("instructions")))
    evaluate(evaluable, "--note", markup("note"))
    evaluable.syncd("feedback", f"s/{marked['id']}", markup("feedback") + "\u202e")
    evaluable.syncd("start", "p", "--project", markup("project"))
    return evaluable


def test_markup_stays_text(marked_up, show):
    tab = show(marked_up)
    text = tab.text_content("main")
    assert [place for place in PLACES if markup(place) not in text] == []
    assert "\\u202e" in text
    assert tab.locator("script, em").count() == 0
    assert all(link.get_attribute("href").startswith("#") for link in tab.locator("a").all())
    assert tab.locator(".grid tbody th").first.get_attribute("title") == markup("id")


@pytest.fixture
def history(evaluable):
    """Two iterations, between which a case fails, one is redefined and one goes; and a walk."""
    kept = case("a", {"contains": "brief"}, category="style")
    path = {"paths/p.yaml": {"steps": ["d"]}}
    evaluable.commit(suite(kept, case("b"), case("gone"), baseline=True) | path)
    evaluate(evaluable)
    redefined = case("b", {"contains": "say"})
    evaluable.commit(directive("Be kind.") | suite(kept, redefined, baseline=True))
    evaluate(evaluable)
    evaluable.syncd("start", "p")
    return evaluable


def test_the_page_draws_the_history(history, show):
    tab = show(history)
    read_rows = """rows => rows.map(row => [
        row.cells[0].title, ...[...row.cells].slice(1).map(cell => cell.className)
    ])"""
    assert tab.eval_on_selector_all(".grid tbody tr", read_rows) == [
        ["a", "passed", "failed"],
        ["b", "passed", "passed redefined"],
        ["gone", "passed", "absent"],
    ]
    assert [chart.locator(".line").count() for chart in tab.locator(".chart").all()] == [4, 3]
    assert tab.text_content(".node.active .name") == "d"


def test_the_page_adapts_to_a_phone_with_a_dark_theme(history, show):
    light = show(history)
    dark = show(history, color_scheme="dark", viewport=PHONE)
    background = "getComputedStyle(document.body).backgroundColor"
    assert light.evaluate(background) != dark.evaluate(background)
    assert is_no_wider_than_the_window(dark)


def test_a_transcript_opens_from_the_keyboard(history, show):
    tab = show(history)
    output = tab.locator(".failure").get_by_text("Be kind.|say a", exact=True)
    assert not output.is_visible()
    for _ in range(12):
        if tab.evaluate("document.activeElement.textContent") != "Transcript":
            tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    assert output.is_visible()


def test_the_page_has_passing_outputs(history, show):
    assert show(history).locator(".passing .answer").all_text_contents() == ["Be kind.|say b"]


def test_the_page_sets_two_iterations_side_by_side(history, show):
    outputs = show(history).locator(".pair").first.locator(".answer").all_text_contents()
    assert outputs == ["Be brief.|say a", "Be kind.|say a"]


def test_no_transcripts_leaves_out_outputs_with_their_instructions(history, show):
    tab = show(history, "--no-transcripts")
    assert tab.locator("pre, .listing, .pair, .passing").count() == 0


def test_the_page_may_load_nothing(repo, show):
    policy = show(repo).get_attribute("[http-equiv=Content-Security-Policy]", "content")
    assert "default-src 'none'" in policy


def test_cases_without_a_verdict_are_not_shown_as_failures(evaluable, server, show):
    server.answer = lambda asked: Raw(400, {})
    evaluable.commit(suite(*(case(name) for name in "abcdef")))
    evaluate(evaluable, code=1)
    server.answer = as_usual
    evaluable.commit(directive("Be kind."))
    evaluable.run("eval", "s", "--shard", "1/2")
    tab = show(evaluable)
    classes = tab.eval_on_selector_all(".grid td", "cells => cells.map(cell => cell.className)")
    assert set(classes) == {"error", "passed", "pending"}
    assert tab.text_content("summary .badge") == "incomplete"
    assert "* incomplete" in evaluable.run("report").out


def test_the_gke_history_renders(repo, show):
    repo.syncd("import", "skill", public_data("gke-upgrades-skill"))
    repo.commit()
    tab = show(repo)
    assert tab.locator(".grid tbody tr").count() == 40
    assert tab.locator(".grid th[scope=col]").count() == 32
    assert tab.locator(".chart .baseline").count() == 1
    assert is_no_wider_than_the_window(tab)


def test_a_repository_with_no_suites_is_pointed_to_the_starter_library(repo, show):
    assert "syncd init --starter" in show(repo).inner_text("main")


def test_a_suite_with_no_results_is_named(repo, show):
    repo.commit(directive("Be brief.") | suite(case("a"), subject={"command": ["cat"]}))
    assert "Waiting for a first run: s." in show(repo).inner_text("main")


def enlarge(small):
    """Give a suite's report 100 iterations, 20 categories, 1,000 cases and 10 long failures."""
    rates = [number / 101 for number in range(100)]
    trend = small["cases"][0] | {"statuses": ["failed"] * 100, "pass_rates": rates}
    failure = small["failures"][0]
    failure["transcript"][-1]["text"] = "x" * 20_000
    return small | {
        "iterations": [small["iteration"] | {"number": number + 1} for number in range(100)],
        "categories": [
            {"category": f"k{number}", "pass_rates": rates, "avg_tokens": rates}
            for number in range(20)
        ],
        "cases": [trend | {"case": f"c{number}"} for number in range(1_000)],
        "failures": [failure] * 10,
    }


@pytest.mark.parametrize(("suites", "max_bytes"), [(1, 2_000_000), (100, 6_000_000)])
def test_a_large_logbook_gives_a_page_of_a_few_megabytes(evaluable, suites, max_bytes):
    evaluable.commit(suite(case("a", {"contains": "absent"})))
    evaluate(evaluable)
    report = evaluable.syncd("report")
    (small,) = report["suites"]
    html = render_page(report | {"suites": [enlarge(small)] * suites})
    assert len(html) < max_bytes
    assert re.search(rb"Showing \d+ of 1,000 cases", html)
