"""Lists and maps in a table's cells, which hold only text."""

import re
from typing import Any

from syncd.base.codes import Code
from syncd.base.wording import clipped
from syncd.core.definitions.suites.assertions import KINDS
from syncd.core.formats import schema as schemas
from syncd.core.formats.json import JsonReader
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.schema_shape import FREE, Shape
from syncd.core.formats.yaml.read import read_cell

_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s+")
_STRUCTURE = re.compile(r"""\{|\[\s*(?:["'{\]]|$)|\[[^]]*\]$""")
_LITERAL = ("equals", "contains", "icontains", "regex", "judge", "file_exists")


def assertions_in(cell: str) -> list[Any]:
    """A JSON list, or one assertion to a line. Raises Unreadable."""
    shape = schemas.shape("suite").keys["cases"].items.keys["assertions"]
    if _STRUCTURE.match(cell) and cell.startswith("["):
        return list(
            value_in(cell, shape) if cell.endswith("]") else _refuse(cell, "the list is not closed")
        )
    if cell.startswith("{") and "\n" in cell and not cell.split("\n")[0].endswith("}"):
        return [value_in(cell, shape.items)]
    return [_assertion(line, shape.items) for line in lines_in(cell)]


def lines_in(cell: str) -> list[str]:
    lines = (line.strip() for line in cell.split("\n"))
    return [
        line[bullet.end() :] if (bullet := _BULLET.match(line)) else line for line in lines if line
    ]


def names_in(cell: str) -> Any:
    return (
        value_in(cell)
        if cell.startswith("[")
        else [one.strip() for one in re.split("[\n;,]", cell) if one.strip()]
    )


def value_in(cell: str, shape: Shape = FREE) -> Any:
    """JSON, or else YAML. Raises Unreadable."""
    reader = JsonReader()
    try:
        value, problems = reader.read(cell), reader.problems
    except Unreadable:
        try:
            value, problems = read_cell(cell, shape)
        except Unreadable as error:
            return _refuse(cell, error.problem.message)
    return _refuse(cell, problems[0].message) if problems else value


def _assertion(line: str, shape: Shape) -> Any:
    kind, colon, rest = (part.strip() for part in line.partition(":"))
    # As YAML, a pattern such as [a-z] or a text with # in it would be read as something else.
    if colon and kind in _LITERAL and rest and not (rest[0] in "'\"" and rest[-1] == rest[0]):
        return {kind: rest}
    return value_in(line, shape) if line.startswith("{") or (colon and kind in KINDS) else line


def _refuse(cell: str, cause: str) -> Any:
    message = f"`{clipped(cell.splitlines()[0], 60)}` cannot be read: {cause}"
    raise Unreadable(
        Problem(
            Code.SCHEMA, message, 'write it as JSON, such as ["A sentence", {"contains": "text"}]'
        )
    )
