"""`syncd improve --prune`."""

import pytest

from syncd.improve.sections import list_sections
from tests.evals.suites import case, directive, suite
from tests.improve.shouting import shouting_suite

TEXT = "# Answers\n\n## Voice\nSHOUT.\n\n## Manners\nSay please, and say thank you.\n"


@pytest.fixture
def repo(repo):
    repo.commit(directive(TEXT))
    return repo


def test_each_section_has_what_it_costs_and_earns(repo):
    rows = [
        (row["title"], row["tokens"], row["comparison"]["interval"])
        for row in repo.syncd("improve", "s", "--prune")["sections"]
    ]
    assert rows == [("Voice", 4, [1, 1]), ("Manners", 11, [0, 0])]


def test_a_limit_stops_it_where_the_next_run_goes_on(repo, server):
    first = repo.syncd("improve", "s", "--prune", "--max-calls", "30", code=1)
    second = repo.syncd("improve", "s", "--prune", "--max-calls", "30")
    assert (first["calls"], second["calls"], len(server.asked)) == (24, 12, 36)


def test_a_heading_in_a_fence_starts_no_section():
    sections = list_sections("Intro.\n\n# One\n```\n# comment\n```\n\nTwo\n---\nText.")
    assert [section.title for section in sections] == ["Intro.", "One", "Two"]


def test_a_text_with_no_headings_is_cut_into_paragraphs():
    assert [section.rest for section in list_sections("One.\n\nTwo.")] == ["Two.", "One."]


def test_a_section_that_mends_many_cases_and_breaks_one_is_better(repo):
    cases = shouting_suite()["evals/s.yaml"]["cases"]
    repo.commit(suite(*cases, case("quiet", {"regex": "quiet"}), deterministic=True))
    voice = repo.syncd("improve", "s", "--prune")["sections"][0]["comparison"]
    assert (voice["verdict"], voice["harms"]) == ("better", ["quiet does worse"])
