"""Reads lists and maps from a table's cells, which hold only text. Raises Unreadable."""

import re
from collections.abc import Mapping
from typing import Any

from syncd.base.codes import Code
from syncd.base.wording import clipped
from syncd.core.definitions.suites.assertions import KINDS
from syncd.core.formats.csv import normalize_key
from syncd.core.formats.json import JsonReader
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.schema import load_shape
from syncd.core.formats.schema_shape import FREE, Shape
from syncd.core.formats.yaml.read import read_cell

_BULLET = re.compile(r"\A(?:[-*•]|\d{1,2}[.)])\s+")
# A list, and not a sentence that starts with a label such as [tone].
_LIST = re.compile(r"""\[\s*(?:["'{\]]|$)|\[[^]]*\]$""")
_VERBATIM_KINDS = ("equals", "contains", "icontains", "regex", "judge", "file_exists")


def read_assertions(cell: str) -> list[Any]:
    """Read a list, one map over several lines, or one assertion to a line."""
    shape = load_shape("suite").keys["cases"].items.keys["assertions"]
    if _LIST.match(cell):
        if not cell.endswith("]"):
            raise _refuse_cell(cell, "the list is not closed")
        return list(read_value(cell, shape))
    first_line, line_break, _ = cell.partition("\n")
    if line_break and first_line.startswith("{") and not first_line.endswith("}"):
        return [read_value(cell, shape.items)]
    return [_read_assertion(_BULLET.sub("", line), shape.items) for line in split_lines(cell)]


def read_names(cell: str) -> Any:
    """Read a list, or names between commas, semicolons or line breaks."""
    if cell.startswith("["):
        return read_value(cell)
    return [name.strip() for name in re.split("[\n;,]", cell) if name.strip()]


def read_value(cell: str, shape: Shape = FREE) -> Any:
    """Read JSON, or else YAML."""
    reader = JsonReader()
    try:
        value = reader.read(cell)
        problems = reader.problems
    except Unreadable:
        try:
            value, problems = read_cell(cell, shape)
        except Unreadable as error:
            raise _refuse_cell(cell, error.problem.message) from None
    if problems:
        raise _refuse_cell(cell, problems[0].message)
    return value


def pop_boolean(fields: dict[str, Any], name: str, words: Mapping[str, bool]) -> bool | None:
    """Take a key out of a case's fields, if it holds a boolean or one of `words` for that."""
    for key, value in fields.items():
        if normalize_key(key) != name:
            continue
        if isinstance(value, str):
            value = words.get(value.strip().lower())
        if isinstance(value, bool):
            del fields[key]
            return value
    return None


def split_lines(cell: str) -> list[str]:
    return [line.strip() for line in cell.split("\n") if line.strip()]


def _read_assertion(line: str, shape: Shape) -> Any:
    kind, colon, operand = (part.strip() for part in line.partition(":"))
    is_quoted = operand.startswith(("'", '"')) and operand[-1] == operand[0]
    # As YAML, a pattern such as [a-z] or a text with # in it would be read as something else.
    if kind in _VERBATIM_KINDS and operand and not is_quoted:
        return {kind: operand}
    if kind == "follows" and " " in operand:
        return line  # A sentence, as no path has a space in its name.
    if line.startswith("{") or (colon and kind in KINDS):
        return read_value(line, shape)
    return line


def _refuse_cell(cell: str, cause: str) -> Unreadable:
    message = f"`{clipped(cell.splitlines()[0], 60)}` cannot be read: {cause}"
    hint = 'write it as JSON, such as ["A sentence", {"contains": "text"}]'
    return Unreadable(Problem(Code.SCHEMA, message, hint))
