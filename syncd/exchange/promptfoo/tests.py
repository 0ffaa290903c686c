"""Reads promptfoo's tests, each with what `defaultTest` gives it."""

import itertools
import json
import math
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.variables import VARIABLE
from syncd.core.formats.text import MAX_FILE_BYTES
from syncd.exchange.problems import Unconvertible, quote
from syncd.exchange.promptfoo.source import (
    DATA_SUFFIXES,
    FILE_SCHEME,
    Source,
    as_list,
    is_file,
    read_data,
    read_text,
    require_map,
)
from syncd.exchange.promptfoo.table import convert_row, read_rows
from syncd.exchange.promptfoo.templates import format_json, format_value

MOST_COMBINATIONS = 10_000
MOST_CASES = 50_000
_KEYS = ("description", "vars", "assert", "options", "metadata", "threshold")
_OPTIONS = ("prefix", "suffix", "disableVarExpansion", "disableDefaultAsserts")
TRANSFORMS = ("transform", "postprocess")
# With one of these, a case would ask something else than its test does, or ask another model.
_CHANGE_THE_QUESTION = ("provider", "providers", "prompts", "providerOutput", "transformVars")


class Test(NamedTuple):
    """One test, with one value for each var."""

    id: str
    record: str  # How a problem names it.
    values: dict[str, str]
    assertions: list[Any]  # Its own, as promptfoo writes them.
    options: Document
    metadata: Document


def read_default_test(source: Source) -> Document:
    """Read `defaultTest`. Raises Unconvertible, as no test is right without it."""
    default = require_map(source.load(source.config.get("defaultTest")), "`defaultTest`")
    source.skip_others(default, (*_KEYS, *_CHANGE_THE_QUESTION), "defaultTest.")
    options = require_map(default.get("options"), "`options`")
    read = (*_OPTIONS, *TRANSFORMS, "provider", "transformVars")
    source.skip_others(options, read, "defaultTest.options.")
    return default | {"options": options, "assert": as_list(source.load(default.get("assert")))}


def read_tests(source: Source, default: Document) -> list[Test]:
    entries = as_list(source.config.get("tests"))
    if not entries and source.config.keys().isdisjoint(("scenarios", "redteam")):
        entries = [{}]  # promptfoo then runs each prompt once.
    written = []
    for entry in entries:
        with source.reporting("tests"):
            written += _load_tests(source, entry)
    tests = []
    for number, test in enumerate(written, 1):
        record = f"test {number}"
        if isinstance(test, dict) and test.get("description"):
            record += f" ({test['description']})"
        with source.reporting(record):
            fields = require_map(source.load(test), "it")
            tests += _expand_test(source, fields, default, number, record)
        if len(tests) > MOST_CASES:
            message = f"its tests make more than {MOST_CASES:,} cases"
            raise Unconvertible(message, "split them among several configurations")
    return tests


def _load_tests(source: Source, entry: Any) -> list[Any]:
    if isinstance(entry, dict) and isinstance(entry.get("path"), str):
        entry = entry["path"]
    if not isinstance(entry, str):
        return [entry]
    return [test for file in source.find_files(entry) for test in _read_file(source, file)]


def _read_file(source: Source, file: str) -> list[Any]:
    if file.endswith(".csv"):
        return [convert_row(row, source) for row in read_rows(file)]
    if file.endswith(DATA_SUFFIXES):
        return [_anchor_vars(test, os.path.dirname(file)) for test in as_list(read_data(file))]
    name = os.path.basename(file)
    if not file.endswith(".jsonl"):
        raise Unconvertible(f"{quote(name)} cannot be read", "save it as CSV, YAML or JSON")
    tests = []
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not line.strip():
            continue
        try:
            tests.append(json.loads(line, parse_constant=str))
        except (ValueError, RecursionError):
            hint = "write one whole JSON object on each line"
            raise Unconvertible(f"{name}, line {number}: it is not JSON", hint) from None
    return tests


