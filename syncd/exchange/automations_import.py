"""A user's own directives, from CSV, JSON or YAML."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Diagnostic
from syncd.base.replies.imports import (
    Imported,
    ImportProblem,
    ParsedDirective,
    ParsedDirectives,
    SystemTask,
)
from syncd.core.definitions.paths.build import helpers_named
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.source import Node, Source
from syncd.core.formats import schema as schemas
from syncd.exchange.automations.conflicts import settle
from syncd.exchange.automations.convert import convert
from syncd.exchange.automations.entry import Conversion
from syncd.exchange.automations.read import FORMATS, Entry, format_of, read_entries
from syncd.exchange.automations.tasks import tasks_of
from syncd.exchange.destination import Destination
from syncd.exchange.sources import Unconvertible, find_sources, read_bytes
from syncd.repo.check import catalog_of, work_tree_to_edit
from syncd.repo.checkout import Checkout
from syncd.repo.file_writer import FileWriter
from syncd.repo.lookup import document_of, look_up
from syncd.storage.git import sources as git_sources

_COUNTED = ("directives", "helpers")


def import_directives(checkout: Checkout, sources: Sequence[str]) -> Imported:
    """Converts CSV, JSON or YAML to user directives and their helpers. Overwrites nothing and commits nothing."""
    problems: list[ImportProblem] = []
    entries = _read_files(checkout, sources, problems)
    if not entries and not problems:
        hint = "name a CSV file with the columns name and description, or JSON or YAML with a list under `directives`"
        raise Refusal(
            Code.NOTHING_TO_IMPORT, f"there are no directives in {', '.join(sources)}", hint
        )
    conversions = convert(
        entries, catalog_of(checkout, work_tree_to_edit(checkout)).config, problems
    )
    if not conversions:
        return {
            "counts": dict.fromkeys(_COUNTED, 0),
            "written": [],
            "unchanged": [],
            "kept": [],
            "problems": problems,
        }
    workspace = FileWriter(
        checkout.location.top, left_out=git_sources.not_checked_out(checkout.location)
    )
    source = work_tree_to_edit(checkout)
    destination = Destination(checkout.location, workspace, catalog_of(checkout, source))
    new, rendered = settle(
        conversions, destination, lambda files: _check(checkout, source, files), problems
    )
    _report(checkout, new, problems)
    return destination.deliver(rendered, _COUNTED, problems)


def parse_directives(
    checkout: Checkout, text: str, user_id: str | None, format: str | None
) -> ParsedDirectives:
    if format is not None and f".{format.lower()}" not in FORMATS:
        raise UsageError(Code.BAD_ARGUMENT, f"`{format}` is not a format", "give csv, json or yaml")
    content = text.encode(errors="replace")
    form = FORMATS[f".{format.lower()}"] if format else format_of(content)
    problems: list[ImportProblem] = []
    entries = read_entries("<input>", None, content, form, problems, checkout.warn)
    if not entries and not problems:
        problems.append(
            Unconvertible("it holds no directive", "give each a name and a description").problem(
                "<input>"
            )
        )
    conversions = convert(
        entries, catalog_of(checkout, work_tree_to_edit(checkout)).config, problems
    )
    _report(checkout, conversions, problems)
    defined = {
        one.draft.name: one.draft.document for one in conversions if one.draft.kind == "helper"
    }
    directives = [_parsed(one, defined) for one in conversions if one.draft.kind == "directive"]
    return {"user_id": user_id, "directives": directives, "problems": problems}


def system_tasks(
    checkout: Checkout, name: str, data: dict[str, Any] | None, worktree: bool
) -> list[SystemTask]:
    def defined(kind: str, name: str) -> Document:
        definitions = checkout.definitions(worktree)
        return document_of(definitions, look_up(definitions, name, kind))

    directive, helpers = (defined("directive", name), {}) if data is None else _given(name, data)
    return tasks_of(
        name, directive, lambda helper: helpers.get(helper) or defined("helper", helper)
    )


def _given(name: str, data: dict[str, Any]) -> tuple[Document, dict[str, Document]]:
    """From all that was parsed, from one parsed directive, or from a bare definition."""
    hint = "give what parse_user_directive returned, one of its directives, or a directive's definition"
    if isinstance(listed := data.get("directives"), list):
        data = next(
            (one for one in listed if isinstance(one, dict) and one.get("name") == name), {}
        )
        if not data:
            raise Refusal(Code.NOT_FOUND, f"directive_data has no directive `{name}`", hint)
    directive, helpers = (
        (data["definition"], data.get("helpers", {})) if "definition" in data else (data, {})
    )
    if not isinstance(helpers, dict):
        raise UsageError(
            Code.BAD_ARGUMENT, "the `helpers` of directive_data are not a map by name", hint
        )
    for kind, document in [
        ("directive", directive),
        *(("helper", one) for one in helpers.values()),
    ]:
        if found := schemas.schema_problems(kind, document):
            raise UsageError(
                Code.BAD_ARGUMENT, f"directive_data holds a faulty {kind}: {found[0].message}", hint
            )
    return directive, helpers


def _parsed(conversion: Conversion, defined: dict[str, Document]) -> ParsedDirective:
    document = conversion.draft.document
    helpers = {name: defined[name] for name in helpers_named(document) if name in defined}
    helpers |= {one.name: one.document for one in conversion.helpers}
    return {"name": conversion.draft.name, "definition": document, "helpers": helpers}


def _read_files(
    checkout: Checkout, sources: Sequence[str], problems: list[ImportProblem]
) -> list[Entry]:
    entries = []
    for file in find_sources(sources, problems).files(tuple(FORMATS)):
        stem, suffix = os.path.splitext(os.path.basename(file.path))
        try:
            content = read_bytes(file.path)
        except Unconvertible as error:
            problems.append(error.problem(file.path))
            continue
        form = FORMATS.get(suffix.lower()) or format_of(content)
        before = len(problems)
        found = read_entries(file.path, stem, content, form, problems, checkout.warn)
        if not found and len(problems) == before:
            checkout.warn(f"{file.path} holds no directives")
        entries += found
    return entries


def _report(
    checkout: Checkout, conversions: list[Conversion], problems: list[ImportProblem]
) -> None:
    for one in conversions:
        problems += map(one.problem, one.gaps)
        for remark in one.remarks:
            checkout.warn(f"{one.draft.name}: {remark}")


def _check(checkout: Checkout, source: Source, files: dict[str, bytes]) -> list[Diagnostic]:
    def added(file: str) -> tuple[Node, Callable[[], bytes]]:
        node = git_sources.with_content(checkout.store, source, file, files[file]).node(file)
        assert node is not None
        return node, lambda: files[file]

    return catalog_of(checkout, git_sources.Overlay(source, list(files), added)).diagnostics()
