"""Agent Skills, which every client reads from one folder or another."""

from syncd.base.wording import clipped
from syncd.core.definitions.instructions.kinds import MANUAL_KEY
from syncd.core.definitions.instructions.skill_faults import MAX_DESCRIPTION_LENGTH
from syncd.core.export.formats import prompts
from syncd.core.export.formats.fields import describe, format_front_matter, name_lost_fields
from syncd.core.export.formats.file_format import Draft, Format
from syncd.core.export.items import Item
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.read import read_yaml
from syncd.core.formats.yaml.write import format_yaml

STANDARD_FIELDS = ("license", "compatibility", "metadata", "allowed-tools")

_CODEX_SETTINGS = "agents/openai.yaml"


def write_skill(item: Item, text: str, dialect: prompts.Dialect) -> Draft:
    text, losses = prompts.translate(item, text, dialect)
    description = describe(item)
    if len(description) > MAX_DESCRIPTION_LENGTH:
        losses.append(f"has room for {MAX_DESCRIPTION_LENGTH:,} characters of its description")
    fields: dict[str, object] = {
        "name": item.name,
        "description": clipped(description, MAX_DESCRIPTION_LENGTH),
    }
    if item.is_manual:
        fields[MANUAL_KEY] = True
    if item.applies_to:
        fields["paths"] = list(item.applies_to)
    if item.kind.role == "skill":
        fields |= item.fields
    else:
        losses += name_lost_fields(item._replace(applies_to=()))
    return Draft(format_front_matter(fields), text, losses)


def _write_shared_skill(item: Item, text: str) -> Draft:
    draft = write_skill(item, text, prompts.PLAIN)
    if item.kind.role == "skill":
        draft.losses.extend(name_lost_fields(item._replace(applies_to=()), STANDARD_FIELDS))
    if item.applies_to:
        draft.losses.append("cannot limit it to some files, except in Cursor")
    return draft._replace(needs_policy=item.is_manual)


def add_policy(files: dict[str, bytes]) -> None:
    """Tell Codex that only a person may invoke a skill, and keep its other settings."""
    try:
        settings, _ = read_yaml(decode(files.get(_CODEX_SETTINGS, b"")))
    except Unreadable:
        settings = None
    if not isinstance(settings, dict):
        settings = {}
    if not isinstance(settings.get("policy"), dict):
        settings["policy"] = {}
    settings["policy"]["allow_implicit_invocation"] = False
    files[_CODEX_SETTINGS] = format_yaml(settings).encode()


SHARED_SKILLS = Format(".agents/skills/{}/SKILL.md", _write_shared_skill)
# For what Gemini CLI and OpenCode must not see, since they would offer it to their models.
CODEX_SKILLS = Format(".codex/skills/{}/SKILL.md", _write_shared_skill)
