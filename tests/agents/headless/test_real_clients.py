import atif
import pytest

from tests.agents.harness.actions import Say, Shell, Syncd, Write
from tests.agents.harness.sandbox import CLIENTS
from tests.agents.headless.real import COMMIT, converse, use_shell

CONFIG = """
format: 1
services:
  shop: {base_url: "https://shop.example", token_env: SHOP_TOKEN}
"""
# It passes only if the server runs in the worktree, with the variables.
PATH = """
steps:
  - directive: mend
    acceptance_criteria:
      - id: mended
        description: It is mended.
        check:
          command: [sh, -c, 'test -f mended -a "$SYNCD_AGENT $SHOP_TOKEN $SHOP_MODE" = "dev/1 a b"']
"""
# Too long for one argument, and with what a command line or a client might take for its own.
PROMPT = '--help "Mend" it, $HOME `id` @pytest.fixture \u2603\n' + "More words. " * 12_000 + "End."


@pytest.mark.parametrize("client", CLIENTS)
def test_a_bare_client_walks_in_a_new_worktree_with_no_set_up(repo, sandbox, client):
    repo.commit(
        {
            ".syncd.yaml": CONFIG,
            "directives/mend.yaml": "description: Mend.",
            "paths/fix.yaml": PATH,
        }
    )
    repo.syncd("trust", "--yes")
    worktree = repo.worktree("linked")
    worktree.syncd("start", "fix")
    sandbox.environment |= {"SHOP_TOKEN": "a", "SHOP_MODE": "b"}
    sandbox.environment["COPILOT_PROVIDER_MAX_PROMPT_TOKENS"] = "500000"

    script = [Write(worktree.path / "mended"), Syncd("done", {"step": "mend"}), Say("Mended.")]
    settings = {"folder": str(worktree.path), "variables": {"SYNCD_AGENT": "dev/1"}}
    conversation = converse(sandbox, client, *script, prompt=PROMPT, **settings)

    assert (conversation["ending"], conversation["output"]) == ("finished", "Mended."), conversation
    assert worktree.syncd("next")["status"] == "completed"
    assert worktree.git("status", "--porcelain") == "?? mended"
    assert sandbox.model.was_told(PROMPT)
    trajectory = atif.Trajectory.model_validate(conversation["trajectory"])
    assert trajectory.agent.version[0].isdigit()
    assert trajectory.final_metrics.total_prompt_tokens == 200 * len(sandbox.model.requests)


@pytest.mark.parametrize("client", CLIENTS)
def test_the_args_that_a_denial_names_allow_what_was_denied(talk, repo, sandbox, client):
    repo.git("config", "user.name", "Test")  # Codex's sandbox may hide HOME.
    repo.git("config", "user.email", "test@example.invalid")
    denied = converse(sandbox, client, use_shell(client, COMMIT))
    assert denied["ending"] == "denied"
    assert repo.git("log", "-1", "--format=%s") != "Mend"

    [(_, _, args)] = denied["denials"]
    talk.approve(dev={"client": client, "args": args})
    allowed = converse(sandbox, "dev", Shell(COMMIT))
    assert allowed["ending"] == "finished", allowed
    assert repo.git("log", "-1", "--format=%s") == "Mend"


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_that_init_set_up_can_walk_but_not_propose(repo, sandbox, client):
    repo.syncd("init", "--agent", client)
    repo.commit()
    propose = Syncd("propose", {"files": {"directives/a.yaml": "description: A."}, "message": "A"})
    conversation = converse(sandbox, client, Syncd("set_state", {"set": {"a": 1}}), propose)
    assert conversation["ending"] == "finished", conversation
    assert repo.syncd("state")["state"] == {"a": 1}
    assert repo.git("branch", "--format=%(refname:short)") == "main"


def test_opencode_without_the_server_is_unavailable(sandbox):
    breaker = "import os, sys\nif 'mcp' in sys.orig_argv: os._exit(1)\n"
    (sandbox.home / "sitecustomize.py").write_text(breaker)
    sandbox.environment["PYTHONPATH"] = str(sandbox.home)
    conversation = converse(sandbox, "opencode", Say("I have no such tool."))
    assert conversation["ending"] == "unavailable"
    assert "could not start syncd's MCP server" in conversation["problem"]
