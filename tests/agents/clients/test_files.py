"""`init --agent` adds to the user's files, and loses nothing of theirs."""

import codecs
import os

import pytest

from tests.agents.clients.setting_up import (
    ALL,
    RELEASED,
    RELEASED_CLIENTS,
    init,
    list_changes,
    load,
    read,
    read_all,
)
from tests.repos import Repo


@pytest.mark.parametrize(
    ("client", "name", "key"),
    [
        ("claude", ".mcp.json", "mcpServers"),
        ("copilot", ".mcp.json", "mcpServers"),
        ("codex", ".codex/config.toml", "mcp_servers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("vscode", ".vscode/mcp.json", "servers"),
    ],
)
def test_each_client_gets_the_server_in_its_own_file(repo, client, name, key):
    init(repo, client)
    server = load(repo, name)[key]["syncd"]
    assert server["command"] == "syncd"
    assert server["args"][0] == "mcp"


def test_opencode_gets_the_server_in_the_file_that_the_user_has(repo):
    repo.write({"opencode.jsonc": "// Ours\n{}\n"})
    assert "opencode.json" not in init(repo, "opencode")["written"]
    assert load(repo, "opencode.jsonc")["mcp"]["syncd"]["command"] == ["syncd", "mcp"]


def test_each_file_is_listed_once(repo):
    changes = list_changes(init(repo, *ALL, "claude"))
    assert sorted(changes) == sorted(repo.git("ls-files", "--others").splitlines())


@pytest.mark.parametrize("guard", [True, False])
def test_a_second_run_changes_nothing(repo, guard):
    init(repo, *ALL, guard=guard)
    assert list_changes(init(repo, *ALL, guard=guard)) == []


def test_a_checkout_with_windows_line_endings_is_current(repo):
    init(repo, *ALL)
    repo.write({name: text.replace(b"\n", b"\r\n") for name, text in read_all(repo).items()})
    assert list_changes(init(repo, *ALL)) == []


def test_only_the_clients_that_are_named_are_set_up(repo):
    assert init(repo)["written"] == []
    written = init(repo, "codex")["written"]
    assert written == [".codex/config.toml", "AGENTS.md", ".codex/hooks.json"]


def test_no_file_names_a_path_of_this_machine(repo, tmp_path):
    init(repo, *ALL)
    assert not any(bytes(tmp_path.parent) in content for content in read_all(repo).values())


def test_an_unknown_client_is_refused_before_anything_is_written(bare_repo):
    assert bare_repo.refused("init", "--agent", "cursr", code=2)["hint"] == "did you mean `cursor`?"
    assert os.listdir(bare_repo.path) == [".git"]


def test_a_released_set_up_is_brought_level_with_a_new_one(repo, tmp_path):
    repo.write(RELEASED)
    init(repo, *RELEASED_CLIENTS)
    new = Repo.create(tmp_path / "new")
    new.write({".syncd.yaml": "format: 1\n"})
    init(new, *RELEASED_CLIENTS)

    settings = [name for name in read_all(new) if name.endswith((".json", ".toml"))]
    assert [load(repo, name) for name in settings] == [load(new, name) for name in settings]
    assert read(repo, "AGENTS.md") == read(new, "AGENTS.md")


# A part of each of the user's files that must stay whole, and what follows it.
THEIRS = {
    "AGENTS.md": (b"# Ours\r\n\r\nNo newline at the end", b""),
    ".codex/config.toml": (b'# Ours\r\n[mcp_servers.other]\r\ncommand = "other" # why\r\n', b""),
    ".vscode/mcp.json": (
        b'{\r\n\t// Ours\r\n\t"servers": {\r\n\t\t"other": {"command": "other"},',
        b"\r\n\t}\r\n}\r\n",
    ),
    ".claude/settings.json": (
        b'{\r\n  "permissions": {\r\n    "allow": [\r\n      "Bash(ls)"',
        b"\r\n    ]\r\n  }\r\n}\r\n",
    ),
}


@pytest.fixture
def edited(repo):
    """A repository where `init` has added to files that were saved on Windows."""
    repo.write({name: codecs.BOM_UTF8 + part + rest for name, (part, rest) in THEIRS.items()})
    assert sorted(init(repo, "claude", "codex", "vscode")["updated"]) == sorted(THEIRS)
    return repo


def test_the_users_text_is_kept_with_its_byte_order_mark(edited):
    for name, (part, _) in THEIRS.items():
        assert read(edited, name).startswith(codecs.BOM_UTF8)
        assert part in read(edited, name)


def test_what_is_added_has_the_files_own_line_endings(edited):
    for name in THEIRS:
        assert b"\n" not in read(edited, name).replace(b"\r\n", b"")


def test_the_section_follows_one_blank_line(edited):
    assert b"end\r\n\r\n<!-- syncd -->" in read(edited, "AGENTS.md")


def test_the_server_is_added_beside_the_users_own(edited):
    assert load(edited, ".vscode/mcp.json")["servers"].keys() == {"other", "syncd"}


@pytest.mark.parametrize(
    "config",
    [
        'mcp_servers.syncd.command = "uvx"\nmcp_servers.syncd.tool_timeout_sec = 5\n',
        'mcp_servers = {syncd = {command = "uvx", tool_timeout_sec = 5}}\n',
    ],
)
def test_a_server_that_the_user_changed_keeps_those_changes(repo, config):
    repo.write({".codex/config.toml": config})
    assert init(repo, "codex")["left_alone"] == []
    server = load(repo, ".codex/config.toml")["mcp_servers"]["syncd"]
    assert (server["command"], server["tool_timeout_sec"]) == ("uvx", 5)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".mcp.json", b"{broken"),
        (".mcp.json", b'{"mcpServers": []}'),
        (".codex/config.toml", b"[broken"),
        (".codex/config.toml", b"[[mcp_servers]]\n"),
        (".codex/hooks.json", b'{"hooks": {"Stop": 3}}'),
        (".claude/settings.json", b"[]"),
        (".gemini/settings.json", b"{broken"),
        ("opencode.json", b'{"mcp": 3}'),
        ("AGENTS.md", b"caf\xe9\n"),
        ("AGENTS.md/notes.md", b"A folder is in the way"),
        (".opencode", b"A file is in the way"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone_with_a_warning(repo, name, text):
    repo.write({name: text})
    result = init(repo, *ALL)
    assert read(repo, name) == text
    assert len(result["left_alone"]) == 1
    assert result["warnings"].count("was left alone") == 1
    assert name.partition("/")[0] in result["warnings"]
    assert ".vscode/mcp.json" in result["written"]


def test_a_file_that_takes_only_some_of_its_edits_gets_none(repo):
    repo.write({".claude/settings.json": b'{"hooks": []}'})
    assert init(repo, "claude")["left_alone"] == [".claude/settings.json"]
    assert read(repo, ".claude/settings.json") == b'{"hooks": []}'


def test_a_link_out_of_the_work_tree_is_not_written_through(repo, tmp_path):
    (tmp_path / "shared.md").write_text("Shared")
    os.symlink(tmp_path / "shared.md", repo.path / "AGENTS.md")
    assert "leads out of the work tree" in init(repo, "cursor")["warnings"]
    assert (tmp_path / "shared.md").read_text() == "Shared"


def test_files_that_git_ignores_are_pointed_out(repo):
    repo.write({".gitignore": ".codex/\n"})
    assert "git ignores .codex/config.toml" in init(repo, "codex")["warnings"]


def test_init_asks_for_a_commit_when_it_only_updates_files(repo):
    repo.syncd("init")
    repo.write({".gemini/settings.json": "{}", "AGENTS.md": "Rules.\n"})
    assert "Nothing is committed yet" in repo.run("init", "--agent", "gemini").out
