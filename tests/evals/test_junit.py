"""Results as JUnit XML."""

import json
from xml.etree import ElementTree

import pytest

from tests.evals.suites import case, suite


@pytest.fixture
def junit(repo, server):
    """The XML of four cases, which pass, fail, end in an error and assert nothing."""
    server.answer = lambda asked: "No verdict" if asked.is_for_the_judge else "\x00<b>&]]>"
    cases = [
        case("ok", {"contains": "b"}),
        case('"bad" <case>'),
        case("odd", "Judged"),
        {"id": "none", "prompt": "p"},
    ]
    repo.commit(suite(*cases))
    assert json.loads(repo.run("eval", "--json", "--junit", "out/junit.xml").out)["ok"] is False
    return ElementTree.parse(repo.path / "out/junit.xml").getroot()


def test_each_outcome_is_counted(junit):
    expected = {"tests": "4", "failures": "1", "errors": "1", "skipped": "1"}
    assert {name: junit.get(name) for name in expected} == expected


def test_markup_stays_text(junit):
    assert junit.find(".//failure/..").get("name") == '"bad" <case>'
    assert "<b>&]]>" in junit.find(".//failure").text
