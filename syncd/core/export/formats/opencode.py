"""OpenCode's formats. Its rules go in AGENTS.md."""

from syncd.core.export.formats import prompts
from syncd.core.export.formats.fields import describe, format_front_matter, name_lost_fields
from syncd.core.export.formats.file_format import Draft, Format
from syncd.core.export.items import Item


def _write_command(item: Item, text: str) -> Draft:
    text, losses = prompts.translate(item, prompts.point_to_files(item, text), prompts.OPENCODE)
    head = format_front_matter({"description": describe(item)})
    return Draft(head, text, losses + name_lost_fields(item))


def _write_subagent(item: Item, text: str) -> Draft:
    head = format_front_matter({"description": describe(item), "mode": "subagent"})
    return Draft(head, text, name_lost_fields(item))


COMMANDS = Format(".opencode/commands/{}.md", _write_command)
SUBAGENTS = Format(".opencode/agents/{}.md", _write_subagent)
