"""Tells an agent where a skill's files are, as the client that it was written for would."""

import os
import re
from typing import Any

from syncd.base.hints import Call, Hint
from syncd.core.definitions.libraries.pins import find_home
from syncd.repo.checkout import Checkout

# A variable in braces, with or without a default; a bare variable; or {baseDir}.
_PLACEHOLDER = re.compile(
    r"\$\{(CLAUDE_\w+)(?::?-[^{}]*)?\}|\$(CLAUDE_\w+)|(?<![${])\{(baseDir)\}(?!\})"
)


def place_skill(checkout: Checkout, name: str, directive: dict[str, Any]) -> dict[str, Any]:
    """Return a skill's directive with `skill_folder`, and with folders for their placeholders."""
    if "skill" not in directive:
        return directive
    top = checkout.location.top
    # It is absolute, since an agent's shell may be anywhere.
    folder = os.path.normpath(os.path.join(top, directive["skill"].lstrip("/")))
    if directive.get("skill_files") and not os.path.isdir(folder):
        remedy = Call("show", f"directive:{name}", file="FILE")
        checkout.warn(Hint(f"the work tree has no {directive['skill']}; ", remedy, " reads a file"))

    library = find_home(name)  # Its plugin is in its copy, even if this repository is one too.
    folders = {
        "CLAUDE_SKILL_DIR": folder,
        "baseDir": folder,
        "CLAUDE_PROJECT_DIR": top,
        "CLAUDE_PLUGIN_ROOT": _find_plugin(os.path.normpath(os.path.join(top, library)), folder),
    }

    def fill(match: re.Match[str]) -> str:
        return folders.get(match[1] or match[2] or match[3]) or match[0]

    placed = directive | {"skill_folder": folder}
    if "instructions" in directive:
        placed["instructions"] = _PLACEHOLDER.sub(fill, directive["instructions"])
    return placed


def _find_plugin(top: str, skill: str) -> str | None:
    """Return the plugin that holds a skill: by its manifest, or else as the home of `skills/`."""
    from pathlib import Path  # It is slow to load, and few steps are skills.

    for folder in (Path(skill), *Path(skill).parents):
        if folder.is_relative_to(top) and (folder / ".claude-plugin").is_dir():
            return str(folder)
    home, name = os.path.split(os.path.dirname(skill))
    return home if name == "skills" and skill != top else None
