"""Definitions on their way into the repository."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from syncd.core.definitions.layout import NAME, NAME_RULE
from syncd.core.definitions.parse import parse_definition
from syncd.core.definitions.paths.model import Document
from syncd.core.formats.schema import schema
from syncd.core.formats.yaml.write import as_yaml
from syncd.exchange.sources import Unconvertible

Key = tuple[str, str]  # kind and name

_LONGEST_NAME = 200
# These keys are short, and say more at the top of a file than after a long workflow.
_FIRST = (
    "description",
    "category",
    "parent",
    "level",
    "keywords",
    "confidence_threshold",
    "available_when",
    "priority",
)
_OF_A_FIRING = ("trigger", "parameters", "helpers")


@dataclass
class Draft:
    kind: str
    name: str
    group: str  # the sub-folder that it would like
    document: Document
    counts: Counter[str] = field(default_factory=Counter)
    is_user: bool = False

    @property
    def key(self) -> Key:
        return self.kind, self.name

    def preserve(self, key: str, value: object) -> None:
        """Adds to a list in `metadata`, whatever the source already had under that key."""
        metadata = self.document.setdefault("metadata", {})
        held = metadata.get(key, [])
        metadata[key] = [*held, value] if isinstance(held, list) else [held, value]

    def render(self) -> bytes:
        """The file's content, which has been through the validator."""
        keys = [
            *_FIRST,
            *(_OF_A_FIRING if self.is_user else ()),
            *schema(self.kind)["properties"],
            *self.document,
        ]
        content = as_yaml(
            {key: self.document[key] for key in keys if key in self.document}, spaced=True
        ).encode()
        summary, read_back = parse_definition(self.kind, content)
        if summary.problems or read_back != self.document:
            cause = (
                summary.problems[0].message
                if summary.problems
                else "a value would be read as another"
            )
            raise Unconvertible(
                f"its YAML would not be valid: {cause}", "shorten or mend the record"
            )
        return content


def as_name(written: object) -> str:
    """Only letter case and spaces are mended. A name becomes a file's name, so nothing else gets through."""
    name = re.sub(r"\s+", "_", written.strip().lower()) if isinstance(written, str) else ""
    if not NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        raise Unconvertible(
            f"{shown(written)} cannot be a name", f"{NAME_RULE} ({_LONGEST_NAME} at most)"
        )
    return name


def shown(value: Any) -> str:
    text = str(value)
    return f"`{text[:60]}...`" if len(text) > 60 else f"`{text}`"


def is_empty(value: object) -> bool:
    return value is None or value in ("", [], {})


def without_empty(document: Document) -> Document:
    return {key: value for key, value in document.items() if not is_empty(value)}
