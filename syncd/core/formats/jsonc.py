"""Edits JSON with comments, as editors keep their settings. Every other byte of the file stays as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_GAP = re.compile(r"(?>(?:\s|//[^\n]*|/\*.*?\*/)*)", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]*/\*.*?\*/)*[ \t]*(?://[^\r\n]*)?(?=\r?\n)")
_CLOSING = {"{": "}", "[": "]"}


class _Span(NamedTuple):
    start: int
    end: int
    value: Any
    children: dict[Any, "_Span"]  # by key or by position


class Jsonc:
    """Raises json.JSONDecodeError for text that is not JSON, comments and trailing commas aside."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._unit = indented[1] if indented else "  "
        if _GAP.fullmatch(text):
            text += self._newline * (bool(text) and not text.endswith("\n")) + "{}" + self._newline
        self._load(text)

    def get(self, *keys: str) -> Any:
        value = self._root.value
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def get_list(self, *keys: str) -> list[Any]:
        """Empty where there is no value."""
        value = self.get(*keys)
        if value is None or isinstance(value, list):
            return value or []
        span = self._root
        for key in keys:
            span = span.children[key]
        raise self._expecting("a list", keys, span)

    def put(self, keys: Sequence[str | int], value: Any) -> None:
        """Sets a value, and makes the maps above it. A position past the end of a list appends."""
        span = self._root
        for depth, key in enumerate(keys):
            if not isinstance(span.value, dict if isinstance(key, str) else list):
                raise self._expecting(
                    "an object" if isinstance(key, str) else "a list", keys[:depth], span
                )
            if key not in span.children:
                for inner in reversed(keys[depth + 1 :]):
                    value = {inner: value} if isinstance(inner, str) else [value]
                return self._append(
                    span, f"{json.dumps(key)}: " if isinstance(key, str) else "", value
                )
            span = span.children[key]
        if span.value != value:
            self._load(
                self.text[: span.start]
                + self._dumped(value, self._indent_at(span.start))
                + self.text[span.end :]
            )
        return None

    def _expecting(
        self, wanted: str, keys: Sequence[str | int], span: _Span
    ) -> json.JSONDecodeError:
        subject = json.dumps(keys[-1]) if keys else "the whole file"
        return json.JSONDecodeError(f"{subject} must be {wanted}", self.text, span.start)

    def _append(self, parent: _Span, prefix: str, value: Any) -> None:
        text, outer = self.text, self._indent_at(parent.start)
        at = max((child.end for child in parent.children.values()), default=parent.start + 1)
        indent = outer + self._unit
        before = text[:at]
        if parent.children:
            following = self._skip(at)
            before, at = (
                (text[: following + 1], following + 1)
                if text[following] == ","
                else (before + ",", at)
            )
        # A comment at the end of the last line belongs to that line.
        rest = _REST_OF_LINE.match(text, at, parent.end)
        if rest:
            before, at = before + rest[0], rest.end()
        closing = "" if rest else self._newline + outer
        self._load(
            before
            + self._newline
            + indent
            + prefix
            + self._dumped(value, indent)
            + closing
            + text[at:]
        )

    def _dumped(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._unit, ensure_ascii=False).replace(
            "\n", self._newline + indent
        )

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _load(self, text: str) -> None:
        self.text = text
        self._root = self._read(self._skip(0))
        if (end := self._skip(self._root.end)) != len(text):
            raise json.JSONDecodeError("Extra data", text, end)

    def _skip(self, at: int) -> int:
        gap = _GAP.match(self.text, at)
        return gap.end() if gap else at

    def _read(self, start: int) -> _Span:
        text = self.text
        closing = _CLOSING.get(text[start : start + 1])
        if closing is None:
            value, end = json.JSONDecoder().raw_decode(text, start)
            return _Span(start, end, value, {})
        children: dict[Any, _Span] = {}
        at = self._skip(start + 1)
        while not text.startswith(closing, at):
            key: Any = len(children)
            if closing == "}":
                name = self._read(at)
                at = self._skip(name.end)
                if not isinstance(name.value, str) or not text.startswith(":", at):
                    raise json.JSONDecodeError('Expecting "name": value', text, name.start)
                key, at = name.value, self._skip(at + 1)
            children[key] = self._read(at)
            at = self._skip(children[key].end)
            if text.startswith(",", at):
                at = self._skip(at + 1)
            elif not text.startswith(closing, at):
                raise json.JSONDecodeError(f"Expecting , or {closing}", text, at)
        values = {key: child.value for key, child in children.items()}
        return _Span(start, at + 1, values if closing == "}" else list(values.values()), children)
