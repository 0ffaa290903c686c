"""Definitions on their way into the repository."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import NAME, NAME_RULE
from syncd.core.definitions.parse import parse_definition
from syncd.core.formats.schema import load_schema
from syncd.core.formats.yaml.write import format_yaml
from syncd.exchange.problems import Unconvertible, quote

_LONGEST_NAME = 200
# These keys are short, and say more at the top of a file than after a long workflow.
_FIRST_KEYS = (
    "description",
    "category",
    "parent",
    "level",
    "keywords",
    "confidence_threshold",
    "available_when",
    "priority",
)
_FIRING_KEYS = ("trigger", "parameters", "helpers")


class Key(NamedTuple):
    """What identifies a definition."""

    kind: str
    name: str


@dataclass
class Draft:
    """A definition that has no file yet."""

    kind: str
    name: str
    document: Document
    group: str = ""  # the sub-folder to put it in, if that is possible
    counts: Counter[str] = field(default_factory=Counter)  # what it adds to the import's counts
    is_user: bool = False

    @property
    def key(self) -> Key:
        return Key(self.kind, self.name)

    def set_metadata(self, key: str, value: object) -> None:
        self.document.setdefault("metadata", {})[key] = value

    def append_to_metadata(self, key: str, value: object) -> None:
        """Add to a list in `metadata`, whatever the source already had under that key."""
        earlier = self.document.get("metadata", {}).get(key, [])
        if not isinstance(earlier, list):
            earlier = [earlier]
        self.set_metadata(key, [*earlier, value])

    def render(self, *, allows_warnings: bool = False) -> bytes:
        """Return the file's content. Raises Unconvertible unless it is valid and reads back."""
        content = format_yaml(self._order_keys(), spaced=True).encode()
        summary, read_back = parse_definition(self.kind, content)
        problems = summary.problems
        if allows_warnings:
            problems = [problem for problem in problems if problem.severity == "error"]
        if problems:
            cause = problems[0].message
        elif read_back != self.document:
            cause = "a value would be read as another"
        else:
            return content
        raise Unconvertible(f"its YAML would not be valid: {cause}", "shorten or mend the record")

    def _order_keys(self) -> Document:
        keys = list(_FIRST_KEYS)
        if self.is_user:
            keys += _FIRING_KEYS
        keys += load_schema(self.kind)["properties"]
        keys += self.document
        return {key: self.document[key] for key in keys if key in self.document}


class RenderedDraft(NamedTuple):
    draft: Draft
    content: bytes


def read_name(written: object) -> str:
    """Return a definition's name, with letter case, spaces and script mended.

    A name becomes a file's name, so nothing else gets through.
    """
    text = transliterate(written) if isinstance(written, str) else ""
    name = re.sub(r"\s+", "_", text.strip().lower())
    if not NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        hint = f"{NAME_RULE} ({_LONGEST_NAME} at most)"
        raise Unconvertible(f"{quote(written)} cannot be a name", hint)
    return name


def transliterate(text: str) -> str:
    """Spell the letters of any script in Latin ones. Signs and emoji stay as they are."""
    if text.isascii():
        return text
    from anyascii import anyascii

    return "".join(
        anyascii(letter) if unicodedata.category(letter)[0] in "LMN" else letter for letter in text
    )


def is_empty(value: object) -> bool:
    return value is None or value in ("", [], {})


def drop_empty(document: Document) -> Document:
    return {key: value for key, value in document.items() if not is_empty(value)}
