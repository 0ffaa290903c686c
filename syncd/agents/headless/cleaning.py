"""Makes what an agent printed fit to record: masked, of a bounded size, and valid in JSON."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

from syncd.base.wording import one_line, printable

LONGEST_TEXT = 100_000
_DEEPEST = 40
_LONGEST_LINE = 200
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")  # All but tabs and line ends.
_STACK_FRAME = re.compile(r"\s+at \S")


class Cleaner:
    def __init__(self, mask: Callable[[str], str]) -> None:
        self._mask = mask

    def clean_text(self, text: str) -> str:
        # Masked before it is cut, since half of a secret would get past the mask.
        text = self._mask(printable(text))
        if len(text) <= LONGEST_TEXT:
            return text
        half = LONGEST_TEXT // 2
        return f"{text[:half]}\n[{len(text) - LONGEST_TEXT:,} characters left out]\n{text[-half:]}"

    def clean_line(self, text: str, most: int = _LONGEST_LINE) -> str:
        return one_line(self.clean_text(text), most)

    def clean_stderr(self, text: str, most: int) -> str:
        """Return the end of what a program complained of, without colours and stack frames."""
        lines = _COLOUR.sub("", self._mask(text)).splitlines()
        words = " ".join(line for line in lines if not _STACK_FRAME.match(line)).split()
        return keep_end(" ".join(words), most)

    def clean_value(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, str):
            return self.clean_text(value)
        if isinstance(value, float) and not math.isfinite(value):
            return None
        if not isinstance(value, dict | list):
            return value
        if depth > _DEEPEST:
            return "[nested too deeply]"
        if isinstance(value, list):
            return [self.clean_value(item, depth + 1) for item in value]
        return {
            self.clean_text(key): self.clean_value(item, depth + 1) for key, item in value.items()
        }


def strip_terminal_codes(text: str) -> str:
    return _CONTROL.sub("", _COLOUR.sub("", text))


def keep_end(text: str, most: int) -> str:
    return text if len(text) <= most else "..." + text[-most:]


def parse_json(content: bytes) -> Any:
    """Parse what a program wrote. Raises ValueError."""
    try:
        return json.loads(content.decode("utf-8-sig", "replace"), strict=False)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
