"""Reads promptfoo's CSV of tests. A column is a var, unless its heading starts with `__`."""

import csv
import io
import os
import re

from syncd.core.definitions.documents import Document
from syncd.exchange.problems import Unconvertible
from syncd.exchange.promptfoo.source import Source, read_text

_TYPED_CELL = re.compile(
    r"(?P<type>[a-z][a-z0-9-]*)(?:\((?P<threshold>\d+(?:\.\d+)?)\))?(?::(?P<value>.*))?", re.DOTALL
)
_OLD_NAMES = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}
# A cell that starts with any other word is the expected output itself.
_TYPES = frozenset(
    """
    answer-relevance bleu classifier contains contains-all contains-any contains-html contains-json
    contains-sql contains-xml context-faithfulness context-recall context-relevance
    conversation-relevance cost equals factuality finish-reason g-eval gleu guardrails icontains
    icontains-all icontains-any is-html is-json is-refusal is-sql is-valid-function-call
    is-valid-openai-function-call is-valid-openai-tools-call is-xml javascript latency levenshtein
    llm-rubric meteor model-graded-closedqa model-graded-factuality moderation perplexity
    perplexity-score pi python regex rouge-n ruby search-rubric similar skill-used starts-with
    tool-call-f1 trace-error-spans trace-span-count trace-span-duration trajectory webhook
    word-count
    """.split()  # noqa: SIM905
)


def read_rows(file: str) -> list[dict[str, str]]:
    """Read a table under its headings as they are written, since templates name them so."""
    text = read_text(file, keep_line_ends=True)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text, newline=""), strict=True)
    hint = 'put a cell that holds a comma or a quote in "quotes", and double the quotes inside it'
    rows: list[list[str]] = []
    try:
        for cells in filter(None, reader):
            if rows and len(cells) != len(rows[0]):
                raise csv.Error(f"it has {len(cells)} cells, and the header has {len(rows[0])}")
            rows.append(cells)
    except csv.Error as error:
        where = f"{os.path.basename(file)}, line {reader.line_num}"
        raise Unconvertible(f"{where}: {error}", hint) from None
    return [dict(zip(map(str.strip, rows[0]), cells, strict=True)) for cells in rows[1:]]


def convert_row(row: dict[str, str], source: Source) -> Document:
    """Return a row as the test that it would be in YAML."""
    test: Document = {"vars": {}, "assert": [], "options": {}, "metadata": {}}
    for heading, cell in row.items():
        name = heading.removeprefix("__")
        if name == heading:
            test["vars"][heading] = cell
        elif not cell.strip():
            continue
        elif name.startswith("expected"):
            test["assert"].append(_read_expectation(cell.strip()))
        elif name in ("prefix", "suffix"):
            test["options"][name] = cell
        elif name in ("description", "threshold", "providerOutput"):
            test[name] = cell
        elif name.startswith("metadata:"):
            test["metadata"][name.removeprefix("metadata:")] = cell
        else:
            source.skip(heading)
    return test


def _read_expectation(cell: str) -> Document:
    if cell.startswith("file://") and re.search(r"\.(?:[cm]?[jt]s|py)(?::|$)", cell):
        return {"type": "python" if ".py" in cell else "javascript", "value": cell}
    match = _TYPED_CELL.fullmatch(cell)
    if match and match["value"] is not None and match["type"] in _OLD_NAMES:
        return {"type": _OLD_NAMES[match["type"]], "value": match["value"].strip()}
    if not match or match["type"].removeprefix("not-") not in _TYPES:
        return {"type": "equals", "value": cell}
    assertion: Document = {"type": match["type"]}
    if match["value"] is not None:
        assertion["value"] = match["value"].strip()
    if match["threshold"]:
        assertion["threshold"] = float(match["threshold"])
    return assertion
