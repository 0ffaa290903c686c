"""Cursor's formats. Written from its documentation, and not run."""

from syncd.core.export.formats import prompts
from syncd.core.export.formats.claude import write_subagent
from syncd.core.export.formats.fields import describe, join_globs, name_lost_fields, quote
from syncd.core.export.formats.file_format import Draft, Format
from syncd.core.export.items import Item


def _write_rule(item: Item, text: str) -> Draft:
    globs, losses = join_globs(item)
    lines = ["---", f"description: {quote(describe(item))}"]
    if item.applies_to:
        # As Cursor writes them itself: bare, even where that is not YAML.
        lines += [f"globs: {globs}", "alwaysApply: false"]
    else:
        lines.append("alwaysApply: true")
    return Draft("\n".join([*lines, "---\n"]), text, losses + name_lost_fields(item))


def _write_command(item: Item, text: str) -> Draft:
    text, losses = prompts.translate(item, text, prompts.PLAIN)
    return Draft("", text, losses + name_lost_fields(item))


RULES = Format(".cursor/rules/{}.mdc", _write_rule)
COMMANDS = Format(".cursor/commands/{}.md", _write_command)
SUBAGENTS = Format(".cursor/agents/{}.md", write_subagent)
