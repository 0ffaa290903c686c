"""Claude Code's formats."""

from syncd.core.definitions.instructions.kinds import MANUAL_KEY
from syncd.core.export.formats import prompts
from syncd.core.export.formats.fields import describe, format_front_matter, name_lost_fields
from syncd.core.export.formats.file_format import Draft, Format
from syncd.core.export.formats.skills import write_skill
from syncd.core.export.items import Item

_HINT_KEY = "argument-hint"


def _write_rule(item: Item, text: str) -> Draft:
    fields = {"paths": list(item.applies_to)} if item.applies_to else {}
    return Draft(format_front_matter(fields), text, name_lost_fields(item))


def _write_skill(item: Item, text: str) -> Draft:
    return write_skill(item, text, prompts.CLAUDE)


def _write_command(item: Item, text: str) -> Draft:
    text, losses = prompts.translate(item, text, prompts.CLAUDE)
    fields: dict[str, object] = {"description": describe(item)}
    if _HINT_KEY in item.fields:
        fields[_HINT_KEY] = item.fields[_HINT_KEY]
    if item.is_manual:
        fields[MANUAL_KEY] = True
    return Draft(format_front_matter(fields), text, losses + name_lost_fields(item, [_HINT_KEY]))


def write_subagent(item: Item, text: str) -> Draft:
    """Write a subagent in the form that several clients share."""
    fields = {"name": item.name, "description": describe(item)}
    return Draft(format_front_matter(fields), text, name_lost_fields(item))


RULES = Format(".claude/rules/{}.md", _write_rule)
SKILLS = Format(".claude/skills/{}/SKILL.md", _write_skill)
COMMANDS = Format(".claude/commands/{}.md", _write_command)
SUBAGENTS = Format(".claude/agents/{}.md", write_subagent)
