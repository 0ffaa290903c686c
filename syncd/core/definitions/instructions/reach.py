"""A directive's reach: the files that it applies to, and who may invoke it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from syncd.core.definitions.constants import REACH_KEYS
from syncd.core.definitions.documents import Document
from syncd.core.definitions.instructions.globs import convert_glob
from syncd.core.definitions.instructions.kinds import InstructionFile
from syncd.core.definitions.scopes import Scope, can_be_matched

_SCOPES_KEPT = 20_000
_BRACKETED_NAME = re.compile(r"(?<![^/])\[[^/]+\](?=/|\.|\Z)")


def extract_reach(file: InstructionFile) -> Document:
    """Return those of the keys that a file sets."""
    values = (list(file.applies_to), file.always_applies, file.manual_only)
    return {key: value for key, value in zip(REACH_KEYS, values, strict=True) if value}


def unite_reaches(reaches: Sequence[Document]) -> Document:
    """Return the reach of identical files, each of which may be for another folder."""
    united: Document = {}
    for reach in reaches:
        united |= reach
    # The copies take turns, so that one's `!pattern` stays right after what it narrows.
    scopes = dict.fromkeys(tuple(reach.get("applies_to", ())) for reach in reaches)
    if "applies_to" in united:
        united["applies_to"] = [pattern for scope in scopes for pattern in scope]
    return united


@lru_cache(maxsize=_SCOPES_KEPT)
def build_file_scope(applies_to: tuple[str, ...]) -> Scope:
    """Return the files that `applies_to` names. A pattern that is not valid names none."""
    patterns = []
    for glob in applies_to:
        for pattern in convert_glob(glob):
            patterns.append(pattern)
            # Web frameworks have folders that are really called [id].
            literal = _BRACKETED_NAME.sub(_escape_brackets, pattern)
            if literal != pattern:
                patterns.append(literal)
    return Scope(filter(can_be_matched, patterns))


def _escape_brackets(name: re.Match[str]) -> str:
    return name[0].replace("[", r"\[").replace("]", r"\]")
