"""Reads a value that a person typed, on the command line or into a form."""

from syncd.core.definitions.state import Unquoted


def parse_scalar(text: str) -> str:
    """Return quoted text without its quotes, and any other as Unquoted, to be typed later."""
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    if is_quoted:
        from syncd.core.formats.problems import Unreadable
        from syncd.core.formats.yaml.read import read_yaml

        try:
            value = read_yaml(text)[0]
        except Unreadable:
            value = None  # Such as: "a" or "b". It is taken as it was typed.
        if isinstance(value, str):
            return value
    return Unquoted(text)
