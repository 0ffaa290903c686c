"""Evals and reviews of included directives."""

import json

import pytest

from tests.evals.suites import case, evaluate
from tests.review.branches import commit_to_base, review

FILE = ".cursor/rules/style.mdc"


def rule(fields="globs: src/*.ts", text="Be brief."):
    return {FILE: f"---\ndescription: Style\n{fields}\n---\n{text}\n"}


@pytest.fixture
def configure(server):
    return lambda *patterns: {".syncd.yaml": server.config() | {"include": list(patterns)}}


@pytest.fixture
def repo(repo, configure):
    repo.commit(configure(".cursor/rules") | rule())
    repo.git("checkout", "-qb", "topic")
    return repo


@pytest.fixture
def measured(repo):
    cases = [case("c", {"contains": "brief"})]
    suite = {"directives": ["style"], "subject": {"model": "subject"}, "cases": cases}
    commit_to_base(repo, {"evals/s.yaml": suite})
    evaluate(repo)
    return repo


def list_stale(repo):
    return [suite["suite"] for suite in review(repo)["results"] if suite["stale"]]


@pytest.mark.parametrize(
    "fields, words, weakens",
    [
        ("globs: src/*.{ts,js}", "more files", False),
        ("globs: src/a*.ts", "fewer files", True),
        ("globs:", "no longer applies to src/*.ts", True),
        ("alwaysApply: true", "now always applies", False),
        ("globs: src/*.ts\ndisable-model-invocation: true", "only a person", True),
    ],
)
def test_a_change_of_reach_is_told(repo, fields, words, weakens):
    repo.commit(rule(fields))
    reviewed = review(repo)
    [change] = reviewed["changes"]
    [detail] = change["details"]
    assert words in detail["text"]
    assert bool(reviewed["weakened"]) == weakens


@pytest.mark.parametrize("fields", ["alwaysApply: true", "disable-model-invocation: true"])
def test_dropping_a_flag_weakens(repo, fields):
    commit_to_base(repo, rule(fields))
    repo.commit(rule(""))
    assert [weakening["name"] for weakening in review(repo)["weakened"]] == ["style"]


def test_another_spelling_of_a_scope_is_no_change(repo):
    repo.commit(rule('globs: ["/src/*.ts"]\nalwaysApply: false'))
    assert review(repo)["changes"] == []


def test_removing_include_weakens(repo, configure):
    repo.commit(configure())
    weakened = {weakening["name"]: weakening["text"] for weakening in review(repo)["weakened"]}
    assert weakened.keys() == {"style", ".syncd.yaml"}
    assert FILE in weakened[".syncd.yaml"]


def test_a_moved_file_is_a_rename(repo):
    repo.git("mv", FILE, ".cursor/rules/manner.mdc")
    repo.commit()
    assert [change["change"] for change in review(repo)["changes"]] == ["renamed"]


def test_yaml_in_a_files_place_is_no_change(repo):
    repo.commit({"directives/style.yaml": {"instructions_file": FILE}})
    assert review(repo)["changes"] == []


def test_new_text_makes_the_suite_stale(measured):
    measured.commit(rule(text="Be long."))
    assert review(measured)["changes"][0]["affects"] == ["suite:s"]
    assert list_stale(measured) == ["s"]


def test_a_new_scope_leaves_results_current(measured):
    measured.commit(rule("globs: lib/**"))
    assert list_stale(measured) == []


def test_blame_shows_the_edit_of_an_included_file(measured):
    measured.commit(rule(text="Be long."))
    measured.run("eval")
    assert "+Be long." in json.dumps(measured.syncd("blame", "s/c"))
