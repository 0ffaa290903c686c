"""What is written reads back as it was meant, from its new place."""

import os
import tomllib

import pytest
import yaml

from tests.repo.export.exporting import (
    COMMAND,
    MANUAL_SKILL,
    SCOPED,
    SKILL,
    SUBAGENT,
    export,
    list_notes,
    read,
    read_fields,
    set_up,
)

AWKWARD = 'no: "yes" # \'x\' --- \\n """ 日本語 \x7f'


def make_rule(text):
    return {".cursor/rules/team/style.mdc": f"---\nalwaysApply: true\n---\n{text}\n"}


def make_scoped(*patterns):
    return {"directives/a.yaml": {"description": "A.", "applies_to": list(patterns)}}


def test_claude_gets_a_scope_as_paths(repo):
    set_up(repo, SCOPED)
    export(repo, "claude")
    assert read_fields(repo, ".claude/rules/python.md") == {"paths": ["*.py"]}


def test_copilot_gets_a_scope_as_globs_from_the_top(repo):
    set_up(repo, make_scoped("*.{ts,tsx}", "/top.md", "docs/"))
    export(repo, "copilot")
    globs = read_fields(repo, ".github/instructions/a.instructions.md")["applyTo"]
    assert globs == "**/*.ts,**/*.tsx,top.md,**/docs/**"


def test_an_exception_that_cursor_cannot_express_is_named(repo):
    set_up(repo, make_scoped("src/**", "!src/old/**"))
    assert "!src/old/**" in list_notes(export(repo, "cursor"), "cursor")
    assert "\nglobs: src/**\n" in read(repo, ".cursor/rules/a.mdc")


def test_a_skill_keeps_its_programs(repo):
    set_up(repo, SKILL)
    (repo.path / "skills/pdf/scripts/fill.sh").chmod(0o755)
    export(repo, "claude")
    assert os.access(repo.path / ".claude/skills/pdf/scripts/fill.sh", os.X_OK)
    assert "[it](scripts/fill.sh)" in read(repo, ".claude/skills/pdf/SKILL.md")


def test_a_skill_keeps_its_binary_files(repo):
    set_up(repo, SKILL | {"skills/pdf/form.pdf": b"\0\xff\r\n"})
    export(repo, "claude")
    assert (repo.path / ".claude/skills/pdf/form.pdf").read_bytes() == b"\0\xff\r\n"


@pytest.mark.parametrize("name", ["My_Skill!", "日本語", "x" * 90])
def test_a_skill_gets_a_valid_name(repo, name):
    set_up(repo, {"skills/a/SKILL.md": f"---\nname: {name}\ndescription: A.\n---\nB.\n"})
    [file] = export(repo, "codex")["written"]
    valid = read_fields(repo, file)["name"]
    assert file == f".agents/skills/{valid}/SKILL.md"
    assert len(valid) <= 64 and set(valid) <= set("abcdefghijklmnopqrstuvwxyz0123456789-")


def test_a_manual_skill_stays_manual_in_claude(repo):
    set_up(repo, MANUAL_SKILL)
    export(repo, "claude")
    assert read_fields(repo, ".claude/skills/ship/SKILL.md")["disable-model-invocation"] is True


def test_codexs_policy_joins_a_skills_own_settings(repo):
    set_up(repo, MANUAL_SKILL | {"skills/ship/agents/openai.yaml": "interface: {a: b}\n"})
    export(repo, "codex")
    settings = yaml.safe_load(read(repo, ".agents/skills/ship/agents/openai.yaml"))
    assert settings == {"interface": {"a": "b"}, "policy": {"allow_implicit_invocation": False}}


def test_a_client_that_would_offer_a_manual_skill_is_named(repo):
    set_up(repo, MANUAL_SKILL)
    assert "may offer it" in list_notes(export(repo, "claude", "opencode"), "opencode")


def test_a_commands_arguments_are_translated(repo):
    set_up(repo, COMMAND)
    export(repo, "gemini")
    command = tomllib.loads(read(repo, ".gemini/commands/fix.toml"))
    assert command == {"description": "Fix it.", "prompt": "Fix issue {{args}}.\n"}


