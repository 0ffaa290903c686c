"""Runs `init --agent`, and reads what it wrote."""

import json
import sys
import tomllib

from syncd.agents.clients import CLIENTS
from syncd.core.formats.jsonc import Jsonc
from tests.agents.clients import approve_codex_hooks as approving

ALL = list(CLIENTS)
JUDGED = """
    format: 1
    judge: j
    models:
      j: {api: openai, base_url: "http://127.0.0.1:9/v1", model: j, api_key_env: JUDGE_KEY}
"""

# What the first release wrote for `--agent claude --agent codex --agent cursor --agent vscode`.
_SERVER = {"type": "stdio", "command": "syncd", "args": ["mcp"]}
RELEASED_SECTION = """\
<!-- syncd -->
## Workflows

This repository's workflows are kept in syncd. Follow its path; do not infer a workflow of your own.

1. Before any work, call the `next` tool of the `syncd` MCP server. \
If no walk is under way, `start` the path that fits.
2. Do the step that it gives you, and report it with `done`. The reply is the next step.
3. Go on until the walk completes. If it waits for a person, tell the user and stop. \
Never set what it waits for.

Without the tools, run `syncd next`, `syncd start PATH` and `syncd done STEP`.
"""
RELEASED = {
    ".mcp.json": {"mcpServers": {"syncd": _SERVER}},
    ".codex/config.toml": '[mcp_servers.syncd]\ncommand = "syncd"\nargs = ["mcp"]\n',
    ".cursor/mcp.json": {
        "mcpServers": {"syncd": _SERVER | {"args": ["mcp", "-C", "${workspaceFolder}"]}}
    },
    ".vscode/mcp.json": {"servers": {"syncd": _SERVER}},
    "AGENTS.md": RELEASED_SECTION,
    "CLAUDE.md": "@AGENTS.md\n",
}
RELEASED_CLIENTS = ["claude", "codex", "cursor", "vscode"]


def init(repo, *clients, guard=True):
    options = [f"--agent={client}" for client in clients]
    if not guard:
        options.append("--no-guard")
    ran = repo.run("init", "--json", "--no-hooks", "--no-editor", *options)
    result = json.loads(ran.out)
    assert ran.code == (1 if result["left_alone"] else 0), ran
    return result | {"warnings": ran.err}


def list_changes(result):
    return result["written"] + result["updated"] + result["removed"]


def read(repo, name):
    return (repo.path / name).read_bytes()


def load(repo, name):
    text = read(repo, name).decode("utf-8-sig")
    return tomllib.loads(text) if name.endswith(".toml") else Jsonc(text).get()


def read_all(repo):
    names = repo.git("ls-files", "--cached", "--others").splitlines()
    return {name: read(repo, name) for name in names if (repo.path / name).exists()}


def list_steps(repo, client):
    return {step["step"]: step for step in init(repo, client)["user_steps"]}


def approve_codex_hooks(sandbox, folder=None):
    ran = sandbox.run(sys.executable, approving.__file__, folder=folder)
    assert ran.code == 0, ran
