"""Before Python 3.11.5, `(?:ab)*+` can match wrongly. `(?>(?:ab)*)` means the same, and cannot."""

import re
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "syncd"
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
FOR_THE_REGEX_PACKAGE = {"exchange/promptfoo/patterns.py"}


def test_no_pattern_repeats_a_group_possessively():
    files = {
        file.relative_to(SOURCE).as_posix()
        for file in SOURCE.rglob("*.py")
        if POSSESSIVE_GROUP.search(file.read_text(encoding="utf-8"))
    }
    assert files - FOR_THE_REGEX_PACKAGE == set()
