"""The operations on a user's own directives, which come as CSV, JSON or YAML."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint
from syncd.base.replies.imports import (
    Imported,
    ImportProblem,
    ParsedDirective,
    ParsedDirectives,
    SystemTask,
)
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import list_helper_names
from syncd.core.formats.schema import check_schema
from syncd.exchange.account import Account
from syncd.exchange.automations.conflicts import resolve_conflicts
from syncd.exchange.automations.conversion import Conversion
from syncd.exchange.automations.convert import convert_entries
from syncd.exchange.automations.read import FORMATS, Entry, detect_format, read_entries
from syncd.exchange.automations.tasks import list_tasks
from syncd.exchange.destination import Destination
from syncd.exchange.problems import Unconvertible
from syncd.exchange.sources import find_sources, read_bytes
from syncd.repo.check import load_catalog, read_work_tree_to_edit
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import look_up, read_document

_COUNTED = ("directives", "helpers")
_NO_FILE = "<input>"
_DATA_HINT = (
    "give what parse_user_directive returned, one of its directives, or a directive's definition"
)


class _DirectiveData(NamedTuple):
    directive: Document
    helpers: dict[str, Document]


def import_directives(checkout: Checkout, sources: Sequence[str | os.PathLike[str]]) -> Imported:
    """Convert CSV, JSON or YAML to user directives and their helpers.

    The sources are named from the current directory. Overwrites nothing and commits nothing.
    """
    paths = [os.fspath(source) for source in sources]
    account = Account()
    problems = account.problems
    entries = []
    for file in find_sources(paths, account, "it is not CSV, JSON or YAML").list_files(*FORMATS):
        entries += _read_file(checkout, file.path, account)
    if not entries and not problems:
        raise Refusal(
            Code.NOTHING_TO_IMPORT,
            f"there are no directives in {', '.join(paths)}",
            "name a CSV file with the columns name and description, "
            "or JSON or YAML with a list under `directives`",
        )
    conversions = convert_entries(entries, _read_config(checkout), problems)
    if not conversions:
        return account.build_reply(_COUNTED)
    destination = Destination(checkout)
    resolution = resolve_conflicts(conversions, destination, problems)
    _report_gaps(checkout, resolution.accepted, problems)
    return destination.write_drafts(resolution.rendered, _COUNTED, account)


def parse_directives(
    checkout: Checkout, text: str, user_id: str | None, format: str | None
) -> ParsedDirectives:
    """Convert text as `import_directives` would, and return the definitions. Writes nothing."""
    content = text.encode(errors="replace")
    file_format = detect_format(content) if format is None else _look_up_format(format)
    account = Account()
    problems = account.problems
    entries = read_entries(_NO_FILE, None, content, file_format, account, checkout.warn)
    if not entries and not problems:
        error = Unconvertible("it holds no directive", "give each a name and a description")
        problems.append(error.to_problem(_NO_FILE))
    conversions = convert_entries(entries, _read_config(checkout), problems)
    _report_gaps(checkout, conversions, problems)

    drafts = [conversion.draft for conversion in conversions]
    helpers = {draft.name: draft.document for draft in drafts if draft.kind == "helper"}
    directives = [
        _describe_directive(conversion, helpers)
        for conversion in conversions
        if conversion.draft.kind == "directive"
    ]
    unread = account.build_reply(())["unread"]
    return {"user_id": user_id, "directives": directives, "problems": problems, "unread": unread}


def system_tasks(
    checkout: Checkout, name: str, data: dict[str, Any] | None, worktree: bool
) -> list[SystemTask]:
    """List what the system does for a directive: the one in `data`, or else the repository's."""

    def load_definition(kind: str, name: str) -> Document:
        definitions = checkout.definitions(worktree)
        return read_document(definitions, look_up(definitions, name, kind))

    if data is None:
        given = _DirectiveData(load_definition("directive", name), helpers={})
    else:
        given = _read_directive_data(name, data)

    def find_helper(name: str) -> Document:
        return given.helpers.get(name) or load_definition("helper", name)

    return list_tasks(name, given.directive, find_helper)


def _read_file(checkout: Checkout, path: str, account: Account) -> list[Entry]:
    try:
        content = read_bytes(path)
    except Unconvertible as error:
        account.problems.append(error.to_problem(path))
        return []
    stem, suffix = os.path.splitext(os.path.basename(path))
    file_format = FORMATS.get(suffix.lower()) or detect_format(content)
    earlier_problems = len(account.problems)
    entries = read_entries(path, stem, content, file_format, account, checkout.warn)
    if entries:
        account.mark_read([path])
    elif len(account.problems) == earlier_problems:
        account.add_unread(path, "it holds no directives")
    return entries


def _look_up_format(name: str) -> str:
    suffix = f".{name.lower()}"
    if suffix not in FORMATS:
        raise UsageError(Code.BAD_ARGUMENT, f"`{name}` is not a format", "give csv, json or yaml")
    return FORMATS[suffix]


def _read_config(checkout: Checkout) -> dict[str, Any]:
    return load_catalog(checkout, read_work_tree_to_edit(checkout)).config


def _report_gaps(
    checkout: Checkout, conversions: list[Conversion], problems: list[ImportProblem]
) -> None:
    """Report what keeps each directive from being activated, and warn of the rest."""
    for conversion in conversions:
        problems += conversion.gaps
        for warning in conversion.warnings:
            checkout.warn(Hint(f"{conversion.draft.name}: ", warning))


def _describe_directive(conversion: Conversion, defined: dict[str, Document]) -> ParsedDirective:
    document = conversion.draft.document
    helpers = {name: defined[name] for name in list_helper_names(document) if name in defined}
    helpers |= {helper.name: helper.document for helper in conversion.helpers}
    return {"name": conversion.draft.name, "definition": document, "helpers": helpers}


def _read_directive_data(name: str, data: dict[str, Any]) -> _DirectiveData:
    """Read all that was parsed, or one parsed directive, or a bare definition."""
    if isinstance(data.get("directives"), list):
        data = _pick_directive(name, data["directives"])
    if "definition" in data:
        given = _DirectiveData(data["definition"], data.get("helpers", {}))
    else:
        given = _DirectiveData(data, helpers={})
    if not isinstance(given.helpers, dict):
        message = "the `helpers` of directive_data are not a map by name"
        raise UsageError(Code.BAD_ARGUMENT, message, _DATA_HINT)
    _require_valid("directive", given.directive)
    for helper in given.helpers.values():
        _require_valid("helper", helper)
    return given


def _pick_directive(name: str, directives: list[Any]) -> dict[str, Any]:
    for directive in directives:
        if isinstance(directive, dict) and directive.get("name") == name:
            return directive
    raise Refusal(Code.NOT_FOUND, f"directive_data has no directive `{name}`", _DATA_HINT)


def _require_valid(kind: str, document: Document) -> None:
    problems = check_schema(kind, document)
    if problems:
        message = f"directive_data holds a faulty {kind}: {problems[0].message}"
        raise UsageError(Code.BAD_ARGUMENT, message, _DATA_HINT)
