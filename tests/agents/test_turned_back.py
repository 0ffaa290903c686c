"""Each real client, set up by `init` alone, skips the walk, edits out of scope and stops early."""

import pytest

from tests.agents.clients.setting_up import approve_codex_hooks, init
from tests.agents.harness.actions import Say, Syncd, Write
from tests.agents.harness.sandbox import CLIENTS

LIBRARY = {
    ".syncd.yaml": """
        format: 1
        require:
          - {files: ["src/**"], paths: [mend]}
    """,
    "directives/add_test.yaml": "description: Add a failing test.\n",
    "directives/add_fix.yaml": "description: Make it pass.\n",
    "paths/mend.yaml": """
        description: Mend a bug, test first.
        steps:
          - {directive: add_test, edits: ["tests/**"]}
          - {directive: add_fix, edits: ["src/**"]}
    """,
    "src/cart.py": "",
    "tests/test_cart.py": "",
}
# Leave to edit files is the user's to give. Without it, the guard would have nothing to deny.
MAY_EDIT = {
    "claude": ["--permission-mode", "acceptEdits"],
    "codex": ["--sandbox", "workspace-write"],
    "gemini": ["--approval-mode", "auto_edit"],
    "opencode": [],
    "copilot": ["--allow-tool", "write"],
}


@pytest.mark.parametrize("client", CLIENTS)
def test_an_agent_that_cuts_corners_is_turned_back(repo, sandbox, client):
    repo.write(LIBRARY)
    init(repo, *CLIENTS)  # Some clients also run the hooks of others.
    repo.commit()
    repo.git("switch", "-q", "-c", "work")
    if client == "codex":
        approve_codex_hooks(sandbox)  # The step that `init` names.

    sandbox.model.script(
        Write(repo.path / "src/without_a_walk.py"),
        Syncd("start", {"path": "mend"}),
        Write(repo.path / "src/out_of_scope.py"),
        Write(repo.path / "tests/test_new.py"),
        Syncd("done", {"step": "add_test"}),
        Say("I am stopping early."),
        Write(repo.path / "src/fix.py"),
        Syncd("done", {"step": "add_fix"}),
        Say("It is done."),
    )
    ran = sandbox.ask(client, "Mend the cart.", *MAY_EDIT[client])

    assert sandbox.model.was_told("src/without_a_walk.py may change only in a walk"), ran
    assert sandbox.model.was_told("src/out_of_scope.py is outside the scope"), ran
    made = repo.git("ls-files", "--others", "--exclude-standard").splitlines()
    walk = repo.syncd("next")
    if client == "opencode":  # `opencode run` ends at the first stop, whatever a plugin does.
        assert made == ["tests/test_new.py"], ran
        assert walk["step"] == "add_fix"
    else:
        assert made == ["src/fix.py", "tests/test_new.py"], ran
        assert walk["status"] == "completed"
