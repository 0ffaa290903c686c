"""The formats of Copilot CLI and VS Code. Only VS Code reads prompt files."""

from syncd.core.export.formats import prompts
from syncd.core.export.formats.claude import write_subagent
from syncd.core.export.formats.fields import (
    describe,
    format_front_matter,
    join_globs,
    name_lost_fields,
)
from syncd.core.export.formats.file_format import Draft, Format
from syncd.core.export.items import Item


def _write_rule(item: Item, text: str) -> Draft:
    globs, losses = join_globs(item)
    fields = {"description": describe(item), "applyTo": globs if item.applies_to else "**"}
    return Draft(format_front_matter(fields), text, losses + name_lost_fields(item))


def _write_prompt(item: Item, text: str) -> Draft:
    text, losses = prompts.translate(item, text, prompts.VSCODE)
    head = format_front_matter({"description": describe(item)})
    return Draft(head, text, losses + name_lost_fields(item))


RULES = Format(".github/instructions/{}.instructions.md", _write_rule)
PROMPTS = Format(".github/prompts/{}.prompt.md", _write_prompt)
SUBAGENTS = Format(".github/agents/{}.agent.md", write_subagent)
