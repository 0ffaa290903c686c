"""Chooses the patterns for `include`, and writes them into the text of .syncd.yaml."""

import re
from collections.abc import Collection, Sequence

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.instructions.inclusion import Inclusion
from syncd.core.definitions.instructions.kinds import KINDS, Kind, find_kind
from syncd.core.formats.yaml.edit import NotRewritable
from syncd.core.formats.yaml.inline import format_inline
from syncd.exchange.config import set_config_key
from syncd.exchange.instructions.find import Found

_WIDER_PATTERNS = {
    ".claude/CLAUDE.md": "CLAUDE.md",
    ".github/agents/**/*.agent.md": ".github/agents/**/*.md",
}
_WILDCARD = re.compile(r"[][{*?\\]")
_COMMENT = "# Instruction files to read where they lie: patterns, as in .gitignore.\n"


def choose_patterns(
    existing: Sequence[str], found: Sequence[Found], listed: Sequence[str], paths: Collection[str]
) -> list[str]:
    """Return `existing` with what it lacks. `listed` are patterns from clients' settings.

    New patterns go first, so that the user's own `!` patterns still decide.
    """
    wanted = [(build_pattern(kind), _list_of_kind(found, kind)) for kind in KINDS]
    if listed:
        # A file of a known kind has that kind's pattern, or is left out for a reason.
        other_files = [path for path in paths if find_kind(path) is None]
        wanted += [(pattern, other_files) for pattern in listed]
    added: list[str] = []
    for pattern, files in wanted:
        before = Inclusion([*added, *existing])
        after = Inclusion([*added, pattern, *existing])
        if any(after.includes(file) and not before.includes(file) for file in files):
            added.append(pattern)
    patterns = [*sorted(added), *existing]
    return patterns + _choose_exclusions(patterns, existing, found)


def build_pattern(kind: Kind) -> str:
    """Return the pattern for a kind's files at any depth."""
    pattern = _WIDER_PATTERNS.get(kind.pattern, kind.pattern)
    return f"**/{pattern}" if "/" in pattern else pattern


def write_patterns(config: bytes, patterns: list[str]) -> bytes:
    """Return the configuration with these patterns, and with its comments and layout."""
    items = "".join(f"  - {format_inline(pattern)}\n" for pattern in patterns)
    try:
        return set_config_key(config, "include", patterns, f"{_COMMENT}include:\n{items}")
    except NotRewritable as error:
        message = f"`include` cannot be written in {CONFIG_FILE}: {error}"
        hint = f"write it there yourself, with the patterns {', '.join(patterns)}"
        raise Refusal(Code.BROKEN_CONFIG, message, hint) from None


def _list_of_kind(found: Sequence[Found], kind: Kind) -> list[str]:
    return [item.file for item in found if item.kind == kind and not item.exclusion]


def _choose_exclusions(
    patterns: list[str], existing: Sequence[str], found: Sequence[Found]
) -> list[str]:
    """Exclude what is not the team's own, unless a pattern that the user wrote includes it."""
    general = set(map(build_pattern, KINDS))
    by_the_user = Inclusion(pattern for pattern in existing if pattern not in general)
    inclusion = Inclusion(patterns)
    excluded = {item.file: item.exclusion.path for item in found if item.exclusion}
    wanted = [file for file in excluded if by_the_user.includes(file)]
    in_use = {excluded[file] for file in wanted}

    exclusions = []
    for file, path in excluded.items():
        if file not in wanted and inclusion.includes(file):
            narrowest = file if path in in_use else path
            exclusions.append("!/" + _WILDCARD.sub(r"\\\g<0>", narrowest))
    return list(dict.fromkeys(exclusions))
