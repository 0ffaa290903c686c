"""`init --agent`: the clients' settings, AGENTS.md and CLAUDE.md."""

import codecs
import json
import os
import tomllib

import pytest

from syncd.core.formats.jsonc import Jsonc

ALL = ("claude", "cursor", "codex", "vscode")


def init(repo, *clients):
    options = [f"--agent={client}" for client in clients]
    ran = repo.run("init", "--json", "--no-hooks", "--no-editor", *options)
    result = json.loads(ran.out)
    assert ran.code == (1 if result["left_alone"] else 0), ran
    return result | {"warnings": ran.err}


def read(repo, name):
    return (repo.path / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "parse", "key"),
    [
        (".mcp.json", json.loads, "mcpServers"),
        (".cursor/mcp.json", json.loads, "mcpServers"),
        (".vscode/mcp.json", json.loads, "servers"),
        (".codex/config.toml", tomllib.loads, "mcp_servers"),
    ],
)
def test_each_client_gets_the_server_in_its_own_file(repo, name, parse, key):
    init(repo, *ALL)
    server = parse(read(repo, name).decode())[key]["syncd"]
    assert server["command"] == "syncd"
    assert server["args"][0] == "mcp"


def test_a_client_that_is_named_twice_is_set_up_once(repo):
    assert len(init(repo, *ALL, "claude")["written"]) == 6


def test_agents_are_told_to_use_the_server(repo):
    init(repo, *ALL)
    assert b"`next`" in read(repo, "AGENTS.md")
    assert read(repo, "CLAUDE.md") == b"@AGENTS.md\n"


def test_a_second_run_changes_nothing(repo):
    init(repo, *ALL)
    again = init(repo, *ALL)
    assert again["written"] == again["updated"] == []


def test_only_the_clients_that_are_named_are_set_up(repo):
    assert init(repo)["written"] == []
    assert init(repo, "codex")["written"] == [".codex/config.toml", "AGENTS.md"]


def test_an_unknown_client_is_refused_before_anything_is_written(bare_repo):
    assert bare_repo.refused("init", "--agent", "cursr", code=2)["hint"] == "did you mean `cursor`?"
    assert os.listdir(bare_repo.path) == [".git"]


# How each of the user's files starts, and must still start once syncd has added to it.
THEIRS = {
    "AGENTS.md": b"# Ours\r\n\r\nNo newline at the end",
    "CLAUDE.md": b"Write `@AGENTS.md` to import it.\r\n",
    ".codex/config.toml": b'# Ours\r\n[mcp_servers.other]\r\ncommand = "other" # why\r\n',
    ".vscode/mcp.json": (b'{\r\n\t// Ours\r\n\t"servers": {\r\n\t\t"other": {"command": "other"},'),
}


@pytest.fixture
def edited(repo):
    """A repository where `init` has added to files that were saved on Windows."""
    files = {name: codecs.BOM_UTF8 + start for name, start in THEIRS.items()}
    files[".vscode/mcp.json"] += b"\r\n\t}\r\n}\r\n"
    repo.write(files)
    assert sorted(init(repo, "claude", "codex", "vscode")["updated"]) == sorted(THEIRS)
    return repo


def test_the_users_text_is_kept_with_its_byte_order_mark(edited):
    for name, start in THEIRS.items():
        assert read(edited, name).startswith(codecs.BOM_UTF8 + start)


def test_what_is_added_has_the_files_own_line_endings(edited):
    for name in THEIRS:
        assert b"\n" not in read(edited, name).replace(b"\r\n", b"")


def test_the_section_follows_one_blank_line(edited):
    assert b"end\r\n\r\n<!-- syncd -->" in read(edited, "AGENTS.md")


def test_the_server_is_added_beside_the_users_own(edited):
    settings = Jsonc(read(edited, ".vscode/mcp.json").decode("utf-8-sig"))
    assert settings.get("servers").keys() == {"other", "syncd"}


def test_what_the_user_has_reworded_is_left_as_it_is(repo):
    repo.write(
        {
            ".mcp.json": {"mcpServers": {"syncd": {"command": "uvx"}}},
            ".codex/config.toml": 'mcp_servers.syncd.command = "uvx"\n',
            "AGENTS.md": "<!-- syncd -->\nOur own words.\n",
            "CLAUDE.md": "See @./AGENTS.md for the rules.\n",
        }
    )
    result = init(repo, "claude", "codex")
    assert result["written"] == result["updated"] == []


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(
    ("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")]
)
def test_a_link_between_the_two_files_stays_with_one_section(repo, link, target, exists):
    repo.write({target: "# Ours\n"} if exists else {})
    os.symlink(target, repo.path / link)
    init(repo, "claude")
    assert (repo.path / link).is_symlink()
    assert read(repo, link).count(b"## Workflows") == 1
    assert b"@AGENTS.md" not in read(repo, link)


def test_claudes_file_is_found_in_its_folder(repo):
    repo.write({".claude/CLAUDE.md": "# Ours\n"})
    assert "CLAUDE.md" not in init(repo, "claude")["written"] + init(repo, "claude")["written"]
    assert read(repo, ".claude/CLAUDE.md") == b"# Ours\n\n@../AGENTS.md\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".mcp.json", b"{broken"),
        (".mcp.json", b'{"mcpServers": []}'),
        (".codex/config.toml", b"[broken"),
        (".codex/config.toml", b'mcp_servers = {other = {command = "other"}}\n'),
        (".codex/config.toml", b"[[mcp_servers]]\n"),
        ("AGENTS.md", b"caf\xe9\n"),
        ("AGENTS.md/notes.md", b"A folder is in the way"),
        (".cursor", b"A file is in the way"),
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


def test_a_link_out_of_the_work_tree_is_not_written_through(repo, tmp_path):
    (tmp_path / "shared.md").write_text("Shared")
    os.symlink(tmp_path / "shared.md", repo.path / "AGENTS.md")
    assert "leads out of the work tree" in init(repo, "cursor")["warnings"]
    assert (tmp_path / "shared.md").read_text() == "Shared"
