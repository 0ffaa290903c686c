"""Regular expressions that test what promptfoo's assertions do."""

import re
from collections.abc import Sequence

_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|.", re.DOTALL)
# Where JavaScript and Python read the same pattern differently.
_IN_PYTHON = {"$": r"\Z", "[^]": r"[\s\S]", "[]": "(?!)"}
_WORD_OR_DIGIT = re.compile(r"\\[dDwWbB]")

_STRING = r'"(?:[^"\\]|\\.)*+"'
_SCALAR = rf"{_STRING}|-?\d[\d.eE+-]*|true|false|null"
_VALUE = rf"(?<value>\s*(?:{_SCALAR}|(?&object)|\[(?:(?&value)(?:,(?&value))*|\s*)\])\s*)"
_MEMBER = rf"(?<member>\s*{_STRING}\s*:{_VALUE})"
JSON_OBJECT = rf"(?<object>\{{(?:{_MEMBER}(?:,(?&member))*|\s*)\}})"


def translate_regex(javascript: str) -> str:
    pattern = "".join(_IN_PYTHON.get(token, token) for token in _TOKEN.findall(javascript))
    # To JavaScript, digits and the letters of a word are ASCII.
    return f"(?a){pattern}" if _WORD_OR_DIGIT.search(pattern) else pattern


def match_any(texts: Sequence[str], *, ignores_case: bool) -> str:
    flags = "(?i)" if ignores_case else ""
    return flags + "|".join(map(re.escape, texts))


def match_all(texts: Sequence[str], *, ignores_case: bool) -> str:
    flags = "(?is)" if ignores_case else "(?s)"
    return flags + r"\A" + "".join(f"(?=.*{re.escape(text)})" for text in texts)
