"""Edits JSON with comments, as editors keep their settings. Every other byte stays as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from syncd.core.formats.text import find_line_end

MAX_DEPTH = 64

_GAP = re.compile(r"(?>(?:\s|//[^\n]*|/\*.*?\*/)*)", re.DOTALL)  # White space and comments.
_REST_OF_LINE = re.compile(r"(?>(?>[ \t]*+/\*.*?\*/)*)[ \t]*+(?://[^\r\n]*+)?(?=\r?\n)")
_LAST_LINE_BREAK = re.compile(r"\r?\n[ \t]*\Z")
_CLOSING = {"{": "}", "[": "]"}


class _Span(NamedTuple):
    """A value, and where it is in the text."""

    start: int
    end: int
    value: Any
    children: dict[Any, "_Span"]  # By key or by index.
    entry_start: int = 0  # Where its key starts. In a list, where it does.


class Jsonc:
    """A JSON text that may have comments and trailing commas. Raises json.JSONDecodeError."""

    def __init__(self, text: str) -> None:
        self._newline = find_line_end(text)
        first_indent = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._indent_unit = first_indent[1] if first_indent else "  "
        if _GAP.fullmatch(text):
            if text and not text.endswith("\n"):
                text += self._newline
            text += "{}" + self._newline
        self._load(text)

    def get(self, *keys: str | int) -> Any:
        """Return the value under some keys, or None."""
        span = self._root
        for key in keys:
            if key not in span.children:
                return None
            span = span.children[key]
        return span.value

    def get_list(self, *keys: str) -> list[Any]:
        """Return the list under some keys, which is empty where there is no value."""
        value = self.get(*keys)
        if value is None:
            return []
        if isinstance(value, list):
            return value
        span = self._root
        for key in keys:
            span = span.children[key]
        raise self._make_type_error("a list", keys, span)

    def put(self, keys: Sequence[str | int], value: Any) -> None:
        """Set a value, and make the objects above it. An index past the end of a list appends."""
        span = self._root
        for depth, key in enumerate(keys):
            if isinstance(key, str) and not isinstance(span.value, dict):
                raise self._make_type_error("an object", keys[:depth], span)
            if isinstance(key, int) and not isinstance(span.value, list):
                raise self._make_type_error("a list", keys[:depth], span)
            if key not in span.children:
                self._append(span, key, _nest(value, keys[depth + 1 :]))
                return
            span = span.children[key]
        if span.value != value:
            written = self._format(value, self._get_indent(span.start))
            self._load(self.text[: span.start] + written + self.text[span.end :])

    def remove(self, keys: Sequence[str | int]) -> None:
        """Remove a value that is there, with its key and its comma. Comments beside it stay."""
        parent = self._root
        for key in keys[:-1]:
            parent = parent.children[key]
        span = parent.children[keys[-1]]

        earlier = [child.end for child in parent.children.values() if child.end <= span.start]
        comma_before = _skip_gap(self.text, max(earlier)) if earlier else None
        comma_after = _skip_gap(self.text, span.end)
        before = self.text[: span.entry_start]
        after = self.text[span.end :]
        if self.text[comma_after] == ",":
            after = self.text[span.end : comma_after] + self.text[comma_after + 1 :]
        elif comma_before is not None:
            before = before[:comma_before] + before[comma_before + 1 :]

        ends_its_line = after.lstrip(" \t").startswith(("\r\n", "\n"))
        if ends_its_line:
            before = _LAST_LINE_BREAK.sub("", before)
        self._load(before + after)

    def _load(self, text: str) -> None:
        self.text = text
        self._root = _parse(text)

    def _append(self, parent: _Span, key: str | int, value: Any) -> None:
        outer_indent = self._get_indent(parent.start)
        indent = outer_indent + self._indent_unit
        entry = self._format(value, indent)
        if isinstance(key, str):
            entry = f"{json.dumps(key)}: {entry}"

        before, position = self._cut_after_last_child(parent)
        # A comment at the end of the last line belongs to that line.
        rest_of_line = _REST_OF_LINE.match(self.text, position, parent.end)
        if rest_of_line:
            before += rest_of_line[0]
            after = self.text[rest_of_line.end() :]
        else:
            after = self._newline + outer_indent + self.text[position:]
        self._load(before + self._newline + indent + entry + after)

    def _cut_after_last_child(self, parent: _Span) -> tuple[str, int]:
        """Return the text up to a comma after the last child, and where the rest starts."""
        if not parent.children:
            return self.text[: parent.start + 1], parent.start + 1
        end = max(child.end for child in parent.children.values())
        following = _skip_gap(self.text, end)
        if self.text[following] == ",":
            return self.text[: following + 1], following + 1
        return self.text[:end] + ",", end

    def _format(self, value: Any, indent: str) -> str:
        written = json.dumps(value, indent=self._indent_unit, ensure_ascii=False)
        return written.replace("\n", self._newline + indent)

    def _get_indent(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line.removesuffix(line.lstrip(" \t"))

    def _make_type_error(
        self, wanted: str, keys: Sequence[str | int], span: _Span
    ) -> json.JSONDecodeError:
        subject = json.dumps(keys[-1]) if keys else "the whole file"
        return json.JSONDecodeError(f"{subject} must be {wanted}", self.text, span.start)


def _nest(value: Any, keys: Sequence[str | int]) -> Any:
    for key in reversed(keys):
        value = {key: value} if isinstance(key, str) else [value]
    return value


def _parse(text: str) -> _Span:
    root = _parse_value(text, _skip_gap(text, 0), 0)
    end = _skip_gap(text, root.end)
    if end != len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return root


def _parse_value(text: str, start: int, depth: int) -> _Span:
    closing = _CLOSING.get(text[start : start + 1])
    if closing is None:
        return _parse_scalar(text, start)
    if depth == MAX_DEPTH:
        raise json.JSONDecodeError(f"Values nest more than {MAX_DEPTH} deep", text, start)

    is_object = closing == "}"
    children: dict[Any, _Span] = {}
    position = _skip_gap(text, start + 1)
    while not text.startswith(closing, position):
        key: str | int = len(children)
        entry_start = position
        if is_object:
            key, position = _parse_key(text, position)
        children[key] = _parse_value(text, position, depth + 1)._replace(entry_start=entry_start)
        position = _skip_gap(text, children[key].end)
        if text.startswith(",", position):
            position = _skip_gap(text, position + 1)
        elif not text.startswith(closing, position):
            raise json.JSONDecodeError(f"Expecting , or {closing}", text, position)
    values = {key: child.value for key, child in children.items()}
    return _Span(start, position + 1, values if is_object else list(values.values()), children)


def _parse_scalar(text: str, start: int) -> _Span:
    try:
        value, end = json.JSONDecoder().raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except ValueError:  # Python reads only so many digits.
        raise json.JSONDecodeError("The number is too long", text, start) from None
    return _Span(start, end, value, {})


def _parse_key(text: str, start: int) -> tuple[str, int]:
    """Return a key, and where its value starts."""
    if text.startswith('"', start):
        key = _parse_scalar(text, start)
        colon = _skip_gap(text, key.end)
        if text.startswith(":", colon):
            return key.value, _skip_gap(text, colon + 1)
    raise json.JSONDecodeError('Expecting "name": value', text, start)


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
