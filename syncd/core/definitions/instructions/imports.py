"""How each client follows `@file` imports."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from syncd.core.definitions.instructions.files import Files
from syncd.core.definitions.instructions.mentions import Mention, list_imports
from syncd.core.definitions.source import join_path
from syncd.core.formats.front_matter import read_front_matter
from syncd.core.formats.text import decode_loosely


class ImportRules(NamedTuple):
    """Which `@` mentions a client takes for imports, and how far it follows them."""

    most_hops: int
    may_follow: str  # What may come before the `@`, besides a space.
    is_strict: bool = False  # The path must start with a letter or a dot, and end at a space.

    def accepts(self, mention: Mention) -> bool:
        if self.is_strict and (mention.after or not re.match(r"[A-Za-z.]", mention.path)):
            return False
        return mention.before in self.may_follow


# Codex and OpenCode follow none. Cursor's depth is not documented, and Copilot's is at least 7.
IMPORT_RULES = {
    "claude": ImportRules(4, "*["),
    "gemini": ImportRules(5, "", is_strict=True),
    "cursor": ImportRules(1, "(*["),
    "copilot": ImportRules(10, "("),
}
# Copilot follows them in these files alone.
COPILOT_IMPORTERS = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")


class Import(NamedTuple):
    """A file that another brings in, `hops` imports away from the one that the client read."""

    file: str
    importer: str
    mention: Mention
    hops: int


def follow_imports(files: Files, start: str, client: str) -> Iterator[Import]:
    """Yield each file that `start` imports, once, up to one hop further than the client goes."""
    rules = IMPORT_RULES[client]
    seen = {files.find(start)}
    waiting = deque([(start, 1)])
    while waiting:
        importer, hops = waiting.popleft()
        front = read_front_matter(decode_loosely(files.read(importer)))
        tried = set()
        for mention in filter(rules.accepts, list_imports(front.body, front.body_line)):
            if mention.path in tried:
                continue
            tried.add(mention.path)
            file = files.find(join_path(importer, "..", mention.path))
            if file is None and client == "cursor":
                file = files.find(mention.path)
            if file is None or file in seen:
                continue
            seen.add(file)
            yield Import(file, importer, mention, hops)
            if hops <= rules.most_hops:
                waiting.append((file, hops + 1))
