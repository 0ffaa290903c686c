"""`agents` in .syncd.yaml: its checks, its approval, and what a review says of it."""

import json

import pytest

from syncd.agents.headless.conversation import Ending
from syncd.base.errors import Refusal
from syncd.core.definitions.agents import CLIENT_NAMES
from syncd.core.diff.config import diff_config
from tests.repos import PROJECT

DEV = {"client": "claude", "model": "sonnet", "args": ["--settings", "ci.json"]}


@pytest.fixture(autouse=True)
def installed(replay):
    replay.install("claude")


def find_refusal(talk, name, is_typed=True):
    try:
        talk.require_ready(name, is_typed)
    except Refusal as refusal:
        return refusal
    return None


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("{}", "give `client` or `command`"),
        ("{client: claud}", "claude"),
        ("{client: claude, command: [a]}", "not both"),
        ("{command: [a], args: [b]}", "add them to `command`"),
        ("{command: [a], model: b}", "`model` is for a `client`"),
        ("{command: my-agent --fast}", "list"),
        ("{client: claude, args: [--allowedTools Bash]}", 'write "--allowedTools", "Bash"'),
        ("{client: gemini, args: [-o, json]}", "remove `-o`"),
        ("{client: codex, model: a, args: [--model=b]}", "keep one"),
        ("{command: [a], inputs: [missing]}", "no file or folder `missing`"),
    ],
)
def test_check_says_what_is_wrong_with_an_entry(repo, entry, words):
    repo.write({".syncd.yaml": f"format: 1\nagents:\n  dev: {entry}\n"})
    [diagnostic] = repo.diagnostics()
    assert diagnostic["line"] == 3
    assert words in f"{diagnostic['message']} {diagnostic['hint']}"


def test_a_name_with_a_slash_is_an_error(repo):
    repo.write({".syncd.yaml": "format: 1\nagents:\n  a/b: {client: claude}\n"})
    [diagnostic] = repo.diagnostics()
    assert "letters, digits" in f"{diagnostic['message']} {diagnostic['hint']}"


def test_the_schema_has_the_clients_that_can_be_run():
    schema = json.loads((PROJECT / "schemas/config.schema.json").read_text())
    assert schema["$defs"]["agent"]["properties"]["client"]["enum"] == list(CLIENT_NAMES)


def test_an_unknown_name_gets_the_nearest(talk):
    talk.configure(reviewer=DEV)
    refusal = find_refusal(talk, "reviwer")
    assert (refusal.code, refusal.hint) == ("not-found", "did you mean `reviewer`?")


def test_a_broken_entry_does_not_fall_back_to_the_client_of_its_name(talk):
    talk.configure(claude={"client": "claude", "arg": ["--permission-mode", "plan"]})
    assert find_refusal(talk, "claude").code == "broken-config"


def test_a_program_that_is_not_installed_is_refused_at_once(talk):
    talk.approve(own={"command": ["no-such-agent"]})
    assert find_refusal(talk, "own").code == "no-agent"
    assert talk.run("own").ending == Ending.UNAVAILABLE


def test_a_client_that_the_user_typed_needs_no_approval(talk):
    assert find_refusal(talk, "claude") is None


def test_an_entry_needs_approval_even_under_a_clients_name(talk, repo):
    talk.configure(claude={"command": ["touch", "ran"]})
    with pytest.raises(Refusal, match="not approved"):
        talk.run("claude")
    assert not (repo.path / "ran").exists()


def test_a_client_that_a_step_names_needs_approval(talk, repo):
    step = "steps: [{directive: mend, agent: claude}]"
    repo.commit({"directives/mend.yaml": "description: Mend.", "paths/fix.yaml": step})
    assert find_refusal(talk, "claude", is_typed=False).code == "untrusted"
    [approval] = repo.syncd("trust", "--yes")
    assert approval["used_by"] == ["path:fix"]
    assert find_refusal(talk, "claude", is_typed=False) is None


def test_trust_shows_all_that_it_approves(talk, repo):
    repo.write({"ci.json": "{}"})
    talk.configure(dev=DEV)
    [approval] = repo.syncd("trust", "--list")
    assert approval["what"] == "claude --model sonnet --settings ci.json, as an unattended agent"
    assert (approval["used_by"], approval["inputs"]) == (["agent:dev"], ["ci.json"])


@pytest.mark.parametrize("change", [{"model": "opus"}, {"args": []}, {"client": "codex"}])
def test_a_changed_entry_needs_approval_again(talk, change):
    talk.approve(dev=DEV)
    talk.configure(dev=DEV | change)
    assert find_refusal(talk, "dev").code == "untrusted"


def test_a_change_to_a_file_in_args_needs_approval_again(talk, repo):
    repo.write({"ci.json": "{}"})
    talk.approve(dev=DEV)
    repo.write({"ci.json": '{"permissions": {"allow": ["Bash"]}}'})
    assert find_refusal(talk, "dev").code == "untrusted"


@pytest.mark.parametrize("argument", ["/etc", "../up", ".", "", "a\nb", "x" * 5000, "--a=", ".git"])
def test_an_argument_that_is_no_file_of_the_repository_is_no_input(talk, repo, argument):
    talk.configure(dev={"client": "claude", "args": ["--add-dir", argument]})
    assert repo.syncd("trust", "--list")[0]["inputs"] == []


def test_approving_a_command_does_not_approve_the_client_as_an_agent(talk):
    talk.approve(own={"command": ["claude"]})
    assert find_refusal(talk, "claude", is_typed=False).code == "untrusted"


def test_a_review_names_a_change_to_an_agent():
    old = {"agents": {"dev": {"client": "claude"}}}
    new = {"agents": {"dev": {"client": "claude", "args": ["--yolo"]}, "own": {"command": ["a"]}}}
    assert [difference.text for difference in diff_config(old, new)] == [
        'the agent dev: args is now ["--yolo"]',
        "the agent own is new",
    ]
