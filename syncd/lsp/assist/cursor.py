"""The key or value that the cursor is in, and the rest of its file."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.yaml.loose import Scalar, scan_loosely
from syncd.core.symbols.routes import find_named_kind
from syncd.lsp.assist.schemas import Schema, find_schema

# It stands for what is about to be typed, so that an empty place has a scalar too.
_MARK = "\ue000"
_WORD = re.compile(r"[\w.-]*")


def format_route(pointer: KeyPath) -> str:
    """Write a pointer as `select` takes it, such as `steps.*.id`."""
    return ".".join("*" if isinstance(part, int) else part for part in pointer)


def compile_match(typed: str) -> Callable[[str], object]:
    """Return a test of whether a text has the typed letters, in order."""
    pattern = "".join(f"[^{letter}]*{letter}" for letter in map(re.escape, typed))
    return re.compile(pattern, re.IGNORECASE).match


@dataclass(frozen=True)
class Cursor:
    kind: str  # of the file: that of a definition, or `config`
    offset: int
    scalar: Scalar
    before: str  # the scalar's text on each side of the cursor
    after: str
    is_before_colon: bool
    others: list[Scalar]  # every other key and value of the file

    @property
    def pointer(self) -> KeyPath:
        return self.scalar.pointer

    @cached_property
    def word_before(self) -> str:
        return _match_word(self.before[::-1])[::-1]

    @cached_property
    def word_after(self) -> str:
        return _match_word(self.after)

    @property
    def word(self) -> str:
        return self.word_before + self.word_after

    @cached_property
    def word_span(self) -> tuple[int, int]:
        return self.offset - len(self.word_before), self.offset + len(self.word_after)

    @property
    def lead(self) -> str:
        """The scalar's text before the word that the cursor is in."""
        return self.before.removesuffix(self.word_before)

    @property
    def is_in_placeholder(self) -> bool:
        return self.lead.endswith("${") and not self.lead.endswith("$${")

    @property
    def fills_from_state(self) -> bool:
        """Whether a placeholder here stands for a state key. A contract has no state."""
        if self.kind == "suite":
            return "command" in self.pointer
        return "acceptance_criteria" in self.pointer and self.pointer[0] != "contracts"

    @property
    def named_kind(self) -> str | None:
        """The kind of thing that the value here names."""
        return find_named_kind(self.kind, format_route(self.pointer))

    def find_schema(self, pointer: KeyPath) -> Schema:
        return find_schema(self.kind, pointer)

    def list_keys(self, parent: KeyPath) -> list[str]:
        """List the other keys that a map has."""
        keys = [other for other in self.others if other.role == "key"]
        return [key.text for key in keys if key.pointer[:-1] == parent]

    def select(self, *routes: str) -> dict[KeyPath, str]:
        """Return the other values along any of these routes, by their pointers."""
        values = [other for other in self.others if other.role != "key"]
        return {each.pointer: each.text for each in values if format_route(each.pointer) in routes}

    def find_value(self, *pointer: str | int) -> str:
        return self.select(format_route(pointer)).get(pointer, "")


def place_cursor(kind: str, text: str, offset: int) -> Cursor | None:
    """Return the cursor at an offset. None if no key or value can be there, as in a comment."""
    scalars = scan_loosely(text[:offset] + _MARK + text[offset:])
    for scalar in scalars:
        if scalar.start <= offset < scalar.end:
            before = scalar.text[: offset - scalar.start]
            after = scalar.text[offset - scalar.start + 1 :]
            others = [other for other in scalars if other is not scalar]
            if scalar.role == "key":
                scalar = scalar._replace(pointer=(*scalar.pointer[:-1], before + after))
            is_before_colon = text.startswith(scalar.quote + ":", offset + len(after))
            return Cursor(kind, offset, scalar, before, after, is_before_colon, others)
    return None


def _match_word(text: str) -> str:
    match = _WORD.match(text)
    return match[0] if match else ""
