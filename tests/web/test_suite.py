"""The pages of a suite, in process."""

import html
import re

import pytest

from tests.evals.suites import case, directive, evaluate, python, suite
from tests.models import Raw, openai, verdict
from tests.report.conftest import evaluable  # noqa: F401
from tests.repos import public_data

MARKUP = """"'></pre></textarea><script>x()</script><em>&lt;"""


def read(page):
    """Return a page's text, with single spaces."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


def list_cases(page):
    return re.findall(r"<p><code>(.*?)</code>", page)


@pytest.fixture
def changed(evaluable):  # noqa: F811
    """Two iterations: `a` regresses, `b` improves, `c` stays, and `gone` is removed."""
    kept = [
        case("a", {"contains": "brief"}, category="style"),
        case("b", {"contains": "kind"}, category="tone"),
        case("c", category="tone"),
    ]
    evaluable.commit(suite(*kept, case("gone"), baseline=True))
    evaluate(evaluable)
    evaluable.commit(directive("Be kind.") | suite(*kept, baseline=True))
    evaluate(evaluable)
    return evaluable


def test_cases_are_labelled_by_their_prompts(changed, ui):
    assert re.findall(r">(say \w+)</a>", ui.get("/suites/s")) == ["say a", "say b", "say c"]


def test_the_trend_has_each_category(changed, ui):
    assert "style 0% tone 100%" in read(ui.get("/suites/s").replace("<li>", " "))


def test_filters_choose_cases(changed, ui):
    expected = {
        "status=failed": ["a"],
        "status=improved": ["b"],
        "category=tone": ["b", "c"],
        "q=SAY+c": ["c"],
        "status=failed&iteration=1": ["b"],
        "status=failed&category=tone": [],
    }
    assert {query: list_cases(ui.get(f"/suites/s?{query}")) for query in expected} == expected


def test_many_cases_are_paged(evaluable, ui):  # noqa: F811
    evaluable.commit(suite(*(case(f"c{number}") for number in range(52))))
    evaluate(evaluable)
    assert list_cases(ui.get("/suites/s?page=2")) == ["c50", "c51"]


def test_any_output_opens(changed, ui):
    expected = {
        "case=c": "Be kind.|say c",
        "case=c&iteration=1": "Be brief.|say c",
        "case=c&baseline=1": "|say c",
    }
    pages = {query: ui.get(f"/suites/s/output?{query}") for query in expected}
    outputs = {query: re.search(r'"answer".*\n(.*)</pre>', pages[query])[1] for query in pages}
    assert outputs == expected


def test_what_is_not_there_is_not_found(changed, ui):
    for path in ("x", "s?iteration=9", "s/output", "s/output?case=a&repeat=2", "s/compare?after=9"):
        assert 'data-code="not-found"' in ui.get(f"/suites/{path}", status=404)


def test_side_by_side_has_the_statistics_of_compare(changed, ui):
    low, high = (max(min(end, 1), -1) * 100 for end in changed.syncd("compare", "s")["interval"])
    text = read(ui.get("/suites/s/compare"))
    assert "Inconclusive 1 improved, 1 regressed" in text
    assert f"{low:+.1f} to {high:+.1f}" in text


def test_side_by_side_has_the_change_in_the_instructions(changed, ui):
    changed.commit(directive("Be kind.\nCite sources.\n"))
    evaluate(changed)
    assert "<ins>Cite sources.</ins>" in ui.get("/suites/s/compare")


def test_side_by_side_puts_what_changed_first(changed, ui):
    kinds = re.findall(r"<summary data-row><span[^>]*>(\w+)", ui.get("/suites/s/compare"))
    assert kinds == ["regressed", "improved", "removed", "unchanged"]


def test_side_by_side_has_both_outputs(changed, ui):
    page = ui.get("/suites/s/compare?only=regressed")
    assert re.findall(r"\n(.*)</pre>", page) == ["Be brief.|say a", "Be kind.|say a"]


def test_another_subject_can_be_set_beside_the_suites_own(changed, ui):
    other = evaluate(changed, "--with", "subject")["iteration"]["short_id"]
    assert "with subject" in ui.get("/suites/s")
    text = read(ui.get(f"/suites/s/compare?before=2&after={other}"))
    assert "s+subject, iteration 1" in text
    assert "is removed" not in text


def test_iterations_are_listed_latest_first(changed, ui):
    assert re.findall(r">Iteration (\d)</a>", ui.get("/suites/s/iterations")) == ["2", "1"]


def test_a_suite_with_no_results_says_what_to_run(evaluable, ui):  # noqa: F811
    evaluable.commit(suite(case("a")))
    assert "syncd eval s" in ui.get("/suites/s")


def test_an_error_is_shown_in_place_of_the_output(evaluable, server, ui):  # noqa: F811
    server.answer = lambda asked: Raw(400, {})
    evaluable.commit(suite(case("a")))
    evaluate(evaluable, code=1)
    assert "ended in an error before there was an output" in ui.get("/suites/s/output?case=a")


def test_an_output_has_the_files_that_it_wrote(evaluable, ui):  # noqa: F811
    command = python("open('plan.md', 'w').write('Step one')")
    evaluable.commit(suite(case("a"), subject={"command": command}))
    evaluate(evaluable)
    assert "plan.md Step one" in read(ui.get("/suites/s/output?case=a"))


def test_an_output_has_its_tool_calls(evaluable, server, ui):  # noqa: F811
    call = {"id": "1", "function": {"name": "search", "arguments": '{"query": "owls"}'}}
    server.answer = lambda asked: Raw(200, openai("a", "tool_calls", tool_calls=[call]))
    tools = [{"name": "search", "description": "Search", "parameters": {"type": "object"}}]
    evaluable.commit(suite(case("a"), subject={"model": "subject", "tools": tools}))
    evaluate(evaluable)
    assert "search owls" in read(ui.get("/suites/s/output?case=a"))


def test_markup_stays_text(evaluable, server, ui):  # noqa: F811
    server.answer = lambda asked: verdict(False, MARKUP) if asked.is_for_the_judge else MARKUP
    evaluable.commit(suite(case("a", MARKUP, prompt=MARKUP, category=MARKUP), case(MARKUP)))
    evaluate(evaluable)
    evaluable.commit(directive(f"{MARKUP}\nmore\n"))
    evaluate(evaluable, "--note", MARKUP)
    evaluable.syncd("feedback", "s/a", MARKUP, "--verdict", "pass")
    for path in ("", "/iterations", "/compare", "/output?case=a"):
        page = ui.get(f"/suites/s{path}")
        assert MARKUP in html.unescape(page)
        assert not re.search(r"<em>|<script>| style=", page)


def test_an_import_without_outputs_says_so(repo, ui):
    repo.syncd("import", "skill", public_data("gke-upgrades-skill"))
    repo.commit()
    for path in ("", "/judge", "/output?case=8&iteration=8", "/compare?before=7&after=8"):
        assert "imported without its output" in ui.get(f"/suites/gke-upgrades{path}")


def test_a_run_imported_with_totals_only_takes_the_prompt_of_its_case(repo, ui):
    repo.syncd("import", "skill", public_data("gke-upgrades-skill"))
    assert "Cassandra ring" in ui.get("/suites/gke-upgrades/output?case=8&iteration=32")


@pytest.mark.parametrize("view", ["", "/compare"])
def test_a_case_with_no_prompt_is_named_once(repo, ui, view):
    cases = [{"id": "straight-through", "assertions": [{"ends": "completed"}]}]
    walks = {"subject": {"path": "p"}, "cases": cases}
    repo.commit({"directives/d.yaml": "description: D\n"})
    for retries in (1, 2):
        path = {"steps": [{"directive": "d", "max_retries": retries}]}
        repo.commit({"paths/p.yaml": path, "evals/walks.yaml": walks})
        repo.syncd("eval", "walks")
    assert ui.get(f"/suites/walks{view}").count(">straight-through") == 1
