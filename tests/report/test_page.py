"""The HTML report, as Chromium sees it."""

import re

from syncd.report.page import page
from tests.evals.suites import case, directive, evaluate, suite
from tests.models import Raw, as_usual, verdict
from tests.repos import public_data


def markup(place):
    return f"""{place}"'></pre></title><script>x()</script><em>@all &lt;"""


def is_no_wider_than_the_window(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_markup_and_mentions_stay_text(evaluable, server, show):
    repo = evaluable
    server.answer = lambda asked: (
        verdict(False, markup("evidence")) if asked.is_for_the_judge else markup("output")
    )
    own = case(markup("id"), markup("claim"), prompt=markup("prompt"), category=markup("cat"))
    repo.commit(
        suite(own, case("plain"))
        | {"paths/p.yaml": {"description": markup("path"), "steps": ["d"]}}
    )
    evaluate(repo)
    repo.commit(directive(markup("instructions")))
    evaluate(repo, "--note", markup("note"))
    repo.syncd("feedback", f"s/{own['id']}", markup("feedback") + "\u202e")
    repo.syncd("start", "p", "--project", markup("project"))
    tab = show(repo)
    text = tab.text_content("main")
    places = (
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
    )
    assert [place for place in places if markup(place) not in text] == []
    assert "\\u202e" in text
    assert tab.locator("script, em").count() == 0
    assert all(link.get_attribute("href").startswith("#") for link in tab.locator("a").all())
    assert tab.locator(".grid tbody th").first.get_attribute("title") == markup("id")


def test_the_page_draws_trends_cases_and_walks_in_both_themes_and_on_a_phone(evaluable, show):
    repo = evaluable
    kept = case("a", {"contains": "brief"}, category="style")
    repo.commit(
        suite(kept, case("b"), case("gone"), baseline=True) | {"paths/p.yaml": {"steps": ["d"]}}
    )
    evaluate(repo)
    repo.commit(directive("Be kind.") | suite(kept, case("b", {"contains": "say"}), baseline=True))
    evaluate(repo)
    repo.syncd("start", "p")
    light, dark = (
        show(repo),
        show(repo, color_scheme="dark", viewport={"width": 360, "height": 700}),
    )
    cells = "rows => rows.map(row => [row.cells[0].title, ...[...row.cells].slice(1).map(cell => cell.className)])"
    assert light.eval_on_selector_all(".grid tbody tr", cells) == [
        ["a", "passed", "failed"],
        ["b", "passed", "passed redefined"],
        ["gone", "passed", "absent"],
    ]
    assert [chart.locator(".line").count() for chart in light.locator(".chart").all()] == [4, 3]
    assert light.text_content(".node.active .name") == "d"
    colour = "getComputedStyle(document.body).backgroundColor"
    assert light.evaluate(colour) != dark.evaluate(colour)
    assert is_no_wider_than_the_window(dark)
    assert "default-src 'none'" in light.get_attribute(
        "[http-equiv=Content-Security-Policy]", "content"
    )

    output = light.get_by_text("Be kind.|say a", exact=True)
    assert not output.is_visible()
    for _ in range(12):
        if light.evaluate("document.activeElement.textContent") != "Transcript":
            light.keyboard.press("Tab")
    light.keyboard.press("Enter")
    assert output.is_visible()


def test_errors_and_cases_still_to_run_are_not_shown_as_failures(evaluable, server, show):
    server.answer = lambda asked: Raw(400, {})
    evaluable.commit(suite(*(case(name) for name in "abcdef")))
    evaluate(evaluable, code=1)
    server.answer = as_usual
    evaluable.commit(directive("Be kind."))
    evaluable.run("eval", "s", "--shard", "1/2")
    tab = show(evaluable)
    assert set(tab.eval_on_selector_all(".grid td", "all => all.map(one => one.className)")) == {
        "error",
        "passed",
        "pending",
    }
    assert tab.text_content("summary .badge") == "incomplete"
    assert "* incomplete" in evaluable.run("report").out


def test_the_gke_history_renders(repo, show):
    repo.syncd("import", "skill", public_data("gke-upgrades-skill"))
    repo.commit()
    tab = show(repo)
    assert (tab.locator(".grid tbody tr").count(), tab.locator(".grid th[scope=col]").count()) == (
        40,
        32,
    )
    assert tab.locator(".chart .baseline").count() == 1
    assert is_no_wider_than_the_window(tab)


def test_an_empty_logbook_says_what_to_do(repo, show):
    assert "syncd init --starter" in show(repo).inner_text("main")
    repo.commit(directive("Be brief.") | suite(case("a"), subject={"command": ["cat"]}))
    assert "Waiting for a first run: s." in show(repo).inner_text("main")


def test_a_large_logbook_gives_a_page_of_a_few_megabytes(evaluable):
    evaluable.commit(suite(case("a", {"contains": "absent"})))
    evaluate(evaluable)
    report = evaluable.syncd("report")
    (one,) = report["suites"]
    rates = [number / 101 for number in range(100)]
    one["iterations"] = [one["iteration"] | {"number": number + 1} for number in range(100)]
    one["categories"] = [
        {"category": f"k{n}", "pass_rates": rates, "avg_tokens": rates} for n in range(20)
    ]
    row = one["cases"][0] | {"statuses": ["failed"] * 100, "pass_rates": rates}
    one["cases"] = [row | {"case": f"c{number}"} for number in range(1_000)]
    one["failures"][0]["transcript"][-1]["text"] = "x" * 20_000
    one["failures"] *= 10
    for count, most in ((1, 2_000_000), (100, 6_000_000)):
        made = page(report | {"suites": [one] * count})
        assert len(made) < most
        assert re.search(rb"Showing \d+ of 1,000 cases", made)
