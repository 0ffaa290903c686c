"""The section of AGENTS.md reaches each client, and hides nothing of the user's from it."""

import os

import pytest

from syncd.core.definitions.instructions.section import SECTION
from tests.agents.clients.setting_up import (
    ALL,
    RELEASED,
    RELEASED_SECTION,
    init,
    list_changes,
    list_steps,
    load,
    read,
)

RULE = ".claude/rules/syncd.md"
CODEX = ".codex/config.toml"


def pad(size):
    return "- A rule.\n" * (size // 10)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_released_section_is_replaced_where_it_stands(repo, newline):
    def surround(section):
        return f"# Ours\n\n{section}\n## More\n".replace("\n", newline).encode()

    repo.write({"AGENTS.md": surround(RELEASED_SECTION)})
    init(repo, "codex")
    assert read(repo, "AGENTS.md") == surround(SECTION)


def test_a_section_that_the_user_reworded_stays(repo):
    repo.write({"AGENTS.md": RELEASED_SECTION.replace("Before any work", "First")})
    assert "AGENTS.md" not in list_changes(init(repo, *ALL))


def test_claude_gets_a_rule_in_place_of_a_new_claude_md(repo):
    assert "CLAUDE.md" not in init(repo, "claude")["written"]
    assert read(repo, RULE) == b"@../../AGENTS.md\n"


def test_the_users_claude_md_is_not_changed(repo):
    repo.write({"CLAUDE.md": "Write `@AGENTS.md` to import it.\n", "api/AGENTS.md": "Ours\n"})
    changes = list_changes(init(repo, "claude"))
    assert "CLAUDE.md" not in changes
    assert RULE in changes


@pytest.mark.parametrize(
    "files", [{"CLAUDE.md": "See @./AGENTS.md now.\n"}, {".claude/CLAUDE.md": "@../AGENTS.md\n"}]
)
def test_claude_gets_no_rule_where_agents_md_is_imported(repo, files):
    repo.write(files)
    assert RULE not in init(repo, "claude")["written"]


def test_a_released_claude_md_stays_while_it_hides_nothing(repo):
    repo.write(RELEASED)
    assert init(repo, "claude")["removed"] == []


def test_a_released_claude_md_that_hides_a_nested_file_becomes_a_rule(repo):
    repo.write(RELEASED | {"api/AGENTS.md": "Ours\n"})
    result = init(repo, "claude")
    assert result["removed"] == ["CLAUDE.md"]
    assert RULE in result["written"]


def test_a_released_claude_md_stays_if_the_rule_cannot_be_written(repo):
    repo.write(RELEASED | {"api/AGENTS.md": "Ours\n", ".claude/rules": "A file"})
    assert init(repo, "claude")["removed"] == []


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(
    ("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")]
)
def test_a_link_between_the_two_files_stays_with_one_section(repo, link, target, exists):
    repo.write({target: "# Ours\n"} if exists else {})
    os.symlink(target, repo.path / link)
    assert RULE not in init(repo, "claude", "opencode")["written"]
    assert (repo.path / link).is_symlink()
    assert read(repo, link).count(b"## Workflows") == 1


def test_opencode_is_told_of_a_claude_md_that_a_new_agents_md_would_hide(repo):
    repo.write({"CLAUDE.md": "Ours\n"})
    init(repo, "opencode")
    assert load(repo, "opencode.json")["instructions"] == ["CLAUDE.md"]


@pytest.mark.parametrize("files", [{"CLAUDE.md": "Ours\n", "AGENTS.md": "Also ours\n"}, RELEASED])
def test_opencode_is_not_told_of_a_claude_md_that_it_does_not_miss(repo, files):
    repo.write(files)
    init(repo, "opencode")
    assert "instructions" not in load(repo, "opencode.json")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, ["GEMINI.md", "AGENTS.md"]),
        ("OURS.md", ["OURS.md", "AGENTS.md"]),
        (["OURS.md"], ["OURS.md", "AGENTS.md"]),
        ("AGENTS.md", "AGENTS.md"),
    ],
)
def test_gemini_reads_agents_md_besides_what_it_read(repo, before, after):
    repo.write({".gemini/settings.json": {"context": {"fileName": before}}} if before else {})
    init(repo, "gemini")
    assert load(repo, ".gemini/settings.json")["context"]["fileName"] == after


def test_the_file_that_codex_reads_in_place_of_agents_md_gets_the_section(repo):
    repo.write({"AGENTS.override.md": "Ours\n"})
    init(repo, "codex")
    assert SECTION.encode() in read(repo, "AGENTS.override.md")


@pytest.mark.parametrize(
    "sizes",
    [
        {"AGENTS.md": 40_000},
        {"AGENTS.md": 32_500},
        {"AGENTS.md": 12_000, "a/AGENTS.md": 12_000, "a/b/c/AGENTS.override.md": 12_000},
    ],
)
def test_codex_gets_room_for_all_that_it_reads_in_one_folder(repo, sizes):
    repo.write({name: pad(size) for name, size in sizes.items()})
    init(repo, "codex")
    assert load(repo, CODEX)["project_doc_max_bytes"] > sum(sizes.values()) + len(SECTION)


def test_files_in_separate_folders_do_not_add_up(repo):
    repo.write({"a/AGENTS.md": pad(20_000), "b/AGENTS.md": pad(20_000)})
    init(repo, "codex")
    assert "project_doc_max_bytes" not in load(repo, CODEX)


def test_the_limit_that_init_set_grows_with_the_files(repo):
    for size in (40_000, 90_000):
        repo.write({"AGENTS.md": pad(size)})
        init(repo, "codex")
        assert load(repo, CODEX)["project_doc_max_bytes"] > size


def test_the_users_own_limit_is_left_for_them_to_raise(repo):
    repo.write({"AGENTS.md": pad(2000), CODEX: "project_doc_max_bytes = 1000\n"})
    assert "project_doc_max_bytes" in list_steps(repo, "codex")["change-setting"]["message"]
    assert load(repo, CODEX)["project_doc_max_bytes"] == 1000
