"""What makes a client leave a skill out, and what the Agent Skills standard forbids."""

import codecs
import posixpath
import re
from collections.abc import Iterator
from json import detect_encoding
from typing import NamedTuple

from syncd.core.definitions.instructions.kinds import InstructionFile

CLAUDE_DESCRIPTION_LENGTH = 1_536  # With `when_to_use`. It cuts the rest off.

MAX_NAME_LENGTH = 64
MAX_DESCRIPTION_LENGTH = 1_024
_MAX_COMPATIBILITY = 500
_STANDARD_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")


class SkillFault(NamedTuple):
    line: int
    cause: str
    remedy: str
    rejected_by: tuple[str, ...] = ()  # The clients that were seen to.
    breaks_standard: bool = True


def list_skill_faults(skill: InstructionFile, content: bytes) -> Iterator[SkillFault]:
    yield from _check_form(skill, content)
    yield from _check_name(skill)
    front = skill.front_matter
    line = front.find_line("description")
    if not skill.description:
        remedy = "add `description: ...` to its front matter"
        yield SkillFault(line, "it has no description", remedy, ("codex", "gemini", "opencode"))
    if len(skill.description) > MAX_DESCRIPTION_LENGTH:
        cause = f"its description is longer than {MAX_DESCRIPTION_LENGTH:,} characters"
        remedy = f"it has {len(skill.description):,}; move the detail into the body"
        yield SkillFault(line, cause, remedy, ("copilot",))
    if len(front.get_text("compatibility")) > _MAX_COMPATIBILITY:
        cause = f"`compatibility` is longer than {_MAX_COMPATIBILITY} characters"
        yield SkillFault(front.find_line("compatibility"), cause, "shorten it")


def _check_form(skill: InstructionFile, content: bytes) -> Iterator[SkillFault]:
    front = skill.front_matter
    if not detect_encoding(content).startswith("utf-8"):
        clients: tuple[str, ...] = ("claude", "codex", "opencode", "copilot")
        yield SkillFault(1, "it is not saved as UTF-8", "save it as UTF-8", clients)
    elif content.startswith(codecs.BOM_UTF8):
        remedy = "save it as UTF-8 without one"
        yield SkillFault(1, "it starts with a byte order mark", remedy, ("codex",), False)
    elif front.is_present and content[:1].isspace():
        clients = ("codex", "gemini", "opencode", "copilot")
        yield SkillFault(1, "there is space before its front matter", "start with `---`", clients)
    if front.bad_line:
        # Codex and OpenCode mend an unquoted colon, and little else.
        remedy = "put the value in double quotes, and write each key once"
        yield SkillFault(front.bad_line, "its front matter is not YAML", remedy, ("copilot",))


def _check_name(skill: InstructionFile) -> Iterator[SkillFault]:
    name = skill.front_matter.get_text("name")
    line = skill.front_matter.find_line("name")
    folder = posixpath.basename(posixpath.dirname(skill.path))
    better = (
        re.sub(r"[^a-z0-9]+", "-", (folder or name).lower())[:MAX_NAME_LENGTH].strip("-")
        or "a-name"
    )
    remedy = f"write `name: {better}`"
    if folder and better != folder:
        remedy += ", and name the folder so too"
    if not name:
        if skill.kind.clients:  # Elsewhere it may be for syncd alone, which needs no name.
            yield SkillFault(line, "it has no name", remedy, ("gemini", "opencode"))
    elif len(name) > MAX_NAME_LENGTH:
        cause = f"its name is longer than {MAX_NAME_LENGTH} characters"
        yield SkillFault(line, cause, remedy, ("codex", "copilot"))
    elif not _STANDARD_NAME.fullmatch(name):
        cause = "its name is not lower-case letters, digits and single hyphens"
        yield SkillFault(line, cause, remedy)
    elif folder and name != folder:
        yield SkillFault(line, "its name is not that of its folder", remedy)
