"""Which diagnostics a change brings."""

from collections import Counter

from syncd.base.replies.core import Diagnostic

OF_THE_PROOF = ("unmet-requirement", "broken-invariant", "never-applies", "no-exit")


def new_among(after: list[Diagnostic], before: list[Diagnostic]) -> list[Diagnostic]:
    known = Counter(map(_identity, before))
    new = []
    for one in after:
        known[_identity(one)] -= 1
        if known[_identity(one)] < 0:
            new.append(one)
    return new


def _identity(one: Diagnostic) -> tuple[str | None, ...]:
    """Lines move, and the proof's words change with its trace, while the fault stays the same."""
    if one["code"] == "no-exit":
        return one["file"], one["code"]
    return one["file"], one["code"], one["step"] if one["code"] in OF_THE_PROOF else one["message"]
