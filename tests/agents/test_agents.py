import codecs
import json
import os
import tomllib

import pytest

from syncd.core.formats.jsonc import Jsonc

ALL = ("claude", "cursor", "codex", "vscode")


def init(repo, *clients):
    ran = repo.run(
        "init", "--json", "--no-hooks", "--no-editor", *(f"--agent={client}" for client in clients)
    )
    result = json.loads(ran.out)
    assert ran.code == bool(result["left_alone"]), ran
    return result | {"warnings": ran.err}


def content(repo, name):
    return (repo.path / name).read_bytes()


def test_each_client_gets_its_own_file_and_a_second_run_changes_nothing(repo):
    assert len(init(repo, *ALL, "claude")["written"]) == 6
    servers = [
        json.loads(content(repo, ".mcp.json"))["mcpServers"],
        json.loads(content(repo, ".cursor/mcp.json"))["mcpServers"],
        json.loads(content(repo, ".vscode/mcp.json"))["servers"],
        tomllib.loads(content(repo, ".codex/config.toml").decode())["mcp_servers"],
    ]
    assert {(one["syncd"]["command"], one["syncd"]["args"][0]) for one in servers} == {
        ("syncd", "mcp")
    }
    assert b"`next`" in content(repo, "AGENTS.md")
    assert content(repo, "CLAUDE.md") == b"@AGENTS.md\n"
    again = init(repo, *ALL)
    assert again["written"] == again["updated"] == []


def test_only_the_clients_that_are_named_are_set_up(repo):
    assert init(repo)["written"] == []
    assert init(repo, "codex")["written"] == [".codex/config.toml", "AGENTS.md"]


def test_an_unknown_client_is_refused_before_anything_is_written(bare_repo):
    assert bare_repo.refused("init", "--agent", "cursr", code=2)["hint"] == "did you mean `cursor`?"
    assert os.listdir(bare_repo.path) == [".git"]


def test_comments_marks_and_line_endings_are_kept(repo):
    texts = {
        "AGENTS.md": b"# Ours\r\n\r\nNo newline at the end",
        "CLAUDE.md": b"Write `@AGENTS.md` to import it.\r\n",
        ".codex/config.toml": b'# Ours\r\n[mcp_servers.other]\r\ncommand = "other" # why\r\n',
        ".vscode/mcp.json": b'{\r\n\t// Ours\r\n\t"servers": {\r\n\t\t"other": {"command": "other"},',
    }
    tails = {".vscode/mcp.json": b"\r\n\t}\r\n}\r\n"}
    repo.write(
        {name: codecs.BOM_UTF8 + text + tails.get(name, b"") for name, text in texts.items()}
    )
    assert sorted(init(repo, "claude", "codex", "vscode")["updated"]) == sorted(texts)
    for name, text in texts.items():
        assert content(repo, name).startswith(codecs.BOM_UTF8 + text)
        assert b"\n" not in content(repo, name).replace(b"\r\n", b"")
    assert b"end\r\n\r\n<!-- syncd -->" in content(repo, "AGENTS.md")
    assert Jsonc(content(repo, ".vscode/mcp.json").decode("utf-8-sig")).get("servers").keys() == {
        "other",
        "syncd",
    }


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
def test_a_link_between_the_two_files_stays_and_gets_one_section(repo, link, target, exists):
    repo.write({target: "# Ours\n"} if exists else {})
    os.symlink(target, repo.path / link)
    init(repo, "claude")
    assert (repo.path / link).is_symlink()
    assert content(repo, link).count(b"## Workflows") == 1
    assert b"@AGENTS.md" not in content(repo, link)


def test_claudes_file_is_found_in_its_folder(repo):
    repo.write({".claude/CLAUDE.md": "# Ours\n"})
    assert "CLAUDE.md" not in init(repo, "claude")["written"] + init(repo, "claude")["written"]
    assert content(repo, ".claude/CLAUDE.md") == b"# Ours\n\n@../AGENTS.md\n"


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
    assert (
        result["warnings"].count("was left alone") == 1
        and name.partition("/")[0] in result["warnings"]
    )
    assert content(repo, name) == text and len(result["left_alone"]) == 1
    assert ".vscode/mcp.json" in result["written"]


def test_a_link_out_of_the_work_tree_is_not_written_through(repo, tmp_path):
    (tmp_path / "shared.md").write_text("Shared")
    os.symlink(tmp_path / "shared.md", repo.path / "AGENTS.md")
    assert "leads out of the work tree" in init(repo, "cursor")["warnings"]
    assert (tmp_path / "shared.md").read_text() == "Shared"
