"""Registers the MCP server with agents' clients, and tells the agents to use it."""

import json
import re
import tomllib
from collections.abc import Callable, Sequence
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import did_you_mean
from syncd.core.formats.jsonc import Jsonc
from syncd.repo.file_writer import FileWriter

# The clients' files are committed, so they name no path of the user's machine.
_SERVER: dict[str, Any] = {"type": "stdio", "command": "syncd", "args": ["mcp"]}
_CODEX_TABLE = f"""\
[mcp_servers.syncd]
command = {json.dumps(_SERVER["command"])}
args = {json.dumps(_SERVER["args"])}
"""

_MARK = "<!-- syncd -->"
_SECTION = f"""\
{_MARK}
## Workflows

This repository's workflows are kept in syncd. Follow its path; do not infer a workflow of your own.

1. Before any work, call the `next` tool of the `syncd` MCP server. \
If no walk is under way, `start` the path that fits before your first edit. \
A change made before or after a walk does not count as its work.
2. Do the step that it gives you, changing only the files that it allows, \
and report it with `done`. The reply is the next step.
3. Go on until the walk completes, and push only then. \
If it waits for a person, tell the user and stop. \
Never set what it waits for.

Without the tools, run `syncd next`, `syncd start PATH` and `syncd done STEP`.
"""
_AGENTS_IMPORT = re.compile(r"(?<!\S)@(?:\.{1,2}/)?AGENTS\.md\b")
_MARKDOWN_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def _register_with_claude(writer: FileWriter) -> None:
    _add_server(writer, ".mcp.json", "mcpServers", _SERVER)


def _register_with_cursor(writer: FileWriter) -> None:
    # Cursor does not promise to start a server in the project's folder.
    server = _SERVER | {"args": ["mcp", "-C", "${workspaceFolder}"]}
    _add_server(writer, ".cursor/mcp.json", "mcpServers", server)


def _register_with_codex(writer: FileWriter) -> None:
    writer.edit_text(".codex/config.toml", _add_codex_table)


def _register_with_vscode(writer: FileWriter) -> None:
    _add_server(writer, ".vscode/mcp.json", "servers", _SERVER)


CLIENTS: dict[str, Callable[[FileWriter], None]] = {
    "claude": _register_with_claude,
    "cursor": _register_with_cursor,
    "codex": _register_with_codex,
    "vscode": _register_with_vscode,
}


def require_clients(clients: Sequence[str]) -> None:
    for client in clients:
        if client not in CLIENTS:
            hint = did_you_mean(client, CLIENTS, f"the clients are {', '.join(CLIENTS)}")
            raise UsageError(Code.USAGE, f"`{client}` is not a client that syncd can set up", hint)


def set_up_agents(writer: FileWriter, clients: Sequence[str]) -> None:
    for client in dict.fromkeys(clients):
        CLIENTS[client](writer)
    if clients:
        writer.edit_text("AGENTS.md", _add_section)
    if "claude" in clients:
        _point_claude_at_agents_file(writer)


def _add_server(writer: FileWriter, path: str, key: str, server: dict[str, Any]) -> None:
    def add(settings: Jsonc) -> None:
        # An entry that is there may have been changed on purpose, as to run syncd through uvx.
        if settings.get(key, "syncd") is None:
            settings.put([key, "syncd"], server)

    writer.edit_json(path, add)


def _add_codex_table(text: str) -> str:
    servers = tomllib.loads(text).get("mcp_servers")
    if isinstance(servers, dict) and "syncd" in servers:
        return text
    edited = _append_paragraph(text, _CODEX_TABLE)
    try:
        is_added = isinstance(tomllib.loads(edited)["mcp_servers"], dict)
    except tomllib.TOMLDecodeError:
        is_added = False
    if not is_added:
        raise Refusal(
            Code.BROKEN_CONFIG,
            "its mcp_servers is not a table that can be extended from below",
            'add syncd = {command = "syncd", args = ["mcp"]} to it',
        )
    return edited


def _add_section(text: str) -> str:
    return text if _MARK in text else _append_paragraph(text, _SECTION)


def _point_claude_at_agents_file(writer: FileWriter) -> None:
    """Import AGENTS.md into CLAUDE.md, which is the file that Claude Code reads."""
    if writer.exists(".claude/CLAUDE.md") and not writer.exists("CLAUDE.md"):
        path = ".claude/CLAUDE.md"
        import_line = "@../AGENTS.md\n"
    else:
        path = "CLAUDE.md"
        import_line = "@AGENTS.md\n"

    def add_import(text: str) -> str:
        if _MARK in text:  # As it is when the file is a link to AGENTS.md.
            return text
        # An import inside code is only an example, and is not followed.
        if _AGENTS_IMPORT.search(_MARKDOWN_CODE.sub("", text)):
            return text
        return _append_paragraph(text, import_line)

    writer.edit_text(path, add_import)


def _append_paragraph(text: str, paragraph: str) -> str:
    """Add `paragraph` after one blank line, with the text's own line endings."""
    newline = "\r\n" if "\r\n" in text else "\n"
    while text and not text.endswith(newline * 2):
        text += newline
    return text + paragraph.replace("\n", newline)
