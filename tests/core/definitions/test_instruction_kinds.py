"""What each kind of instruction file says of itself."""

import json
import re

import pytest

from syncd.core.definitions.instructions.kinds import KINDS, find_kind, read_instruction_file
from syncd.core.formats.problems import Unreadable
from tests.repos import public_data


def read(path, fields=""):
    return read_instruction_file(path, f"---\n{fields}\n---\nBody\n")


@pytest.mark.parametrize("folder", ["", "packages/web/"])
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.pattern)
def test_no_kind_is_hidden_by_another(kind, folder):
    assert find_kind(folder + kind.pattern.replace("**", "a").replace("*", "b")) is kind


@pytest.mark.parametrize("path", ["README.md", "MY-AGENTS.md", ".cursor/rules/a.md"])
def test_other_files_have_no_kind(path):
    assert find_kind(path) is None


@pytest.mark.parametrize(
    ("path", "fields", "patterns"),
    [
        (".cursor/rules/a.mdc", "globs: *.{ts,tsx}", ("*.ts", "*.tsx")),
        ("web/.cursor/rules/a.mdc", "globs: *.ts, src/**", ("web/**/*.ts", "web/src/**")),
        ("web/.cursor/rules/a.mdc", "alwaysApply: true", ("web/**",)),
        (".claude/rules/a.md", "paths:\n  - src/**", ("src/**",)),
        (".github/instructions/a.instructions.md", "applyTo: 'a/*,b/*'", ("a/*", "b/*")),
        ("app/[id]/AGENTS.md", "", (r"app/\[id\]/**",)),
    ],
)
def test_a_scope_starts_from_the_top(path, fields, patterns):
    assert read(path, fields).applies_to == patterns


@pytest.mark.parametrize(
    ("path", "fields", "when"),
    [
        ("AGENTS.md", "", "always"),
        (".cursorrules", "", "always"),
        (".claude/rules/a.md", "", "always"),
        (".cursor/rules/a.mdc", "globs: *\nalwaysApply: true", "always"),
        (".cursor/rules/a.mdc", "description:\nglobs:\nalwaysApply: false", "manual"),
        (".cursor/rules/a.mdc", "description: D", "chosen"),
        ("k/SKILL.md", "disable-model-invocation: true", "manual"),
        (".github/prompts/a.prompt.md", "", "manual"),
        (".claude/commands/a.md", "", "chosen"),
        ("web/AGENTS.md", "", "chosen"),
    ],
)
def test_a_file_says_when_it_is_loaded(path, fields, when):
    file = read(path, fields)
    assert (file.always_applies, file.manual_only) == (when == "always", when == "manual")


def test_fields_that_mean_nothing_to_syncd_are_kept_apart():
    assert read(".claude/agents/a.md", "name: b\ntools: Read").unread == {"tools": "Read"}


def test_a_toml_command_has_its_prompt_as_its_body():
    assert read_instruction_file(".gemini/commands/a.toml", 'prompt = "Go"').body == "Go"


def test_bad_toml_is_refused_at_its_line():
    with pytest.raises(Unreadable) as refusal:
        read_instruction_file(".gemini/commands/a.toml", 'prompt = "Go"\nname = ?\n')
    assert refusal.value.problem.place.line == 2


def test_public_cursor_rules_have_the_description_and_globs_on_their_lines():
    rules = list(public_data("awesome-cursorrules").rglob("*.mdc"))
    assert len(rules) == 257
    for rule in rules:
        text = rule.read_text(encoding="utf-8")
        description = re.search(r"(?m)^description: (.*)", text)[1].strip('"')
        line = re.search(r"(?m)^globs: (.*)", text)[1]
        globs = json.loads(line) if line[0] == "[" else re.findall(r"(?:{.*?}|[^, ])+", line)
        file = read_instruction_file(f".cursor/rules/{rule.name}", text)
        assert (file.description, list(file.globs)) == (description, globs)
