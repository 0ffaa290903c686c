"""What only a real client can show: how it compacts, borrows hooks, and is sent back."""

import json

import pytest

from tests.agents.harness import apis
from tests.agents.harness.actions import Say, Shell, Syncd, Write
from tests.repos import eventually

STEP = "May change: tests/"
REFUSAL = "do not stop yet"
START_UNSEEN = Shell("syncd start fix > /dev/null")
FREE_HAND = {
    "claude": ["--allowedTools", "Bash"],
    "codex": ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"],
    "gemini": ["--yolo"],
    "opencode": [],
    "copilot": ["--allow-all-tools"],
}
# The tokens that make each client compact.
NEARLY_FULL = dict.fromkeys(FREE_HAND, 985_000) | {"copilot": 110_000}


def set_up(shop, *clients):
    shop.syncd("init", "--no-hooks", "--no-editor", *(f"--agent={name}" for name in clients))
    shop.commit()


@pytest.fixture
def repo(shop):
    """The sandbox works in the shop."""
    return shop


def count_in_last_request(model, text):
    return json.dumps(model.requests[-1]).count(text)


def limit_opencodes_context(sandbox):
    file = sandbox.home / ".config/opencode/opencode.json"
    settings = json.loads(file.read_text())
    settings["provider"]["scripted"]["models"]["actor"]["limit"] = {"context": 9000, "output": 100}
    file.write_text(json.dumps(settings))


@pytest.mark.parametrize("client", FREE_HAND)
def test_the_step_is_given_again_after_a_compaction(shop, sandbox, client, monkeypatch):
    def with_tokens(tokens, action):
        def act(_request):
            monkeypatch.setattr(apis, "INPUT_TOKENS", tokens)
            return action

        return act

    set_up(shop, client)
    limit_opencodes_context(sandbox)
    model = sandbox.model
    model.script(with_tokens(200, Say("<summary>It began.</summary>")), when="a detailed summary")
    model.script(START_UNSEEN, Shell("seq 2000"))
    if client == "gemini":  # It compresses only whole turns, and a refused stop begins a new one.
        model.script(Say("Finished."))
    model.script(with_tokens(NEARLY_FULL[client], Shell("pwd")))
    model.script(with_tokens(200, Shell("ls")), Shell("syncd stop > /dev/null"))
    sandbox.ask(client, "Mend the total.", *FREE_HAND[client])
    assert count_in_last_request(model, STEP) == 1


def test_copilot_is_not_spoken_to_twice_through_the_hooks_of_other_clients(shop, sandbox):
    set_up(shop, "claude", "copilot", "vscode")
    sandbox.model.script(Write(shop.path / "src/tax.py"), Syncd("start", {"path": "fix"}))
    sandbox.ask("copilot", "Mend the total.", *FREE_HAND["copilot"])
    texts = ("No walk is under way.", "and no walk is under way", REFUSAL)
    assert [count_in_last_request(sandbox.model, text) for text in texts] == [1, 1, 3]


def test_an_opencode_that_stays_up_is_sent_back_to_work(shop, sandbox):
    set_up(shop, "opencode")
    sandbox.model.script(START_UNSEEN)
    server = sandbox.start("opencode", "serve", "--port", "4096")
    assert any("listening" in line for line in server.stdout)
    sandbox.ask("opencode", "Mend the total.", "--attach", "http://127.0.0.1:4096")
    assert eventually(lambda: count_in_last_request(sandbox.model, REFUSAL) == 3, 120)
