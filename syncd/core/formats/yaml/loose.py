"""Finds the keys and values of YAML that is still being typed, which a parser would refuse.

It goes by indentation, so an open quote or bracket ends with the lines that are indented under it.
"""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from syncd.core.formats.pointers import KeyPath

# `either` has no colon yet, and stands where a map could begin.
Role = Literal["key", "value", "either"]

_MAX_DEPTH = 64
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'"""
_CLOSED_QUOTE = re.compile(_QUOTED, re.DOTALL)
_BLOCK_KEY = re.compile(rf"({_QUOTED}|[^\s\"'\[{{#|>](?:(?! #).)*?):(?=\s|$)")
_BLOCK_PLAIN = re.compile(r"(?:(?![ \t]#)[^\r\n])*")
_FLOW_PLAIN = re.compile(r"(?:\$\{[^\s,\]{}]*\}?|(?![ \t]#|:[\s,\]}]|:$)[^\r\n,\[\]{}])+")
_DASH = re.compile(r"-(?=\s|$)")
_SPACE = re.compile(r"[ \t]*(?:[&!]\S*[ \t]+|&\S*(?=\s|$))*")  # with any anchors and tags
_FLOW_SPACE = re.compile(r"(?:\s|(?<=\s)#[^\n]*|&[^\s,\]}]*)*")
_FILLED_LINE = re.compile(r"^( *)([^\s#])", re.MULTILINE)
_DOCUMENT_MARK = re.compile(r"(?:---|\.\.\.)(?=\s|$)|%")


class Scalar(NamedTuple):
    """A key or a value. A key's pointer ends with the key. The span leaves out any quotes."""

    pointer: KeyPath
    role: Role
    start: int
    end: int
    text: str
    quote: str = ""


@dataclass
class _Block:
    """A map or a list that later lines may add to."""

    indent: int
    is_list: bool
    pointer: KeyPath
    child: KeyPath
    length: int = 0


def scan_loosely(text: str) -> list[Scalar]:
    """List the keys and values of any text, in order."""
    return _Scanner(text).scan()


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._blocks = [_Block(-1, False, (), ())]
        self._found: list[Scalar] = []

    def scan(self) -> list[Scalar]:
        while self._at < len(self._text):
            if not _DOCUMENT_MARK.match(self._text, self._at):
                self._read_line()
            self._at = self._find_line_end() + 1
        return self._found

    def _read_line(self) -> None:
        if self._text.startswith("\ufeff", self._at):
            self._at += 1
        line_start = self._at
        self._skip(_SPACE)
        while _DASH.match(self._text, self._at) and len(self._blocks) < _MAX_DEPTH:
            items = self._enter(self._at - line_start, is_list=True)
            items.child = (*items.pointer, items.length)
            items.length += 1
            self._at += 1
            self._skip(_SPACE)
        if self._is_at_line_end():
            return

        indent = self._at - line_start
        key = _BLOCK_KEY.match(self._text, self._at, self._find_line_end())
        if key is None:
            self._read_without_key(indent)
            return
        block = self._enter(indent, is_list=False)
        block.child = self._add_as_key(block.pointer, self._cut_scalar(key.end(1)))
        self._at = key.end()
        self._skip(_SPACE)
        if not self._is_at_line_end():
            self._read_value("value")

    def _read_without_key(self, indent: int) -> None:
        self._leave_blocks(indent, keep_list=False)
        block = self._blocks[-1]
        if block.indent == indent:
            self._add_as_key(block.pointer, self._read_scalar(_BLOCK_PLAIN, self._find_line_end()))
        else:
            self._read_value("either")

    def _read_value(self, role: Role) -> None:
        pointer = self._blocks[-1].child
        first = self._text[self._at]
        if first in "[{":
            self._read_flow(pointer, self._find_block_end())
        elif first in "|>":
            start, end = self._find_line_end(), self._find_block_end()
            self._found.append(Scalar(pointer, "value", start, end, self._text[start:end]))
            self._at = end
        else:
            limit = self._find_block_end() if first in "\"'" else self._find_line_end()
            scalar = self._read_scalar(_BLOCK_PLAIN, limit)
            self._found.append(scalar._replace(pointer=pointer, role=role))

    def _read_flow(self, pointer: KeyPath, limit: int) -> None:
        is_map = self._text[self._at] == "{"
        self._at += 1
        index = 0
        awaited: KeyPath | None = None  # in a map, the key whose value comes next
        while len(pointer) < _MAX_DEPTH:
            self._skip(_FLOW_SPACE, limit)
            if self._at >= limit:
                return
            sign = self._text[self._at]
            child = awaited or (*pointer, index)
            if sign in "[{":
                self._read_flow(child, limit)
            elif sign in "]}":
                self._at += 1
                return
            elif sign == ",":
                self._at += 1
                index += 1
                awaited = None
            elif sign == ":":
                self._at += 1
            elif is_map and awaited is None:
                awaited = self._add_as_key(pointer, self._read_scalar(_FLOW_PLAIN, limit))
            else:
                self._found.append(self._read_scalar(_FLOW_PLAIN, limit)._replace(pointer=child))

    def _read_scalar(self, plain: re.Pattern[str], limit: int) -> Scalar:
        pattern = _CLOSED_QUOTE if self._text[self._at] in "\"'" else plain
        match = pattern.match(self._text, self._at, limit)
        return self._cut_scalar(match.end() if match else self._find_line_end())

    def _cut_scalar(self, end: int) -> Scalar:
        start, self._at = self._at, end
        text = self._text[start:end].rstrip()
        quote = text[:1] if text.startswith(("'", '"')) else ""
        text = text.removeprefix(quote).removesuffix(quote)
        start += len(quote)
        return Scalar((), "value", start, start + len(text), text, quote)

    def _add_as_key(self, parent: KeyPath, scalar: Scalar) -> KeyPath:
        pointer = (*parent, scalar.text)
        self._found.append(scalar._replace(pointer=pointer, role="key"))
        return pointer

    def _enter(self, indent: int, *, is_list: bool) -> _Block:
        self._leave_blocks(indent, keep_list=is_list)
        block = self._blocks[-1]
        if block.indent != indent or block.is_list != is_list:
            block = _Block(indent, is_list, block.child, block.child)
            self._blocks.append(block)
        return block

    def _leave_blocks(self, indent: int, *, keep_list: bool) -> None:
        while self._blocks[-1].indent > indent:
            self._blocks.pop()
        # A list may be indented no further than the key that it belongs to.
        block = self._blocks[-1]
        if block.is_list and block.indent == indent and not keep_list:
            self._blocks.pop()

    def _find_block_end(self) -> int:
        """Return where the lines end that are indented under the current key or item."""
        for line in _FILLED_LINE.finditer(self._text, self._find_line_end()):
            if len(line[1]) <= self._blocks[-1].indent and line[2] not in "]}":
                return line.start() - 1
        return len(self._text)

    def _find_line_end(self) -> int:
        end = self._text.find("\n", self._at)
        return len(self._text) if end < 0 else end

    def _is_at_line_end(self) -> bool:
        rest = self._text[self._at : self._at + 1]
        return rest in ("", "#") or rest.isspace()

    def _skip(self, pattern: re.Pattern[str], limit: int | None = None) -> None:
        match = pattern.match(self._text, self._at, len(self._text) if limit is None else limit)
        if match:
            self._at = match.end()
