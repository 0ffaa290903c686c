"""Finds the names in a CSV or JSON file of cases, whose reader keeps no offsets.

Each word that may be a name gets its offset as a suffix, and the file is read again. The
suffixes that turn up in names say where those are.
"""

import re

from syncd.base.codes import Code
from syncd.core.definitions.documents import Document
from syncd.core.definitions.libraries.pins import drop_library
from syncd.core.definitions.suites.cases.read import read_cases
from syncd.core.formats.problems import Place, Problem, Unreadable
from syncd.core.symbols.model import Occurrence, SymbolFile, Use
from syncd.core.symbols.uses import list_uses

_SUFFIX = re.compile(r"__at_(\d+)_(\d+)$")


def read_rows(file: SymbolFile) -> Document:
    """Return the cases as a suite has them. Raises Unreadable."""
    cases, _ = read_cases(file.path, file.text.encode(errors="replace"))
    return {"cases": [located.case for located in cases]}


def find_row_occurrences(file: SymbolFile) -> list[Occurrence]:
    uses = _list_row_uses(file)
    if not uses:
        return []
    words = {_get_word(use) for use in uses}
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])")
    marked = pattern.sub(lambda match: f"{match[0]}__at_{match.start()}_{match.end()}", file.text)
    suffixes = [
        _SUFFIX.search(use.symbol.name) for use in _list_row_uses(file._replace(text=marked))
    ]
    spans = [(int(suffix[1]), int(suffix[2])) for suffix in suffixes if suffix]
    if len(spans) != len(uses):
        message = "its names cannot be told from its other text"
        raise Unreadable(Problem(Code.NOT_READ, message, "write the cases as YAML", place=Place(1)))
    pairs = zip(spans, uses, strict=True)
    return [Occurrence(file.path, start, end, use) for (start, end), use in pairs]


def _list_row_uses(file: SymbolFile) -> list[Use]:
    return list_uses("suite", file.name, read_rows(file), file.subject)


def _get_word(use: Use) -> str:
    return use.symbol.name if use.symbol.kind == "key" else drop_library(use.symbol.name)
