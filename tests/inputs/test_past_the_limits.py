"""Input far past a limit gets a clear answer, within a cap on memory and time."""

import json
import os

import pytest

from syncd.cli.guard.run import LARGEST_PAYLOAD
from syncd.lsp.messages import LARGEST_MESSAGE
from tests.evals.suites import case, directive, python, suite
from tests.inputs.capped import run_syncd_capped
from tests.repos import Repo

RULE = ".cursor/rules/a.mdc"
CHOICES = "{a,b}" * 8
MORE_THAN_THE_MEMORY = 2 * 2**30


def write_config(**keys):
    return {".syncd.yaml": {"format": 1, **keys}}


def write_rule(globs):
    return write_config(include=[RULE]) | {RULE: f"---\nglobs: {globs}\n---\nText.\n"}


def write_directive(**keys):
    return {"directives/d.yaml": {"description": "D", **keys}}


def write_calls(depth, calls):
    files = write_directive() | {"paths/p0.yaml": {"steps": ["d"]}}
    for level in range(depth):
        steps = [{"id": f"call{number}", "path": f"p{level}"} for number in range(calls)]
        files[f"paths/p{level + 1}.yaml"] = {"steps": steps}
    return files


DEFINITIONS = {
    "a large instruction file": lambda: write_rule("a" * 20_000_000),
    "globs that multiply": lambda: write_rule(",".join([f"x{CHOICES}"] * 30_000)),
    "includes that multiply": lambda: write_config(include=[f"{n}{CHOICES}" for n in range(9000)]),
    "a long pattern": lambda: write_directive(applies_to=[CHOICES + "a" * 1_000_000]),
    "a large scope": lambda: write_directive(edits=[f"{n}/" for n in range(20_000)]),
    "a long rule": lambda: write_config(require=[{"files": ["a" * 1_000_000], "paths": ["p"]}]),
    "calls that multiply": lambda: write_calls(depth=15, calls=10),
    "deep calls": lambda: write_calls(depth=200, calls=1),
}


@pytest.mark.parametrize("name", DEFINITIONS)
def test_a_definition_is_too_large(bare_repo, name):
    bare_repo.write(write_config() | DEFINITIONS[name]())
    assert "[too-large]" in run_syncd_capped(bare_repo, "check")


def test_only_the_start_of_a_huge_imported_file_is_searched(bare_repo):
    imported = ("word " * 200 + "\n") * 3000 + "- @a.md\n" * 5_000_000
    bare_repo.write(write_config(include=["CLAUDE.md"]) | {"CLAUDE.md": "@log.txt\n"})
    bare_repo.write({"log.txt": imported})
    assert "Checked 1 directive" in run_syncd_capped(bare_repo, "check")


def test_a_huge_payload_is_not_checked(repo):
    payload = b"[" * (2 * LARGEST_PAYLOAD)
    assert "is over 32 MiB" in run_syncd_capped(repo, "guard", "claude", stdin=payload)


def test_promptfoo_tests_that_multiply_are_refused(repo):
    default = {"vars": {name: list("0123456789") for name in "abcd"}}
    config = {"prompts": ["{{a}}"], "providers": ["echo"], "defaultTest": default}
    repo.write({"many.json": json.dumps(config | {"tests": [{}] * 5000})})
    assert "more than 50,000 cases" in run_syncd_capped(repo, "import", "promptfoo", "many.json")


@pytest.mark.parametrize("name", ["huge.json", "huge.yaml"])
def test_a_huge_promptfoo_file_is_not_loaded(repo, name):
    repo.write({name: ""})
    os.truncate(repo.path / name, MORE_THAN_THE_MEMORY)
    assert " MiB" in run_syncd_capped(repo, "import", "promptfoo", name)


def test_huge_settings_of_a_client_are_not_loaded(repo):
    repo.write({".mcp.json": ""})
    os.truncate(repo.path / ".mcp.json", MORE_THAN_THE_MEMORY)
    printed = run_syncd_capped(repo, "init", "--agent", "claude", "--no-hooks")
    assert ".mcp.json: it is larger than 256 MiB" in printed


def test_the_guard_lets_huge_settings_be_mended(bare_repo):
    rules = write_config(require=[{"files": ["**"], "paths": ["p"]}])
    bare_repo.commit(rules | write_directive() | {"paths/p.yaml": {"steps": ["d"]}})
    os.truncate(bare_repo.path / ".syncd.yaml", MORE_THAN_THE_MEMORY)
    payload = json.dumps({"tool_name": "Write", "tool_input": {"file_path": ".syncd.yaml"}})
    printed = run_syncd_capped(bare_repo, "guard", "claude", "PreToolUse", stdin=payload.encode())
    assert printed == ""


def test_a_huge_library_is_not_copied(repo, tmp_path):
    team = Repo.create(tmp_path / "team")
    skill = "---\nname: tidy\ndescription: Tidy.\n---\nTidy.\n"
    files = {"skills/tidy/SKILL.md": skill, "skills/tidy/data.bin": bytes(40 * 2**20)}
    team.commit(write_config(include=["skills/*/SKILL.md"]) | files)
    assert "[too-large]" in run_syncd_capped(repo, "library", "add", team.path, "--as", "org")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("open(os.environ['SYNCD_TRAJECTORY'], 'w').truncate(2**31)", "over 32 MiB"),
        ("while True: os.write(1, bytes(2**20))", "256 MiB"),
    ],
)
def test_an_agent_that_leaves_too_much_ends_in_an_error(repo, monkeypatch, code, reason):
    monkeypatch.setenv("SYNCD_TRUST", "all")
    config = write_config(agents={"own": {"command": python(f"import os\n{code}")}})
    repo.commit(config | directive("Do.") | suite(case("a"), subject={"agent": "own"}))
    assert reason in run_syncd_capped(repo, "eval", "s")


@pytest.mark.parametrize(
    ("subject", "reason"),
    [
        ({"command": ["cat"]}, "more than 2,048 MiB"),
        ({"model": "subject"}, "32,000,000 characters"),
    ],
)
def test_a_case_with_too_much_in_its_files_ends_in_an_error(
    repo, server, monkeypatch, subject, reason
):
    monkeypatch.setenv("SYNCD_TRUST", "all")
    repo.write({".syncd.yaml": server.config(), "data/0": "word " * 400_000})
    for number in range(1, 1200):
        (repo.path / f"data/{number}").symlink_to("0")
    repo.commit(directive("Do.") | suite(case("a", files=["data"]), subject=subject))
    assert reason in run_syncd_capped(repo, "eval", "s")


def frame(**message):
    body = json.dumps({"jsonrpc": "2.0"} | message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def test_the_language_server_goes_on_after_a_huge_message(repo):
    messages = [
        frame(id=1, method="initialize", params={"processId": None, "capabilities": {}}),
        frame(method="textDocument/didOpen", params="a" * LARGEST_MESSAGE),
        frame(id="last", method="shutdown"),
        b"Content-Length: 9999999999999\r\n\r\n",
    ]
    printed = run_syncd_capped(repo, "lsp", "--stdio", stdin=b"".join(messages))
    assert "skipped a message" in printed and '"id": "last"' in printed
