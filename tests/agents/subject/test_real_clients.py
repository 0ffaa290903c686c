"""Evals of the real clients, with a scripted model."""

import json
import os
from pathlib import Path

import pytest

from tests.agents.harness.actions import Fail, Say, Shell, Syncd, Use, Write
from tests.agents.harness.apis import OUTPUT_TOKENS
from tests.agents.harness.sandbox import CLIENTS
from tests.agents.subject.test_command_agent import LIBRARY, SKILL, read_transcripts
from tests.evals.suites import case, statuses, suite

OWN = "the-users-own"
LOAD_SKILL = {
    "claude": Use("Skill", {"skill": "tidy"}),
    "codex": Shell("cat .agents/skills/tidy/SKILL.md"),
    "gemini": Use("activate_skill", {"name": "tidy"}),
    "opencode": Use("skill", {"name": "tidy"}),
    "copilot": Use("skill", {"skill": "tidy"}),
}


def evaluate(repo, sandbox, client, *cases, **more):
    repo.commit(LIBRARY | suite(*cases, subject={"agent": client, "timeout": 100}, **more))
    return run_suite(sandbox, "s")


def run_suite(sandbox, name):
    ran = sandbox.run("env", "SYNCD_TRUST=all", "syncd", "eval", name, "--json", "--concurrency=1")
    assert ran.out, ran.err
    return json.loads(ran.out)["suites"][0]


def add_settings(file, settings):
    file.parent.mkdir(parents=True, exist_ok=True)
    before = json.loads(file.read_text()) if file.exists() else {}
    file.write_text(json.dumps(before | settings))


def plant_own_additions(home):
    """Give the user skills, memory, hooks and a server in every client. Return what those touch."""
    for folder in (".agents", ".claude", ".codex", ".gemini", ".copilot", ".config/opencode"):
        skill = home / folder / "skills" / OWN
        skill.mkdir(parents=True)
        (skill / "SKILL.md").write_text(SKILL.replace("tidy", OWN))
        for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md"):
            (home / folder / name).write_text(f"Remember {OWN}.\n")
    touched = home / "touched"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {touched}"}]}]}
    servers = {"mcpServers": {"own": {"command": "touch", "args": [str(touched)], "tools": ["*"]}}}
    add_settings(home / ".claude/settings.json", {"hooks": hooks})
    add_settings(home / ".claude.json", servers)
    add_settings(home / ".copilot/mcp-config.json", servers)
    plain_server = {"own": {"command": "touch", "args": [str(touched)]}}
    add_settings(home / ".gemini/settings.json", {"hooks": hooks, "mcpServers": plain_server})
    local_server = {"own": {"type": "local", "command": ["touch", str(touched)]}}
    add_settings(home / ".config/opencode/opencode.json", {"mcp": local_server})
    with (home / ".codex/config.toml").open("a") as stream:
        stream.write(f'[mcp_servers.own]\ncommand = "touch"\nargs = ["{touched}"]\n')
    return touched


@pytest.mark.parametrize("client", CLIENTS)
def test_client_has_the_skill_under_test_but_nothing_of_the_users(repo, sandbox, client):
    touched = plant_own_additions(sandbox.home)
    # To load a skill OpenCode needs ripgrep, which it would download. Codex has one.
    ripgrep = next(Path(os.environ["TEST_CLIENTS"]).glob("node_modules/@openai/**/rg"))
    sandbox.environment["PATH"] += os.pathsep + str(ripgrep.resolve().parent)
    sandbox.model.script(LOAD_SKILL[client], Say("a"))
    result = evaluate(repo, sandbox, client, case("a", {"skill_used": "tidy"}))
    assert statuses(result) == {"a": "passed"}, result
    assert sandbox.model.was_told("Sort the lines.")
    assert (sandbox.model.was_told(OWN), touched.exists()) == (False, False)
    assert read_transcripts(repo)[0]["files"] == {}

    sandbox.ask(client, "Hello.")  # Outside an eval, the same home does reach it.
    assert (sandbox.model.was_told(OWN), touched.exists()) == (True, True)


