"""Clients' formats, with a file for each client. Of two equal formats, the first wins."""

from syncd.core.export.formats import claude, codex, copilot, cursor, gemini, opencode
from syncd.core.export.formats.file_format import Format
from syncd.core.export.formats.skills import CODEX_SKILLS, SHARED_SKILLS

FORMATS: dict[str, tuple[Format, ...]] = {
    "rule": (cursor.RULES, copilot.RULES, claude.RULES),
    "skill": (SHARED_SKILLS, claude.SKILLS),
    "manual skill": (
        SHARED_SKILLS,
        claude.SKILLS,
        CODEX_SKILLS,
        gemini.COMMANDS,
        opencode.COMMANDS,
    ),
    "command": (
        claude.COMMANDS,
        cursor.COMMANDS,
        copilot.PROMPTS,
        gemini.COMMANDS,
        opencode.COMMANDS,
        SHARED_SKILLS,
        CODEX_SKILLS,
    ),
    "subagent": (
        cursor.SUBAGENTS,
        copilot.SUBAGENTS,
        claude.SUBAGENTS,
        codex.SUBAGENTS,
        gemini.SUBAGENTS,
        opencode.SUBAGENTS,
    ),
}
FOLDERS = sorted({file_format.folder for formats in FORMATS.values() for file_format in formats})
