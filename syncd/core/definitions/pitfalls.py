"""Valid YAML that seldom means what its author meant."""

import re
from collections.abc import Iterator
from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.documents import Document, select
from syncd.core.formats.problems import Place, Problem
from syncd.core.formats.schema_shape import ALL_TEXT
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.read import locate_values, read_yaml

_PROSE_KEYS = ("description", "instructions", "issue", "resolution")
_TIGHT_COMMENT = re.compile(r" (#[^\s#].{0,38})")
_PROSE_WITH_TIGHT_COMMENT = re.compile(
    rf"^(?>.*?(?:{'|'.join(_PROSE_KEYS)}): +[^\s'\"|>#]).*? #[^\s#]", re.MULTILINE
)


def check_accidental_comments(content: bytes) -> Iterator[Problem]:
    """Warn where `Fix issue #12` reads as `Fix issue`. A real comment has a space after its #."""
    # These searches spare most files a second parse.
    if b"#" not in content:
        return
    text = decode(content)
    if not _TIGHT_COMMENT.search(text) or not _PROSE_WITH_TIGHT_COMMENT.search(text):
        return
    lines = text.split("\n")
    for pointer, (_, place, is_scalar) in locate_values(text).items():
        is_prose = is_scalar and pointer and pointer[-1] in _PROSE_KEYS
        if is_prose and place.end_column and place.line <= len(lines):
            yield from _check_prose(lines[place.line - 1], place)


def respell_text_defaults(document: Document, content: bytes) -> None:
    """Give `{type: string, default: 007}` its default as it is spelt in the file's text.

    The schema cannot ask for that, as it depends on the key beside it.
    """
    declarations = _list_declarations(document)
    if not any(map(_has_misread_default, declarations)):
        return
    document_as_text, _ = read_yaml(decode(content), ALL_TEXT)
    spellings = _list_declarations(document_as_text)
    for declaration, spelling in zip(declarations, spellings, strict=True):
        if _has_misread_default(declaration):
            declaration["default"] = spelling["default"]


def _check_prose(line: str, place: Place) -> Iterator[Problem]:
    comment = _TIGHT_COMMENT.match(line, place.end_column - 1)
    if comment and line[place.column - 1] not in "'\"":
        message = f"` #` starts a comment, so `{comment[1]}` is not part of this text"
        hint = "quote the whole text; if it is a comment, put a space after the #"
        place = Place(place.line, place.end_column + 1)
        yield Problem(Code.LIKELY_MISTAKE, message, hint, place=place, severity="warning")


def _list_declarations(document: Document) -> list[Any]:
    """List what has a type and a default: a directive's reports and a helper's parameters."""
    reports = document.get("reports_state")
    declarations = list(reports.values()) if isinstance(reports, dict) else []
    return declarations + [parameter for _, parameter in select(document, "parameters.*")]


def _has_misread_default(declaration: Any) -> bool:
    return (
        isinstance(declaration, dict)
        and declaration.get("type") == "string"
        and isinstance(declaration.get("default"), int | float)
    )
