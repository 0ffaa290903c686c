"""Finds the files that a copied skill refers to, and that were left behind in its source."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from syncd.core.formats.text import decode_loosely
from syncd.exchange.problems import Unconvertible
from syncd.exchange.sources import read_bytes

# A path may stand in a link, a code span, a command or plain prose. So any word may be one, and
# it counts only if the source has such a file.
_WORD = re.compile(r"""\(<([^<>\n]+)>|([^\s()<>\[\]`"'@*=#?|]+)""")
_SKILL_VARIABLE = re.compile(r"^\$?\{\w+\}/|^\$\w+/")
_LONGEST_PATH = 300


def find_dead_links(original: Path, copy: Path, source: Path, top: Path) -> Iterator[str]:
    """Yield the paths in a file that lead somewhere from `original`, and nowhere from `copy`."""
    try:
        content = read_bytes(original)
    except Unconvertible:
        return
    for written in dict.fromkeys(_list_paths(decode_loosely(content))):
        if os.path.exists(_join(copy.parent, written)):
            continue
        beside = [_join(file.parent, written) for file in (original, original.resolve())]
        if any(map(os.path.exists, beside)):
            yield written
            continue
        is_from_the_top = os.path.isfile(_join(source, written))
        if is_from_the_top and not _is_at_hand(written, copy, top):
            yield written


def _is_at_hand(written: str, copy: Path, top: Path) -> bool:
    """Return whether a path leads somewhere from the skill's folder, or any other above a copy."""
    folders = [folder for folder in copy.parents if folder.is_relative_to(top)]
    return any(os.path.exists(_join(folder, written)) for folder in folders)


def _list_paths(text: str) -> Iterator[str]:
    for bracketed, word in _WORD.findall(text):
        path = _SKILL_VARIABLE.sub("", unquote(bracketed or word)).rstrip(".,;:!/")
        is_relative = not path.startswith("/") and "://" not in path
        if is_relative and len(path) < _LONGEST_PATH and ("/" in path or path.endswith(".md")):
            yield path


def _join(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / path))
