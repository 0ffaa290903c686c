"""Reads JSON, and keeps the line on which each object starts."""

import json
import re
from collections import Counter
from typing import Any

from syncd.base.codes import Code
from syncd.core.formats.problems import MAKE_SMALLER, Place, Problem, Unreadable
from syncd.core.formats.scalars import read_float
from syncd.core.formats.yaml.events import MAX_NESTING, too_deep

MAX_COLLECTIONS = 2_000_000

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_STRING_OR_BRACKET = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"?|[][{}]', re.DOTALL)


class JsonReader:
    """Reads JSON texts. It collects their duplicate keys, and remembers where each object was."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._lines: dict[int, int] = {}  # By the id() of each object.
        self._objects: list[object] = []  # Kept alive, so that no id is used again.
        self._collections = 0

    def find_line(self, value: object) -> int | None:
        """Return the line of an object that this has read."""
        return self._lines.get(id(value))

    def read(self, text: str, first_line: int = 1) -> Any:
        """Return the value of a text that starts on `first_line`. Raises Unreadable."""
        lines = iter(self._list_object_lines(text, first_line))
        try:
            value = json.loads(
                text,
                strict=False,
                object_pairs_hook=lambda pairs: self._build_object(pairs, next(lines, first_line)),
                parse_float=read_float,
                parse_constant=str,
            )
            if _SURROGATE_ESCAPE.search(text):
                json.dumps(value, ensure_ascii=False).encode()  # Fails on a lone surrogate.
        except json.JSONDecodeError as error:
            raise Unreadable(_describe_syntax_error(error, text, first_line)) from None
        except UnicodeEncodeError as error:
            raise Unreadable(_describe_surrogate(error, text, first_line)) from None
        except ValueError:
            problem = Problem(
                Code.SCHEMA, "a number is too long", "quote it", place=Place(first_line)
            )
            raise Unreadable(problem) from None
        return value

    def _build_object(self, pairs: list[tuple[str, Any]], line: int) -> dict[str, Any]:
        mapping = dict(pairs)
        self._objects.append(mapping)
        self._lines[id(mapping)] = line
        if len(mapping) < len(pairs):
            [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
            message = f"this object has `{repeated}` twice"
            hint = "keep one of the two"
            self.problems.append(Problem(Code.DUPLICATE_KEY, message, hint, place=Place(line)))
        return mapping

    def _list_object_lines(self, text: str, first_line: int) -> list[int]:
        """List the line on which each object starts, in the order in which `json` builds them.

        That is the order in which they end.
        """
        object_lines = []
        open_lines = []
        line = first_line
        counted_to = 0
        for token in _STRING_OR_BRACKET.finditer(text):
            if token[0] in ("[", "{"):
                line += text.count("\n", counted_to, token.start())
                counted_to = token.start()
                open_lines.append(line)
                if len(open_lines) > MAX_NESTING:
                    raise too_deep(Place(line))
                self._collections += 1
                if self._collections > MAX_COLLECTIONS:
                    raise _refuse_collections(line)
            elif token[0] in ("]", "}") and open_lines:
                start_line = open_lines.pop()
                if token[0] == "}":
                    object_lines.append(start_line)
        return object_lines


def _refuse_collections(line: int) -> Unreadable:
    message = f"the file has more than {MAX_COLLECTIONS:,} lists and objects"
    return Unreadable(Problem(Code.TOO_LARGE, message, MAKE_SMALLER, place=Place(line)))


def _describe_syntax_error(error: json.JSONDecodeError, text: str, first_line: int) -> Problem:
    if not text.strip():
        message = "the file is empty"
    elif text.startswith("```", error.pos):
        message = "this is a Markdown code fence, not JSON"
    elif text.startswith(("//", "/*", "#"), error.pos):
        message = "this is a comment, and JSON has none"
    else:
        message = f"this is not JSON: {error.msg.removesuffix(' at')}"
    hint = "mend it there; JSON has double quotes, no comments and no trailing commas"
    place = Place(first_line + error.lineno - 1, error.colno)
    return Problem(Code.SCHEMA, message, hint, place=place)


def _describe_surrogate(error: UnicodeEncodeError, text: str, first_line: int) -> Problem:
    escape = f"\\u{ord(error.object[error.start]):04x}"
    before, _, _ = text.lower().partition(escape)
    place = Place(first_line + before.count("\n"))
    return Problem(Code.SCHEMA, f"`{escape}` is half of a character", "remove it", place=place)
