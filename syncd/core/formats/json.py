"""JSON, with the line on which each object starts."""

import json
import re
from collections import Counter
from typing import Any

from syncd.base.codes import Code
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.scalars import read_float
from syncd.core.formats.yaml.events import MAX_NESTING, too_deep

_TOKENS = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"?|[][{}]', re.DOTALL)
_HINT = "mend it there; JSON has double quotes, no comments and no trailing commas"


class JsonReader:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._lines: dict[int, tuple[object, int]] = {}

    def line_of(self, value: object) -> int | None:
        """Of an object that this has read."""
        return self._lines.get(id(value), (None, None))[1]

    def read(self, text: str, first_line: int = 1) -> Any:
        """Raises Unreadable."""
        starts = iter(_object_lines(text, first_line))

        def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            built, line = dict(pairs), next(starts, first_line)
            self._lines[id(built)] = built, line
            if len(built) < len(pairs):
                message = f"this object has `{Counter(key for key, _ in pairs).most_common(1)[0][0]}` twice"
                self.problems.append(
                    Problem(Code.DUPLICATE_KEY, message, "keep one of the two", place=(line, 1, 0))
                )
            return built

        try:
            value = json.loads(
                text,
                strict=False,
                object_pairs_hook=as_object,
                parse_float=read_float,
                parse_constant=str,
            )
            json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            message = (
                f"this is not JSON: {error.msg.removesuffix(' at')}"
                if text.strip()
                else "the file is empty"
            )
            if text[error.pos :].startswith("```"):
                message = "this is a Markdown code fence, not JSON"
            elif text[error.pos :].startswith(("//", "/*", "#")):
                message = "this is a comment, and JSON has none"
            place = (first_line + error.lineno - 1, error.colno, 0)
            raise Unreadable(Problem(Code.SCHEMA, message, _HINT, place=place)) from None
        except UnicodeEncodeError as error:
            escape = f"\\u{ord(error.object[error.start]):04x}"
            place = (first_line + text.lower().partition(escape)[0].count("\n"), 1, 0)
            raise Unreadable(
                Problem(Code.SCHEMA, f"`{escape}` is half of a character", "remove it", place=place)
            ) from None
        except ValueError:
            raise Unreadable(
                Problem(Code.SCHEMA, "a number is too long", "quote it", place=(first_line, 1, 0))
            ) from None
        return value


def _object_lines(text: str, line: int) -> list[int]:
    """In the order in which the objects end, which is the order in which `json` builds them."""
    ended, opened, seen = [], [], 0
    for token in _TOKENS.finditer(text):
        if token.group() in "[{":
            line, seen = line + text.count("\n", seen, token.start()), token.start()
            opened.append(line)
            if len(opened) > MAX_NESTING:
                raise too_deep((line, 1, 0))
        elif token.group() in "]}" and opened:
            start = opened.pop()
            ended += [start] if token.group() == "}" else []
    return ended
