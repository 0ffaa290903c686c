"""Gemini CLI's formats. Its rules go in GEMINI.md."""

from syncd.core.export.formats import prompts
from syncd.core.export.formats.claude import write_subagent
from syncd.core.export.formats.fields import describe, format_toml, name_lost_fields
from syncd.core.export.formats.file_format import Draft, Format
from syncd.core.export.items import Item


def _write_command(item: Item, text: str) -> Draft:
    text, losses = prompts.translate(item, prompts.point_to_files(item, text), prompts.GEMINI)
    toml = format_toml({"description": describe(item)}, "prompt", text)
    return Draft("", toml, losses + name_lost_fields(item))


COMMANDS = Format(".gemini/commands/{}.toml", _write_command)
SUBAGENTS = Format(".gemini/agents/{}.md", write_subagent)
