"""Converts promptfoo's assertions. One that has no equal becomes one that always fails."""

import csv
import re
from collections.abc import Mapping
from typing import Any

from syncd.base.wording import one_line
from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.assertions import Assertion
from syncd.core.definitions.suites.rules import check_assertion
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.yaml.read import read_yaml
from syncd.exchange.problems import Unconvertible, quote
from syncd.exchange.promptfoo import patterns
from syncd.exchange.promptfoo.source import Source, as_list, require_map
from syncd.exchange.promptfoo.templates import format_value, render, require_plain

_MATCHES_NOTHING = "(?!)"
_REWRITE = "in the suite, put a `command`, a sentence or another assertion in its place"
_PLAIN_TYPES = ("equals", "contains", "icontains")
_LIST_TYPES = ("contains-all", "contains-any", "icontains-all", "icontains-any")
_SENTENCES = {
    "llm-rubric": "{}",
    "model-graded-closedqa": "{}",
    "g-eval": "{}",
    "factuality": "The output does not disagree with these facts: {}",
    "model-graded-factuality": "The output does not disagree with these facts: {}",
}
_LIMITS = {"latency": "max_duration_ms", "cost": "max_cost"}
_TYPES = frozenset(
    (*_PLAIN_TYPES, *_LIST_TYPES, *_SENTENCES, "regex", "starts-with", "is-json", "contains-json")
)


class AssertionConverter:
    """Converts the assertions of one test. `values` are its vars, and `record` is its name."""

    def __init__(self, source: Source, values: Mapping[str, str], record: str) -> None:
        self._source = source
        self._values = values
        self._record = record

    def convert(self, written: Any) -> list[Assertion]:
        fields: Document = {}
        try:
            fields = require_map(self._source.load(written), "it")
            return self._convert_fields(fields)
        except Unconvertible as error:
            what = format_value(fields.get("type")) or "an assertion"
            return [self.stand_in(what, fields.get("value"), error)]

    def stand_in(self, what: str, value: Any, error: Unconvertible) -> Assertion:
        """Report what is lost, and return an assertion that keeps its case from passing."""
        message = f"{quote(what)} is not imported, and fails until you replace it: {error.message}"
        self._source.report(self._record, Unconvertible(message, error.hint))
        description = f"Not imported: {what} {one_line(format_value(value))}"
        # In a description, braces would be taken for a var.
        return {"regex": _MATCHES_NOTHING, "description": description.replace("{{", "{ {").strip()}

    def _convert_fields(self, fields: Document) -> list[Assertion]:
        name = format_value(fields.get("type"))
        kind = name.removeprefix("not-")
        if fields.get("weight") == 0:
            self._source.skip(f"assert.{name}", "with a weight of 0, it decides nothing")
            return []
        if fields.get("transform"):
            raise Unconvertible("its `transform` is code", _REWRITE)
        read = ["type", "value", "assert"]
        if kind in _LIMITS:
            read.append("threshold")
        self._source.skip_others(fields, read, "assert.")
        if name == "assert-set":
            return self._convert_set(fields)

        is_negated = kind != name
        assertions = self._convert_test(kind, fields, is_negated=is_negated)
        for assertion in assertions:
            for problem in check_assertion(assertion, (), has_walk=False):
                if problem.severity == "error":
                    raise Unconvertible(problem.message, _REWRITE)
        return [_negate(assertion) for assertion in assertions] if is_negated else assertions

    def _convert_set(self, fields: Document) -> list[Assertion]:
        if fields.get("threshold") not in (None, 1):
            raise Unconvertible("syncd has no assertion that some of several hold", _REWRITE)
        members = [self._source.load(member) for member in as_list(fields.get("assert"))]
        if any(isinstance(member, dict) and "assert" in member for member in members):
            raise Unconvertible("it holds another set", _REWRITE)
        return [assertion for member in members for assertion in self.convert(member)]

    def _convert_test(self, kind: str, fields: Document, *, is_negated: bool) -> list[Assertion]:
        if kind in _LIMITS:
            return [{_LIMITS[kind]: _read_limit(fields)}]
        if kind not in _TYPES:
            raise Unconvertible("syncd has no such assertion", _REWRITE)
        value = self._source.load(fields.get("value"))
        if kind in ("is-json", "contains-json"):
            return [_convert_json(kind, value)]
        if kind == "equals" and isinstance(value, dict | list):
            return [{"json_schema": {"const": render(value, self._values)}}]
        if value in (None, []) or (value == "" and kind != "equals"):
            raise Unconvertible("it has no `value`", _REWRITE)
        require_plain(value)
        if kind in _LIST_TYPES:
            return self._convert_list(kind, value, is_negated=is_negated)
        if kind in _SENTENCES:
            sentence = "; ".join(map(format_value, as_list(value))).strip()
            return [{"judge": _SENTENCES[kind].format(sentence)}]
        if kind in _PLAIN_TYPES:
            return [{kind: format_value(value)}]
        # To promptfoo a var in a pattern is a pattern, so it is filled in now.
        text = render(format_value(value), self._values)
        if kind == "regex":
            return [{"regex": patterns.translate_regex(text)}]
        return [{"regex": r"\A" + re.escape(text)}]

    def _convert_list(self, kind: str, value: Any, *, is_negated: bool) -> list[Assertion]:
        plain, _, how_many = kind.partition("-")
        if isinstance(value, list):
            texts = [format_value(item) for item in value]
        else:
            texts = _split_list(render(format_value(value), self._values))
        if not texts:
            raise Unconvertible("it has no `value`", _REWRITE)
        # "All of them" and "not any of them" are one assertion for each text.
        if (how_many == "all") != is_negated:
            return [{plain: text} for text in texts]
        match = patterns.match_all if is_negated else patterns.match_any
        return [{"regex": match(render(texts, self._values), ignores_case=plain == "icontains")}]


def _negate(assertion: Assertion) -> Assertion:
    test = {key: value for key, value in assertion.items() if key != "description"}
    if "description" in assertion:
        return {"not": test, "description": f"not: {assertion['description']}"}
    return {"not": test}


def _read_limit(fields: Document) -> float:
    limit = fields.get("threshold")
    if isinstance(limit, bool) or not isinstance(limit, int | float) or limit < 0:
        raise Unconvertible("its `threshold` is not a number from 0 up", _REWRITE)
    return limit


def _convert_json(kind: str, schema: Any) -> Assertion:
    if kind == "contains-json":
        if schema:
            raise Unconvertible("a schema can test only the whole output", _REWRITE)
        return {"regex": patterns.JSON_OBJECT, "description": "contains a JSON object"}
    if not schema:
        return {"json_schema": True}
    if isinstance(schema, str):
        try:
            schema, _ = read_yaml(schema)
        except Unreadable as error:
            raise Unconvertible(f"its schema cannot be read: {error}", _REWRITE) from None
    return {"json_schema": require_map(schema, "its schema")}


def _split_list(text: str) -> list[str]:
    try:
        cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    except csv.Error as error:
        raise Unconvertible(f"its list cannot be read: {error}", _REWRITE) from None
    return [cell.strip() for cell in cells if cell.strip()]
