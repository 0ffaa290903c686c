"""Each client gets what it lacks, once."""

import pytest

from tests.agents.clients.setting_up import init
from tests.repo.export.exporting import (
    ALL,
    ALWAYS,
    COMMAND,
    EVERYTHING,
    IN_FOLDER,
    MANUAL_SKILL,
    PATH,
    SCOPED,
    SKILL,
    SUBAGENT,
    export,
    list_notes,
    read,
    read_all,
    set_up,
)

AGENTS = {"AGENTS.md": "Be kind.\n"}


@pytest.mark.parametrize(
    ("files", "clients", "written"),
    [
        (ALWAYS, "claude", [".claude/rules/style.md"]),
        (ALWAYS, "codex opencode", ["AGENTS.md"]),
        (ALWAYS, "gemini", ["GEMINI.md"]),
        (ALWAYS, "copilot vscode", [".github/instructions/style.instructions.md"]),
        (ALWAYS, "cursor", []),
        (ALWAYS, "claude copilot", [".claude/rules/style.md"]),
        (ALWAYS, "claude codex copilot", ["AGENTS.md"]),
        (SCOPED, "claude codex", [".claude/rules/python.md", "AGENTS.md"]),
        (IN_FOLDER, "opencode", ["api/AGENTS.md"]),
        (IN_FOLDER, "gemini", ["api/GEMINI.md"]),
        (IN_FOLDER, "codex", ["AGENTS.md", "api/AGENTS.md"]),
        (IN_FOLDER, "codex cursor", ["AGENTS.md"]),
        (AGENTS, "claude codex opencode copilot cursor vscode", []),
        (AGENTS, "gemini", ["GEMINI.md"]),
        (AGENTS | {"CLAUDE.md": "@AGENTS.md\n"}, "claude codex", []),
        (AGENTS | {"CLAUDE.md": "Be kind.\n"}, "claude codex", []),
        ({"CLAUDE.md": "Be kind.\n"}, "opencode", []),
        (PATH, "claude opencode", [".claude/skills/mend-bug/SKILL.md"]),
        (PATH, "codex gemini cursor", [".agents/skills/mend-bug/SKILL.md"]),
        (COMMAND, "claude copilot", []),
        (COMMAND, "vscode", [".github/prompts/fix.prompt.md"]),
        (COMMAND, "codex gemini", [".codex/skills/fix/SKILL.md", ".gemini/commands/fix.toml"]),
        (MANUAL_SKILL, "gemini", [".gemini/commands/ship.toml"]),
        (MANUAL_SKILL, "opencode", [".opencode/commands/ship.md"]),
        (SUBAGENT, "codex cursor copilot", [".codex/agents/critic.toml"]),
    ],
)
def test_clients_get_what_they_lack(repo, files, clients, written):
    set_up(repo, files)
    assert export(repo, *clients.split())["written"] == written


def test_a_claude_md_hides_agents_md_from_claude(repo):
    set_up(repo, AGENTS | {"CLAUDE.md": "Be brief.\n"})
    [file] = export(repo, "claude")["written"]
    assert "Be kind." in read(repo, file)


def test_a_new_agents_md_carries_the_claude_md_that_it_hides(repo):
    set_up(repo, ALWAYS | {"CLAUDE.md": "Be brief.\n"})
    export(repo, "opencode")
    assert "Be brief." in read(repo, "AGENTS.md")


def test_hiding_a_file_that_is_not_included_is_named(repo):
    config = {"format": 1, "include": ["*.mdc"]}
    repo.write(ALWAYS | {"CLAUDE.md": "Be brief.\n", ".syncd.yaml": config})
    assert "add it to `include`" in list_notes(export(repo, "codex"), "opencode")


def test_codex_gets_its_section_in_an_override(repo):
    set_up(repo, ALWAYS | AGENTS | {"AGENTS.override.md": "Be curt.\n"})
    assert export(repo, "codex")["written"] == ["AGENTS.override.md"]
    assert "Be kind." not in read(repo, "AGENTS.override.md")


def test_a_repeat_that_cannot_be_avoided_is_named(repo):
    set_up(repo, ALWAYS)
    assert "twice" in list_notes(export(repo, "codex"), "cursor")


def test_a_linked_folder_of_skills_lacks_nothing(repo):
    set_up(repo, SKILL)
    (repo.path / ".claude").mkdir()
    (repo.path / ".claude/skills").symlink_to("../skills")
    assert export(repo, "claude")["written"] == []


def test_a_clients_own_version_of_a_skill_is_enough(repo):
    own = {".claude/skills/pdf/SKILL.md": "---\nname: pdf\ndescription: Other.\n---\nOther.\n"}
    set_up(repo, SKILL | own)
    result = export(repo, "claude")
    assert result["written"] == []
    assert "its own version" in list_notes(result, "claude")


def test_a_plain_step_is_not_exported(repo):
    set_up(repo, {"directives/first.yaml": "description: Do it.\n"})
    assert export(repo, *ALL)["written"] == []


