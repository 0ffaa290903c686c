"""Why something in a source cannot be imported."""

from syncd.base.replies.imports import ImportProblem

_LONGEST_QUOTATION = 60


class Unconvertible(Exception):
    """Why a file, a record or a field cannot be converted, and what to do about it."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def with_prefix(self, prefix: str) -> "Unconvertible":
        return Unconvertible(prefix + self.message, self.hint)

    def with_suffix(self, suffix: str) -> "Unconvertible":
        return Unconvertible(self.message + suffix, self.hint)

    def to_problem(self, file: str, record: str | None = None) -> ImportProblem:
        return {"file": file, "record": record, "message": self.message, "hint": self.hint}


def explain_os_error(error: OSError) -> Unconvertible:
    return Unconvertible(f"it cannot be read: {error.strerror}", "check its permissions")


def quote(value: object) -> str:
    """Return a value from a source, in backticks and short enough for a message."""
    text = str(value)
    if len(text) > _LONGEST_QUOTATION:
        text = text[:_LONGEST_QUOTATION] + "..."
    return f"`{text}`"
