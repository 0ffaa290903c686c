"""Rewrites a text for another place, so that its links and imports still work."""

import posixpath
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from syncd.core.definitions.instructions.mentions import CURSOR_SCHEME
from syncd.core.export.fences import close_fence
from syncd.core.export.links import Target, find_imports, find_links, locate_target
from syncd.core.export.readers import find_import_followers
from syncd.core.export.tree import AuthoredFiles
from syncd.core.formats.fences import choose_fence
from syncd.core.formats.front_matter import read_front_matter

_MOST_LEVELS = 4  # Of imported text that is added.
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


class Relocation(NamedTuple):
    """Where a text goes, and what its readers there can do."""

    tree: AuthoredFiles
    destination: str
    readers: frozenset[str]
    is_loaded: Callable[[str], bool]  # Whether its readers get a file anyway.
    copies: Mapping[str, str] = {}  # The new paths of files that go with it, by their real ones.

    def rewrite(self, text: str, file: str) -> str:
        """Return the text of `file`. Imports that its readers cannot follow are added after it."""
        seen = {file}
        parts = []
        waiting: list[tuple[str | None, str, int]] = [(file, text, 0)]
        while waiting:
            holder, content, depth = waiting.pop(0)
            imported: list[str] = []
            if holder is not None:
                content, imported = self._rewrite_mentions(content, holder)
            parts.append(close_fence(content.strip("\n")))
            for path in imported:
                if path not in seen and depth < _MOST_LEVELS:
                    seen.add(path)
                    waiting.append((*self._quote_file(path), depth + 1))
        joined = "\n\n".join(part for part in parts if part.strip())
        return joined + "\n" if joined else ""

    def rewrite_links(self, text: str, file: str) -> str:
        """Return the text with only its links changed."""
        for link in reversed(find_links(text)):
            text = text[: link.start] + self._rewrite_link(link.path, file) + text[link.end :]
        return text

    def _rewrite_mentions(self, text: str, file: str) -> tuple[str, list[str]]:
        """Return the new text, and the imported files whose text must be added to it."""
        imported: list[str] = []
        followers = find_import_followers(self.destination)
        text = self.rewrite_links(text, file)
        for mention in reversed(find_imports(text)):
            path = locate_target(self.tree, file, mention.path)
            real = self.tree.resolve(path) if path else None
            if path is None or real is None or self.tree.read(real) is None:
                continue
            is_followed = self.readers <= followers & mention.followers
            if real in self.copies or (is_followed and not self.is_loaded(real)):
                target = self._find_way_to(path).replace(" ", "\\ ")
                text = text[: mention.start] + target + text[mention.end :]
                continue
            text = _replace_import(text, mention, path)
            if not self.is_loaded(real):
                imported.insert(0, real)
        return text, imported

    def _rewrite_link(self, link: str, file: str) -> str:
        target, *rest = re.split(r"([#?])", link, maxsplit=1)
        if target.startswith(CURSOR_SCHEME):
            target = target.removeprefix(CURSOR_SCHEME)
            file = ""
        if not target or _URL.match(target):
            return link
        path = locate_target(self.tree, file, unquote(target))
        if path is None:
            return link
        way = self._find_way_to(path)
        if way == posixpath.normpath(unquote(target)):
            return target + "".join(rest)
        escaped = re.sub(r'[\s()<>"#?%]', lambda found: quote(found[0]), way)
        return escaped + "".join(rest)

    def _find_way_to(self, path: str) -> str:
        path = self.copies.get(self.tree.resolve(path) or path, path)
        # Paths that start with a slash keep the current folder out of it.
        return posixpath.relpath("/" + path, "/" + posixpath.dirname(self.destination))

    def _quote_file(self, path: str) -> tuple[str | None, str]:
        """Return an imported file's text, after its path if it is Markdown and may name others."""
        text = self.tree.read(path) or ""
        if path.endswith((".md", ".mdc")):
            return path, f"From `{path}`:\n\n{read_front_matter(text).body}"
        if "\0" in text:
            return None, f"See `{path}`."
        fence = choose_fence(text)
        return None, f"From `{path}`:\n\n{fence}\n{text.rstrip()}\n{fence}"


def _replace_import(text: str, mention: Target, path: str) -> str:
    """Name the file in place of its import. A line that is only an import goes."""
    before = text[: mention.start - len("@")]
    after = text[mention.end :]
    rest_of_line, _, later = after.partition("\n")
    if before[-1:] in ("", "\n") and not rest_of_line.strip():
        return before + later
    return f"{before}`{path}`{after}"
