"""What is exported reaches the model, in the real clients."""

import json
import re

import pytest

from tests.agents.harness.actions import Search, Shell, Use
from tests.repo.export.exporting import (
    ALWAYS,
    EVERYTHING,
    IN_FOLDER,
    MANUAL_SKILL,
    PATH,
    SCOPED,
    SUBAGENT,
    export,
    set_up,
)


def count_told(sandbox, text, request=-1):
    return json.dumps(sandbox.model.requests[request]).count(text)


def read_app(repo, client):
    file = str(repo.path / "api/app.py")
    return {
        "claude": Use("Read", {"file_path": file}),
        "gemini": Use("read_file", {"file_path": file}),
        "opencode": Use("read", {"filePath": file}),
        "copilot": Use("view", {"path": file}),
    }[client]


@pytest.mark.parametrize("clients", [["claude"], ["codex"], ["claude", "codex"]])
def test_a_cursor_rule_reaches_the_model_once(repo, sandbox, clients):
    set_up(repo, ALWAYS)
    export(repo, *clients)
    for client in clients:
        sandbox.ask(client, "Hello.")
        assert count_told(sandbox, "Indent with tabs.") == 1


def test_claude_gets_a_scoped_rule_when_it_reads_a_match(repo, sandbox):
    set_up(repo, SCOPED)
    export(repo, "claude")
    sandbox.model.script(read_app(repo, "claude"))
    sandbox.ask("claude", "Read it.")
    assert count_told(sandbox, "Type every function.", request=0) == 0
    assert count_told(sandbox, "Type every function.") == 1


def test_codex_is_told_where_a_scoped_rule_is(repo, sandbox):
    def follow_index(request):
        line = re.search(r"files that match `\*\.py`, read `([^`]+)`", json.dumps(request))
        return Shell(f"cat {line[1]}")

    set_up(repo, SCOPED)
    export(repo, "codex")
    sandbox.model.script(follow_index)
    sandbox.ask("codex", "Edit app.py.")
    assert count_told(sandbox, "Type every function.", request=0) == 0
    assert count_told(sandbox, "Type every function.") == 1


def test_codex_gets_a_folders_rule_in_that_folder(repo, sandbox):
    set_up(repo, IN_FOLDER)
    export(repo, "codex")
    sandbox.ask("codex", "Hello.", folder=repo.path / "api")
    assert "-->\\nVersion every route." in json.dumps(sandbox.model.requests[0])


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_path_is_offered_but_a_manual_skill_is_not(repo, sandbox, client):
    set_up(repo, PATH | MANUAL_SKILL)
    export(repo, client)
    sandbox.ask(client, "Hello.")
    assert sandbox.model.was_told("- mend-bug")
    assert not sandbox.model.was_told("- ship")


@pytest.mark.parametrize("client", ["codex", "opencode"])
def test_a_subagent_is_offered(repo, sandbox, client):
    set_up(repo, SUBAGENT)
    export(repo, client)
    if client == "codex":  # It holds the tool back until the model searches for it.
        sandbox.model.script(Search("spawn agent"))
    sandbox.ask(client, "Hello.")
    assert sandbox.model.was_told("Finds faults.")


@pytest.mark.parametrize("client", ["gemini", "opencode", "copilot"])
def test_the_other_clients_get_rules_and_paths(repo, sandbox, client):
    set_up(repo, EVERYTHING)
    export(repo, client)
    sandbox.model.script(read_app(repo, client))
    sandbox.ask(client, "Read it.")
    assert count_told(sandbox, "Indent with tabs.\\n") == 1
    assert count_told(sandbox, "Version every route.") > count_told(sandbox, "Version every", 0)
    assert sandbox.model.was_told("Mend a reported bug.")
    assert not sandbox.model.was_told("Ship a release.")
