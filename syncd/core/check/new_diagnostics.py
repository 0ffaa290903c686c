"""Finds the diagnostics that a change brings."""

from collections import Counter

from syncd.base.codes import Code
from syncd.base.replies.core import Diagnostic

PROOF_ERRORS = (Code.UNMET_REQUIREMENT, Code.BROKEN_INVARIANT, Code.NEVER_APPLIES, Code.NO_EXIT)


def find_new_diagnostics(after: list[Diagnostic], before: list[Diagnostic]) -> list[Diagnostic]:
    unmatched = Counter(map(_identify, before))
    new = []
    for diagnostic in after:
        identity = _identify(diagnostic)
        if unmatched[identity]:
            unmatched[identity] -= 1
        else:
            new.append(diagnostic)
    return new


def _identify(diagnostic: Diagnostic) -> tuple[str | None, ...]:
    """Return what stays the same while a fault does.

    Lines move, and the proof's words change with its trace.
    """
    file = diagnostic["file"]
    code = diagnostic["code"]
    if code == Code.NO_EXIT:
        return file, code
    if code in PROOF_ERRORS:
        return file, code, diagnostic["step"]
    return file, code, diagnostic["message"]