def _anchor_vars(test: Any, folder: str) -> Any:
    """A test in a file of its own names its files of vars from that file's folder."""
    names = _list_vars_files(test)
    if not names:
        return test
    return test | {"vars": [os.path.join(folder, name.removeprefix(FILE_SCHEME)) for name in names]}


def _list_vars_files(test: Any) -> list[str]:
    names = as_list(test.get("vars")) if isinstance(test, dict) else []
    return names if all(isinstance(name, str) for name in names) else []


def _read_vars(source: Source, test: Document) -> Document:
    names = _list_vars_files(test)
    if not names:
        return require_map(source.load(test.get("vars")), "`vars`")
    variables: Document = {}
    for name in names:
        for file in source.find_files(name):
            variables |= require_map(read_data(file), quote(os.path.basename(file)))
    return variables


def _expand_test(
    source: Source, test: Document, default: Document, number: int, record: str
) -> list[Test]:
    own_options = require_map(test.get("options"), "`options`")
    options = default["options"] | own_options
    for key in _CHANGE_THE_QUESTION:
        if key in test or key in default or (key == "transformVars" and key in options):
            raise Unconvertible(f"a case has no `{key}`", "write this test as a suite of its own")
    source.skip_others(test, _KEYS, "tests.")
    source.skip_others(own_options, (*_OPTIONS, *TRANSFORMS), "tests.options.")
    if test.get("threshold") or default.get("threshold"):
        source.skip("threshold", "a case passes only if all its assertions do")

    variables: Document = {}
    metadata: Document = {}
    for fields in (default, test):
        variables |= _read_vars(source, fields)
        metadata |= require_map(fields.get("metadata"), "`metadata`")
    assertions = as_list(source.load(test.get("assert")))
    name = " ".join(format_value(test.get("description")).split())[:150] or str(number)
    combinations = _combine(source, variables, expands=not options.get("disableVarExpansion"))
    tests = []
    for index, combination in enumerate(combinations, 1):
        case_id = name if len(combinations) == 1 else f"{name}.{index}"
        values = _format_values(source, combination)
        tests.append(Test(case_id, record, values, assertions, options, metadata))
    return tests


def _combine(source: Source, variables: Document, *, expands: bool) -> list[Document]:
    """A list of texts, or a glob, stands for a test with each of them."""
    choices = []
    for value in variables.values():
        if is_file(value):
            choices.append([f"file://{file}" for file in source.find_files(value)])
        elif expands and value and isinstance(value, list) and isinstance(value[0], str):
            choices.append(value)
        else:
            choices.append([value])
    if math.prod(map(len, choices)) > MOST_COMBINATIONS:
        message = f"its lists of vars make more than {MOST_COMBINATIONS:,} cases"
        raise Unconvertible(message, "shorten them")
    return [dict(zip(variables, chosen, strict=True)) for chosen in itertools.product(*choices)]


def _format_values(source: Source, variables: Document) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in variables.items():
        if is_file(value):
            values[name] = _read_value(source.find_file(value))
        else:
            values.update(_flatten(name, value))
    # One var may name another, which syncd would not fill in.
    for name, text in values.items():
        values[name] = _fill_var(name, text, values)
    return values


def _fill_var(name: str, text: str, values: dict[str, str]) -> str:
    # A few dozen vars that each name the one before twice would fill all memory.
    added = sum(len(values.get(match["name"], "")) for match in VARIABLE.finditer(text))
    if added > MAX_FILE_BYTES:
        message = f"the vars that {quote(name)} names come to over {MAX_FILE_BYTES // 2**20} MiB"
        raise Unconvertible(message, "shorten them")
    return VARIABLE.sub(lambda match: values.get(match["name"], match[0]), text)


def _read_value(file: str) -> str:
    if file.endswith((".yaml", ".yml")):
        return format_json(read_data(file))
    return read_text(file).strip()


def _flatten(name: str, value: Any) -> Iterator[tuple[str, str]]:
    yield name, format_value(value).removesuffix("\n")
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flatten(f"{name}.{key}", item)
