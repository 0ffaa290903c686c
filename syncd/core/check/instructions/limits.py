"""Warns of text that lies past what Codex reads."""

import posixpath
from collections.abc import Iterator

from syncd.base.codes import Code
from syncd.core.check.instructions.wording import make_warning
from syncd.core.definitions.instructions.files import Files
from syncd.core.definitions.instructions.loading import find_codex_file, read_codex_limit
from syncd.core.definitions.source import list_parents
from syncd.core.formats.problems import Place, Problem


def check_codex_limit(files: Files, path: str) -> Iterator[Problem]:
    folder, name = posixpath.split(path)
    if not name.startswith("AGENTS.") or path != find_codex_file(files, folder):
        return
    above = ["", *list_parents(path)][:-1]
    before = sum(len(files.read(find_codex_file(files, each))) for each in above)
    limit = read_codex_limit(files)
    content = files.read(path)
    room = max(limit - before, 0)
    if content[room:].strip():
        message = f"Codex reads nothing from here on, past its limit of {limit:,} bytes"
        hint = f"move {len(content) - room:,} bytes into skills, or into linked files"
        if before:
            hint += f"; the AGENTS.md files above this one take {before:,}"
        place = Place(content.count(b"\n", 0, room) + 1)
        yield make_warning(Code.CLIENT_LIMIT, message, hint, place)