def test_a_yaml_directive_with_a_scope_is_a_rule(repo):
    rule = "description: SQL.\ninstructions: Use joins.\napplies_to: ['*.sql']\n"
    set_up(repo, {"directives/sql_style.yaml": rule})
    export(repo, "claude")
    assert "Use joins." in read(repo, ".claude/rules/sql-style.md")


def test_a_rule_chosen_by_its_description_is_a_skill(repo):
    set_up(repo, {".cursor/rules/db.mdc": "---\ndescription: For migrations\n---\nBack up.\n"})
    assert export(repo, "claude")["written"] == [".claude/skills/db/SKILL.md"]


def test_a_path_and_a_skill_of_one_name_are_both_exported(repo):
    set_up(repo, SKILL | PATH | {"paths/pdf.yaml": PATH["paths/mend_bug.yaml"]})
    export(repo, "claude")
    assert "syncd start pdf" in read(repo, ".claude/skills/pdf-2/SKILL.md")


def test_codex_is_sent_to_a_rule_that_it_has_no_room_for(repo):
    long = {".cursor/rules/long.mdc": "---\nalwaysApply: true\n---\n" + "A rule.\n" * 5000}
    set_up(repo, ALWAYS | long)
    result = export(repo, "codex", "claude")
    assert "read `.cursor/rules/long.mdc`" in read(repo, "AGENTS.md")
    assert "Indent with tabs." in read(repo, "AGENTS.md")
    assert ".claude/rules/long.md" in result["written"]


def test_codexs_own_limit_counts(repo):
    long = {".cursor/rules/long.mdc": "---\nalwaysApply: true\n---\n" + "A rule.\n" * 5000}
    set_up(repo, long | {".codex/config.toml": "project_doc_max_bytes = 65536\n"})
    export(repo, "codex")
    assert read(repo, "AGENTS.md").count("A rule.") == 5000


def test_a_section_leaves_room_for_a_nested_file(repo):
    long = {".cursor/rules/long.mdc": "---\nalwaysApply: true\n---\n" + "A rule.\n" * 2500}
    set_up(repo, long | {"api/AGENTS.md": "Nested.\n" * 2500})
    export(repo, "codex")
    assert "A rule.\nA rule." not in read(repo, "AGENTS.md")


def test_a_long_index_moves_to_a_file(repo):
    rule = "---\nglobs: *.x{0}\ndescription: {1}\n---\nRule {0}.\n"
    set_up(repo, {f".cursor/rules/r{n}.mdc": rule.format(n, "word " * 30) for n in range(180)})
    export(repo, "codex")
    assert ".agents/syncd/agents-index.md" in read(repo, "AGENTS.md")
    assert read(repo, ".agents/syncd/agents-index.md").count(".mdc") == 180


def test_a_section_past_codexs_limit_is_named(repo):
    set_up(repo, ALWAYS | {"AGENTS.md": "A rule.\n" * 5000})
    assert "project_doc_max_bytes" in list_notes(export(repo, "codex"), "codex")


def test_clients_one_by_one_come_to_the_same_as_all_at_once(repo):
    set_up(repo, EVERYTHING)
    repo.commit()
    other = repo.clone("other")
    export(other, "claude", "codex", "gemini")
    for client in ("claude", "codex", "gemini"):
        export(repo, client)
    assert read_all(repo) == read_all(other)


def test_after_init_one_file_serves_all(repo):
    set_up(repo, ALWAYS | {"CLAUDE.md": "Be brief.\n"})
    init(repo, "claude", "codex", "gemini")
    assert export(repo, "claude", "codex", "gemini")["written"] == ["AGENTS.md"]


def test_init_and_export_settle(repo):
    set_up(repo, EVERYTHING, ALL)
    export(repo)
    init(repo, *ALL)
    export(repo)
    settled = read_all(repo)
    init(repo, *ALL)
    export(repo)
    assert read_all(repo) == settled


@pytest.mark.parametrize(
    ("client", "file", "text", "lacks"),
    [
        ("claude", "CLAUDE.md", "See @.cursor/rules/style.mdc", False),
        ("claude", "CLAUDE.md", "See (@.cursor/rules/style.mdc)", True),
        ("copilot", ".github/copilot-instructions.md", "See @../.cursor/rules/style.mdc", False),
        ("opencode", "opencode.json", '{"instructions": [".cursor/rules/**/*.mdc"]}', False),
        ("opencode", "opencode.json", '{"instructions": [".cursor/*.mdc", "[z-a]"]}', True),
    ],
)
def test_a_client_has_only_what_it_really_follows(repo, client, file, text, lacks):
    set_up(repo, ALWAYS | {file: text})
    assert bool(export(repo, client)["written"]) == lacks


@pytest.mark.parametrize(("group", "name"), [("office", "pdf"), ("pdf", "pdf-2")])
def test_claude_gets_a_copy_of_a_skill_in_a_group(repo, group, name):
    set_up(repo, {f".claude/skills/{group}/pdf/SKILL.md": SKILL["skills/pdf/SKILL.md"]})
    export(repo, "claude")
    assert export(repo, "claude")["unchanged"] == [f".claude/skills/{name}/SKILL.md"]