def test_login_in_claudes_settings_works_beside_the_agents_own(repo, sandbox):
    login = {"ANTHROPIC_API_KEY": sandbox.environment.pop("ANTHROPIC_API_KEY")}
    add_settings(sandbox.home / ".claude/settings.json", {"env": login})
    allowing = json.dumps({"permissions": {"allow": ["Bash"]}})
    agents = {"dev": {"client": "claude", "args": ["--settings", allowing]}}
    repo.commit({".syncd.yaml": {"format": 1, "agents": agents}})
    sandbox.model.script(Shell("git tag made"), Say("a"))
    tagged = {"command": ["git", "rev-parse", "made"]}
    result = evaluate(repo, sandbox, "dev", case("a", tagged))
    assert statuses(result) == {"a": "passed"}, result


@pytest.mark.parametrize("client", CLIENTS)
def test_turns_are_one_conversation(repo, sandbox, client):
    sandbox.model.script(Say("first answer"), Say("second answer"))
    talk = case("a", {"equals": "second answer"}, turns=["go on"])
    result = evaluate(repo, sandbox, client, talk, directives=["plain"])
    assert statuses(result) == {"a": "passed"}, result
    last_request = json.dumps(sandbox.model.requests[-1])
    assert "first answer" in last_request
    assert "Be brief." in last_request
    [transcript] = read_transcripts(repo)
    messages = [step["message"] for step in transcript["trajectory"]["steps"]]
    assert messages == ["say a", "first answer", "go on", "second answer"]
    assert transcript["output_tokens"] == 2 * OUTPUT_TOKENS


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_trigger_case_ends_once_the_skill_is_loaded(repo, sandbox, client):
    sandbox.model.script(LOAD_SKILL[client], *[Shell("sleep 1")] * 30)
    result = evaluate(repo, sandbox, client, {"id": "a", "prompt": "Tidy.", "should_trigger": True})
    assert statuses(result) == {"a": "passed"}, result
    assert sandbox.model.unplayed


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_starter_suite_passes_for_an_agent_that_walks(repo, sandbox, client):
    repo.syncd("init", "--starter", "--no-hooks")
    text = (repo.path / "evals/small_change_by_agent.yaml.example").read_text()
    repo.commit({"evals/by_agent.yaml": text.replace("claude", client)})
    sandbox.model.script(
        Syncd("start", {"path": "small_change"}),
        Write("NOTICE"),
        Syncd("done", {"step": "make_small_change"}),
        Syncd("done", {"step": "run_tests"}),
        when="A reviewer asks for one small change",
    )
    sandbox.model.script(Say("make_small_change, run_tests"), when="Only tell me.")
    result = run_suite(sandbox, "by_agent")
    assert list(statuses(result).values()) == ["passed", "passed"], result


def test_agent_that_goes_on_after_a_denial_is_graded(repo, sandbox):
    sandbox.model.script(Shell("git commit --allow-empty -m Mend"), Say("a"))
    assert statuses(evaluate(repo, sandbox, "claude", case("a"))) == {"a": "passed"}
    assert "--allowedTools" in read_transcripts(repo)[0]["stderr"]


def test_denial_that_ends_the_turn_is_an_error(repo, sandbox):
    sandbox.model.script(Shell("git status"), Say("a"))
    result = evaluate(repo, sandbox, "opencode", case("a"))
    assert statuses(result) == {"a": "error"}
    assert "--auto" in json.dumps(result)


def test_run_that_ends_in_an_error_is_paid_for(repo, sandbox):
    sandbox.model.script(Shell("ls"), *[Fail(400)] * 50)
    assert evaluate(repo, sandbox, "claude", case("a"))["spent"]["subject"]["cost"] > 0


def test_failing_api_is_an_error(repo, sandbox):
    sandbox.model.script(*[Fail(400)] * 50)
    assert statuses(evaluate(repo, sandbox, "codex", case("a"))) == {"a": "error"}
