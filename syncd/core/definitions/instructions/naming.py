"""The names that an included file can have as a directive."""

import posixpath
import re
import unicodedata

from syncd.base.canonical import hash_values
from syncd.base.wording import printable
from syncd.core.definitions.instructions.kinds import InstructionFile

_LONGEST_NAME = 100
_HASH_LENGTH = 6


def choose_short_name(file: InstructionFile) -> str:
    """Return the name that a file has where nothing else wants it."""
    if file.kind.role == "instructions" and file.folder:
        return _spell(f"{file.folder}/{file.name}")
    return _spell(file.name)


def list_long_names(path: str) -> list[str]:
    """Return the names that spell a file's whole path. No other file has the last."""
    folder, file = posixpath.split(path)
    stem = folder if file == "SKILL.md" and folder else posixpath.splitext(path)[0]
    return [_spell(stem), _add_hash(_keep_latin(stem), path)]


def _spell(text: str) -> str:
    """Make a valid name. If that drops letters, a hash of the text stands for them."""
    name = _keep_latin(text)
    drops_letters = any(letter.isalnum() and not letter.isascii() for letter in _fold(text))
    if drops_letters or not name or len(name) > _LONGEST_NAME:
        return _add_hash(name, _fold(text))
    return name


def _keep_latin(text: str) -> str:
    return re.sub(r"[^a-z0-9_-]+", "-", _fold(text)).strip("-_")


def _fold(text: str) -> str:
    """Drop accents and capitals. Unlike `unaccented`, keep apostrophes, which become hyphens."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _add_hash(name: str, text: str) -> str:
    return f"{name[:_LONGEST_NAME] or 'directive'}-{hash_values(printable(text))[:_HASH_LENGTH]}"
