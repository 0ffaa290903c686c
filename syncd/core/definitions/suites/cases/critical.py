"""Reads `critical`. Other tools put a grade or a remark there too, so only a boolean counts."""

from typing import Any

from syncd.base.codes import Code
from syncd.core.formats.csv import normalize_key
from syncd.core.formats.problems import Problem

_BOOLEAN_WORDS = ("true", "false", "yes", "no")


def check_critical(written: Any) -> Problem | None:
    """Warn of a `critical` that is text, and was likely meant as a boolean."""
    if not isinstance(written, dict):
        return None
    for key, value in written.items():
        is_word = isinstance(value, str) and value.strip().lower() in _BOOLEAN_WORDS
        if is_word and normalize_key(key) == "critical":
            message = f'`{key}` is the text "{value.strip()}", so it marks nothing as critical'
            hint = "write true or false, without quotes"
            return Problem(Code.NOT_READ, message, hint, severity="warning")
    return None


def split_critical(written: Any) -> tuple[Any, bool]:
    """Return an assertion without its `critical`, and whether that was true.

    The rest is then read just as it would be without the key, so that adding it changes no hash.
    """
    if not isinstance(written, dict):
        return written, False
    marks = [key for key in written if normalize_key(key) == "critical"]
    rest = {key: value for key, value in written.items() if key not in marks}
    return rest, any(written[key] is True for key in marks)


def mark_critical(assertion: Any) -> Any:
    if isinstance(assertion, str):
        return {"judge": assertion, "critical": True}
    return assertion | {"critical": True}