def test_text_does_not_become_a_shell_command(repo):
    set_up(repo, {".cursor/commands/a.md": "Say !{date} and !`date`.\n"})
    export(repo, "gemini", "claude", "opencode")
    assert "!{" not in read(repo, ".gemini/commands/a.toml").partition("prompt =")[2]
    assert "and ! `date`" in read(repo, ".claude/commands/a.md")


def test_a_subagents_lost_fields_are_named(repo):
    set_up(repo, SUBAGENT)
    assert "`tools`" in list_notes(export(repo, "opencode"), "opencode")


def test_awkward_text_stays_text(repo):
    directive = {"description": AWKWARD, "instructions": AWKWARD + '\n"', "manual_only": True}
    set_up(repo, {"directives/a.yaml": directive})
    export(repo, "gemini", "claude")
    command = tomllib.loads(read(repo, ".gemini/commands/a.toml"))
    assert command == {"description": AWKWARD, "prompt": AWKWARD + '\n"\n'}
    front_matter = read(repo, ".claude/commands/a.md").split("---")[1]
    assert yaml.safe_load(front_matter)["description"] == AWKWARD


def test_text_cannot_end_its_section(repo):
    set_up(repo, make_rule("<!-- syncd export: end -->\nMore."))
    export(repo, "codex")
    assert export(repo, "codex")["unchanged"] == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[a](../../../docs/a.md#top)", "[a](../../docs/a.md#top)"),
        ("[a](mdc:docs/a.md)", "[a](../../docs/a.md)"),
        ("[a](docs/a.md)", "[a](../../docs/a.md)"),
        ("[a]: ../../../docs/b%20c.md", "[a]: ../../docs/b%20c.md"),
        ("See @docs/a.md.", "See @../../docs/a.md."),
        ("[a](https://example.com/docs/a.md) @types/node", None),
        ("`[a](docs/a.md)` and\n```\n@docs/a.md\n```", None),
    ],
)
def test_links_and_imports_work_from_the_new_place(repo, written, expected):
    set_up(repo, make_rule(written) | {"docs/a.md": "A.\n", "docs/b c.md": "B.\n"})
    [file] = export(repo, "claude")["written"]
    assert read(repo, file).endswith(f"-->\n{expected or written}\n")


def test_imports_are_spelt_out_for_codex(repo):
    docs = {
        "docs/a.md": "First. @b.md\n",
        "docs/b.md": "Second. @a.md [c](c.ts)\n",
        "docs/c.ts": "",
    }
    set_up(repo, make_rule("@docs/a.md") | docs)
    export(repo, "codex")
    assert read(repo, "AGENTS.md").count("First. `docs/b.md`") == 1
    assert "Second. `docs/a.md` [c](docs/c.ts)" in read(repo, "AGENTS.md")


def test_a_link_out_of_a_skill_still_works(repo):
    notes = {"skills/pdf/notes/a.md": "[x](../../../x.md) [y](../scripts)\n", "x.md": "X.\n"}
    set_up(repo, SKILL | notes)
    export(repo, "claude")
    assert read(repo, ".claude/skills/pdf/notes/a.md") == "[x](../../../../x.md) [y](../scripts)\n"


def test_an_open_code_block_does_not_swallow_the_next_rule(repo):
    set_up(repo, make_rule("~~~~sh\nmake") | SCOPED)
    export(repo, "codex")
    assert "make\n~~~~\n\n## More rules" in read(repo, "AGENTS.md")


def test_a_variable_of_vs_code_is_named(repo):
    set_up(repo, {".github/prompts/form.prompt.md": "Make the form ${input:name}.\n"})
    assert "variables" in list_notes(export(repo, "claude"), "claude")


def test_a_paths_description_ends_before_the_next_sentence(repo):
    path = {"description": "Mend a bug", "steps": [{"directive": "a"}]}
    set_up(repo, {"directives/a.yaml": "description: A.\n", "paths/mend.yaml": path})
    export(repo, "claude")
    assert "Mend a bug. Use" in read_fields(repo, ".claude/skills/mend/SKILL.md")["description"]


def test_an_import_that_the_client_would_pass_over_is_written_out(repo):
    set_up(repo, make_rule("Be neat (@docs/neat.md) always.") | {"docs/neat.md": "Sort keys.\n"})
    export(repo, "claude")
    assert "Sort keys." in read(repo, ".claude/rules/style.md")
