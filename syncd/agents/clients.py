"""Registers the MCP server with agents' clients, and tells the agents to use it."""

import json
import os
import re
import tomllib
from collections.abc import Sequence
from functools import partial
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import did_you_mean
from syncd.core.formats.jsonc import Jsonc
from syncd.repo.file_writer import FileWriter

CLIENTS = ("claude", "cursor", "codex", "vscode")

# These files are committed, so they name no path of this machine.
_SERVER: dict[str, Any] = {"type": "stdio", "command": "syncd", "args": ["mcp"]}
_JSON_FILES = {
    "claude": (".mcp.json", "mcpServers", _SERVER),
    # Cursor does not promise to start a server in the project's folder.
    "cursor": (
        ".cursor/mcp.json",
        "mcpServers",
        _SERVER | {"args": ["mcp", "-C", "${workspaceFolder}"]},
    ),
    "vscode": (".vscode/mcp.json", "servers", _SERVER),
}
_CODEX_TABLE = f"[mcp_servers.syncd]\ncommand = {json.dumps(_SERVER['command'])}\nargs = {json.dumps(_SERVER['args'])}\n"

_MARK = "<!-- syncd -->"
_SECTION = f"""\
{_MARK}
## Workflows

This repository's workflows are kept in syncd. Follow its path; do not infer a workflow of your own.

1. Before any work, call the `next` tool of the `syncd` MCP server. If no walk is under way, `start` the path that fits.
2. Do the step that it gives you, and report it with `done`. The reply is the next step.
3. Go on until the walk completes. If it waits for a person, tell the user and stop. Never set what it waits for.

Without the tools, run `syncd next`, `syncd start PATH` and `syncd done STEP`.
"""
_IMPORT = re.compile(r"(?<!\S)@(?:\.{1,2}/)?AGENTS\.md\b")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def require_clients(clients: Sequence[str]) -> None:
    for client in clients:
        if client not in CLIENTS:
            hint = did_you_mean(client, CLIENTS, f"the clients are {', '.join(CLIENTS)}")
            raise UsageError(Code.USAGE, f"`{client}` is not a client that syncd can set up", hint)


def set_up_agents(workspace: FileWriter, clients: Sequence[str]) -> None:
    for client in dict.fromkeys(clients):
        if client == "codex":
            workspace.edit_text(".codex/config.toml", _with_codex_server)
        else:
            file, key, server = _JSON_FILES[client]
            workspace.edit_json(file, partial(_register, key, server))
    if clients:
        workspace.edit_text(
            "AGENTS.md", lambda text: text if _MARK in text else _appended(text, _SECTION)
        )
    if "claude" in clients:
        _point_claude_at_agents_file(workspace)


def _register(key: str, server: dict[str, Any], settings: Jsonc) -> None:
    # An entry that is there may have been changed on purpose, as to run syncd through uvx.
    if settings.get(key, "syncd") is None:
        settings.put([key, "syncd"], server)


def _with_codex_server(text: str) -> str:
    servers = tomllib.loads(text).get("mcp_servers")
    if isinstance(servers, dict) and "syncd" in servers:
        return text
    edited = _appended(text, _CODEX_TABLE)
    try:
        is_added = isinstance(tomllib.loads(edited)["mcp_servers"], dict)
    except tomllib.TOMLDecodeError:
        is_added = False
    if not is_added:
        hint = 'add syncd = {command = "syncd", args = ["mcp"]} to it'
        raise Refusal(
            Code.BROKEN_CONFIG,
            "its mcp_servers is not a table that can be extended from below",
            hint,
        )
    return edited


def _point_claude_at_agents_file(workspace: FileWriter) -> None:
    """Claude Code reads CLAUDE.md, which can import another file. If it is a link to AGENTS.md, it has the mark."""

    def exists(path: str) -> bool:
        return os.path.lexists(os.path.join(workspace.top, path))

    file = (
        ".claude/CLAUDE.md"
        if exists(".claude/CLAUDE.md") and not exists("CLAUDE.md")
        else "CLAUDE.md"
    )
    line = "@AGENTS.md\n" if file == "CLAUDE.md" else "@../AGENTS.md\n"
    workspace.edit_text(file, lambda text: text if _has_section(text) else _appended(text, line))


def _has_section(claude_text: str) -> bool:
    # An import inside code is only an example, and is not followed.
    return _MARK in claude_text or _IMPORT.search(_CODE.sub("", claude_text)) is not None


def _appended(text: str, addition: str) -> str:
    """After one blank line, with the text's own line endings."""
    newline = "\r\n" if "\r\n" in text else "\n"
    endings = next(count for count in (2, 1, 0) if text.endswith(newline * count))
    return text + newline * (2 - endings if text else 0) + addition.replace("\n", newline)
