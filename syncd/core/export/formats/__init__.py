"""Clients' formats, with a file for each client. Of two equal places, the first wins."""

from syncd.core.export.formats import claude, codex, copilot, cursor, gemini, opencode
from syncd.core.export.formats.place import Place
from syncd.core.export.formats.skills import CODEX_SKILLS, SHARED_SKILLS

PLACES: dict[str, tuple[Place, ...]] = {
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
FOLDERS = sorted({place.folder for places in PLACES.values() for place in places})
