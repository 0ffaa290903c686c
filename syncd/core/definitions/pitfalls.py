"""Valid YAML that seldom means what its author meant."""

import re
from collections.abc import Iterator
from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.conditions.model import Condition, comparisons
from syncd.core.definitions.documents import select
from syncd.core.formats.problems import Pointer, Problem
from syncd.core.formats.schema_shape import ALL_TEXT
from syncd.core.formats.yaml.read import read_yaml, spots_in

_PROSE = ("description", "instructions", "issue", "resolution")
_COMMENT = re.compile(r" (#[^\s#].{0,38})")
_MIGHT_BE_CUT = re.compile(
    rf"^(?>.*?(?:{'|'.join(_PROSE)}): +[^\s'\"|>#]).*? #[^\s#]", re.MULTILINE
)
_OPERATORS = {">=": "ge", "<=": "le", "!=": "ne", "==": "eq", ">": "gt", "<": "lt"}
_COMPARISON = re.compile(rf"({'|'.join(_OPERATORS)}) ?(-?[\d.]+)")


def cut_short(text: str) -> Iterator[Problem]:
    """`Fix issue #12` is `Fix issue`. A real comment has a space after its #."""
    if not _COMMENT.search(text) or not _MIGHT_BE_CUT.search(text):
        return
    lines = text.split("\n")
    for pointer, (_, (line, column, end), is_scalar) in spots_in(text).items():
        if not (is_scalar and end and line <= len(lines) and pointer and pointer[-1] in _PROSE):
            continue
        comment = _COMMENT.match(lines[line - 1], end - 1)
        if comment and lines[line - 1][column - 1] not in "'\"":
            message = f"` #` starts a comment, so `{comment[1]}` is not part of this text"
            hint = "quote the whole text; if it is a comment, put a space after the #"
            yield Problem(
                Code.LIKELY_MISTAKE, message, hint, place=(line, end + 1, 0), severity="warning"
            )


def compared_with_text(condition: Condition, pointer: Pointer) -> Iterator[Problem]:
    for test in comparisons(condition):
        if test.operator == "==" and (found := _COMPARISON.fullmatch(str(test.literals[0]))):
            message = f"this asks whether {test.key} is the text '{found[0]}'"
            hint = f"to compare numbers, write {test.key}: {{{_OPERATORS[found[1]]}: {found[2]}}}"
            yield Problem(
                Code.LIKELY_MISTAKE, message, hint, (*pointer, test.key), severity="warning"
            )


def respell_text_defaults(document: dict[str, Any], text: str) -> None:
    """`{type: string, default: 007}` wants text, which the schema cannot say, as it depends on the key beside it."""

    def typed(root: Any) -> list[Any]:
        reports = root.get("reports_state")
        return [
            *(reports.values() if isinstance(reports, dict) else ()),
            *(one for _, one in select(root, "parameters.*")),
        ]

    def is_respelled(one: Any) -> bool:
        return (
            isinstance(one, dict)
            and one.get("type") == "string"
            and isinstance(one.get("default"), int | float)
        )

    if any(map(is_respelled, typed(document))):
        for one, spelled in zip(typed(document), typed(read_yaml(text, ALL_TEXT)[0]), strict=True):
            if is_respelled(one):
                one["default"] = spelled["default"]
