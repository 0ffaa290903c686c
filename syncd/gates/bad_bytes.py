"""Tells which checks can search text that is not UTF-8, once its bad bytes are replaced."""

import re

from syncd.core.definitions.suites.assertions import Assertion, get_assertion_kind

# What these match depends on the character that a bad byte stood for.
_BEYOND_ASCII = re.compile(r"\\[wWsSBhRXmMpPNxuU0-7]|\[:")


def is_safe_on_bad_bytes(assertion: Assertion, *, is_negated: bool = False) -> bool:
    """Return whether replacing bad bytes cannot turn this check's failure into a pass."""
    kind = get_assertion_kind(assertion)
    wanted = assertion[kind]
    if kind == "not":
        return is_safe_on_bad_bytes(wanted, is_negated=not is_negated)
    if kind not in ("contains", "icontains", "equals", "regex") or not wanted.isascii():
        return False
    if kind != "regex":
        return True
    pattern = wanted.replace("\\\\", "")
    # A replaced letter ends a word, so `\b` can find a word that is not there.
    return not _BEYOND_ASCII.search(pattern) and (is_negated or r"\b" not in pattern)
