"""Codex's formats. Its rules go in AGENTS.md, and its commands are skills."""

from syncd.core.export.formats.fields import describe, format_toml, name_lost_fields
from syncd.core.export.formats.file_format import Draft, Format
from syncd.core.export.items import Item


def _write_subagent(item: Item, text: str) -> Draft:
    fields = {"name": item.name, "description": describe(item)}
    return Draft("", format_toml(fields, "developer_instructions", text), name_lost_fields(item))


SUBAGENTS = Format(".codex/agents/{}.toml", _write_subagent)
