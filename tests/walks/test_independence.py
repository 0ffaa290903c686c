import json

import pytest

from syncd.base.actor import could_be_same

MANUAL = {"id": "fine", "description": "It is fine.", "verification_method": "manual"}


def define(repo, write=None, check=None):
    steps = [
        {"id": "write", "directive": "d", **(write or {})},
        {"id": "check", "directive": "d", "independent_of": ["write"], **(check or {})},
    ]
    repo.commit({"directives/d.yaml": "description: D\n", "paths/p.yaml": {"steps": steps}})


def begin(repo, **keys):
    define(repo, **keys)
    repo.syncd("start", "p")


def read_last_record(repo):
    return json.loads(repo.column("select body from records order by id desc limit 1")[0])


@pytest.fixture
def written(repo, be):
    begin(repo)
    be("ann")
    repo.syncd("done", "write")
    return repo


@pytest.mark.parametrize(
    ("variables", "actor"),
    [
        ({}, "Test <test@example.invalid>"),
        ({"SYNCD_AGENT": " "}, "Test <test@example.invalid>"),
        ({"SYNCD_AGENT": "ann", "CODEX_THREAD_ID": "7"}, "ann"),
        ({"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "7"}, "claude/7"),
        ({"CODEX_THREAD_ID": "7", "CLAUDE_CODE_SESSION_ID": "8"}, "codex/7"),
        ({"GEMINI_CLI": "1"}, "gemini"),
        ({"SYNCD_AGENT": "a\nb\udcff"}, "a b?"),
        ({"SYNCD_AGENT": "a" * 999}, "a" * 197 + "..."),
        ({"SYNCD_AGENT": "bot hush-hush", "GH_TOKEN": "hush-hush"}, "bot [masked]"),
    ],
)
def test_a_record_says_who_acted(repo, monkeypatch, variables, actor):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    repo.syncd("state", "set", "a=1")
    assert read_last_record(repo)["actor"] == actor


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("codex/7 (model a)", "codex/7", True),
        ("codex/7 (model a)", "codex/8 (model a)", False),
        ("gemini/7", "gemini", True),
        ("ann", "anne", False),
    ],
)
def test_actors_are_the_same_unless_something_tells_them_apart(first, second, is_same):
    assert could_be_same(first, second) == is_same


@pytest.mark.parametrize("outcome", ["success", "failure"])
def test_the_writer_is_refused(written, outcome):
    error = written.refused("done", "check", "--outcome", outcome)
    assert (error["code"], error["did"], error["actor"]) == ("same-agent", "write", "ann")


def test_a_refusal_records_nothing(written):
    before = read_last_record(written)
    written.refused("done", "check")
    assert read_last_record(written) == before


def test_another_agent_may_check(written, be):
    be("bob")
    assert written.syncd("done", "check")["status"] == "completed"


def test_the_step_shows_the_rule(written):
    assert written.syncd("next")["directive"]["independent_of"] == ["write"]


def test_the_writer_is_warned_before_it_begins_the_check(repo):
    begin(repo)
    assert "another agent" in repo.syncd("done", "write")["warnings"][0]


def test_agents_that_nothing_tells_apart_are_one(repo):
    begin(repo)
    repo.syncd("done", "write")
    assert repo.refused("done", "check")["code"] == "same-agent"


def test_a_failed_try_counts(repo, be):
    begin(repo)
    be("ann")
    repo.run("done", "write", "--outcome", "failure")
    be("bob")
    repo.syncd("done", "write")
    be("ann")
    assert repo.refused("done", "check")["code"] == "same-agent"


def test_work_in_a_restarted_walk_counts(written, be):
    be("bob")
    written.syncd("start", "p", "--reason", "Again")
    written.syncd("start", "p", "--reason", "And again")
    written.syncd("done", "write")
    be("ann")
    assert written.refused("done", "check")["code"] == "same-agent"


def test_work_in_a_completed_walk_does_not_count(written, be):
    be("bob")
    written.syncd("done", "check")
    written.syncd("start", "p")
    written.syncd("done", "write")
    be("ann")
    assert written.syncd("done", "check")["status"] == "completed"


def test_redacting_does_not_hide_who_wrote(written):
    written.syncd("redact", read_last_record(written)["id"], "--reason", "Oops")
    assert written.refused("done", "check")["code"] == "same-agent"


def test_to_skip_a_step_is_not_to_do_it(repo):
    begin(repo, write={"required": False})
    repo.syncd("done", "write", "--outcome", "skip")
    assert repo.syncd("done", "check")["status"] == "completed"


def test_the_writer_may_skip_an_optional_check(repo):
    begin(repo, check={"required": False})
    repo.syncd("done", "write")
    assert repo.syncd("done", "check", "--outcome", "skip")["status"] == "completed"


def test_the_writer_may_not_edit_files_and_call_that_a_skip(repo):
    begin(repo, check={"required": False})
    repo.syncd("done", "write")
    repo.write({"checked.txt": "by the writer"})
    assert repo.refused("done", "check", "--outcome", "skip")["code"] == "same-agent"


def test_to_sign_a_step_off_is_not_to_do_it(repo, be):
    begin(repo, write={"acceptance_criteria": [MANUAL]})
    be("ann")
    repo.syncd("done", "write")
    be("bob")
    repo.syncd("resolve", "write", "--accept", "--reason", "Fine")
    assert repo.syncd("done", "check")["status"] == "completed"


@pytest.mark.parametrize(("writer", "exit_code"), [("ann", 1), ("", 0)])
def test_only_a_named_writer_is_kept_from_accepting_the_check(repo, be, writer, exit_code):
    begin(repo, check={"acceptance_criteria": [MANUAL]})
    be(writer)
    repo.syncd("done", "write")
    be("bob")
    repo.syncd("done", "check")
    be(writer)
    assert repo.run("resolve", "check", "--accept", "--reason", "Fine").code == exit_code


@pytest.mark.parametrize(("name", "code"), [("wrote", "unknown-reference"), ("check", "schema")])
def test_check_reports_a_name_that_is_no_other_step(repo, name, code):
    define(repo, check={"independent_of": [name]})
    assert [found["code"] for found in repo.syncd("check", code=1)["diagnostics"]] == [code]


def test_dropping_the_rule_is_a_weakening(repo):
    define(repo)
    define(repo, check={"independent_of": []})
    [weakening] = repo.syncd("review", "HEAD~1")["weakened"]
    assert weakening["text"] == "step check: it no longer has to be independent of write"
