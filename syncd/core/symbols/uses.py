"""Lists the names in a document: those along the routes in `routes.py`, and the state keys."""

from collections.abc import Callable, Iterator
from typing import Any

from syncd.core.definitions.conditions.parse_text import find_key_spans
from syncd.core.definitions.constants import END, KINDS, SUITE_ASSERTION_ROUTES
from syncd.core.definitions.documents import Document, select, select_text, skip_negations
from syncd.core.definitions.libraries.pins import qualify_name
from syncd.core.definitions.parse import CONDITION_ROUTES
from syncd.core.definitions.paths.rules import list_step_ids
from syncd.core.definitions.state import is_key
from syncd.core.definitions.templates import PLACEHOLDER, list_texts
from syncd.core.formats.pointers import KeyPath
from syncd.core.symbols.model import Symbol, Use
from syncd.core.symbols.routes import ASSERTION_ROUTES, NAME_ROUTES, REPORTS_ROUTE

# The maps whose keys are state keys, which they set.
_STATE_ROUTES = {
    "directive": ("produces_state", "reports_state"),
    "path": ("contracts.*.set",),
    "suite": ("cases.*.state", "cases.*.approvals"),
}
_CRITERION_ROUTES = ("acceptance_criteria.*", "steps.*.acceptance_criteria.*")
_NOT_KEYS = ("vars.", "SYNCD_")  # A case's vars, and what syncd adds for a command.


def list_uses(kind: str, name: str, document: Document, subject: str = "") -> list[Use]:
    """List the names in the definition `name`, or in the configuration if `kind` is "config".

    `subject` is the path that a suite tests, if the document has only its cases.
    """
    path = name  # The one that has the steps which the document names.
    if kind == "suite":
        path = subject or find_subject(name, document)
    uses: list[Use] = []
    for named_kind, pointer, text in _select_names(kind, document):
        uses += _convert_name(named_kind, text, pointer, name, path)
    if kind == "config":
        return uses

    uses += _list_keys(kind, name, document)
    if kind == "directive":
        uses += _list_mapped_values(name, document)
    elif kind == "path":
        uses += _list_ids(name, document)
    elif kind == "suite" and path:
        for pointer, step_id, _ in _list_entries(document, REPORTS_ROUTE):
            uses += _split_step_id(path, step_id, pointer, on_key=True)
    return uses


def resolve_use(
    use: Use, find_callee: Callable[[str, str], str | None], exists: Callable[[Symbol], bool]
) -> Use:
    """Settle what one file cannot tell. `find_callee` takes a path and the id of its step."""
    symbol = use.symbol
    for call in use.via:
        symbol = symbol._replace(owner=find_callee(symbol.owner, call) or "")
    if use.is_skill and not exists(symbol) and exists(Symbol("path", symbol.name)):
        symbol = Symbol("path", symbol.name)  # A skill may start a path.
    return use._replace(symbol=symbol)


def find_subject(name: str, suite: Document) -> str:
    """Return the path that a suite tests, or an empty text."""
    for _, path in select_text(suite, "subject.path"):
        return qualify_name(path, name)
    return ""


def _select_names(kind: str, document: Document) -> Iterator[tuple[str, KeyPath, str]]:
    """Yield each text that names something, after the kind of that thing and its pointer."""
    for route, named_kind in NAME_ROUTES[kind].items():
        for pointer, text in select_text(document, route):
            yield named_kind, pointer, text
    for pointer, assertion in _list_assertions(document):
        for route, named_kind in ASSERTION_ROUTES.items():
            for inner, text in select_text(assertion, route):
                yield named_kind, (*pointer, *inner), text


def _convert_name(kind: str, text: str, pointer: KeyPath, user: str, path: str) -> Iterator[Use]:
    """Yield the uses in a name that the definition `user` has. A model or a file is no symbol."""
    if kind in KINDS:
        yield Use(Symbol(kind, qualify_name(text, user)), "uses", pointer)
    elif kind == "contract":
        yield Use(Symbol("contract", text, path), "uses", pointer)
    elif kind == "target" and text != END:
        yield Use(Symbol("step", text, path), "uses", pointer)
    elif kind == "step" and path:
        yield from _split_step_id(path, text, pointer)


def _list_assertions(suite: Document) -> Iterator[tuple[KeyPath, Any]]:
    """Yield a suite's assertions, without their negations."""
    for route in SUITE_ASSERTION_ROUTES:
        for pointer, assertion in select(suite, route):
            yield skip_negations(assertion, pointer)


def _list_ids(name: str, path: Document) -> Iterator[Use]:
    """Yield the steps and the contracts that a path defines."""
    for pointer, step_id in list_step_ids(path):
        is_default_id = pointer[-1] != "id"
        yield Use(Symbol("step", step_id, name), "defines", pointer, is_default_id=is_default_id)
    for pointer, contract in select_text(path, "contracts.*.id"):
        yield Use(Symbol("contract", contract, name), "defines", pointer)


def _split_step_id(
    path: str, step_id: str, pointer: KeyPath, *, on_key: bool = False
) -> Iterator[Use]:
    """Yield each part of CALL.STEP."""
    parts = step_id.split(".")
    start = 0
    for index, part in enumerate(parts):
        within = (start, start + len(part))
        calls = tuple(parts[:index])
        yield Use(Symbol("step", part, path), "uses", pointer, within, on_key, calls)
        start += len(part) + 1


def _list_keys(kind: str, name: str, document: Document) -> Iterator[Use]:
    for route in CONDITION_ROUTES.get(kind, ()):
        owner = name if route.startswith("trigger.") else ""
        for pointer, condition in select(document, route):
            yield from _list_condition_keys(condition, pointer, owner)
    for route in _STATE_ROUTES.get(kind, ()):
        yield from _list_set_keys(document, route)
    for pointer, key in select_text(document, "invalidates_state.*"):
        yield Use(Symbol("key", key), "clears", pointer)
    for route in _CRITERION_ROUTES:
        for pointer, criterion in select(document, route):
            yield from _list_placeholders(criterion, "check", pointer)
            yield from _list_placeholders(criterion, "description", pointer)
    if kind == "suite":
        yield from _list_tested_keys(document)


def _list_tested_keys(suite: Document) -> Iterator[Use]:
    yield from _list_placeholders(suite, "subject.command")
    for pointer, assertion in _list_assertions(suite):
        yield from _list_placeholders(assertion, "command", pointer)
        for inner, condition in select(assertion, "state", pointer):
            yield from _list_condition_keys(condition, inner)
    for pointer, _, reports in _list_entries(suite, REPORTS_ROUTE):
        yield from _list_set_keys(reports, "*.state", pointer)


def _list_set_keys(value: Any, route: str, pointer: KeyPath = ()) -> Iterator[Use]:
    for inner, key, _ in _list_entries(value, route, pointer):
        yield Use(Symbol("key", key), "sets", inner, on_key=True)


def _list_condition_keys(condition: Any, pointer: KeyPath, owner: str = "") -> Iterator[Use]:
    if isinstance(condition, str):
        for start, end in find_key_spans(condition):
            yield Use(Symbol("key", condition[start:end], owner), "reads", pointer, (start, end))
    elif isinstance(condition, list):
        for index, part in enumerate(condition):
            yield from _list_condition_keys(part, (*pointer, index), owner)
    elif isinstance(condition, dict):
        for key, operand in condition.items():
            if is_key(key):
                yield Use(Symbol("key", key, owner), "reads", (*pointer, key), on_key=True)
            else:
                yield from _list_condition_keys(operand, (*pointer, key), owner)


def _list_placeholders(value: Any, route: str, pointer: KeyPath = ()) -> Iterator[Use]:
    for holder, selected in select(value, route, pointer):
        for inner, text in list_texts(selected, holder):
            for match in PLACEHOLDER.finditer(text):
                key = match["name"]
                if is_key(key) and not match["escape"] and not key.startswith(_NOT_KEYS):
                    within = match.span("name")
                    yield Use(Symbol("key", key), "reads", inner, within, is_placeholder=True)


def _list_mapped_values(name: str, directive: Document) -> Iterator[Use]:
    """List what fills a helper's parameters: what another helper answered, or a firing's key."""
    named = [*select_text(directive, "helpers.*"), *select_text(directive, "helpers.*.name")]
    helpers = [helper for _, helper in named]
    parameters = [key for _, key, _ in _list_entries(directive, "parameters")]
    owner = name if "trigger" in directive else ""
    for use in _list_placeholders(directive, "helpers.*.parameters_mapping"):
        key = use.symbol.name
        if key in parameters or use.within is None:
            continue
        answering = [helper for helper in helpers if f"{key}.".startswith(f"{helper}.")]
        if owner and answering:
            helper = answering[0]
            within = (use.within[0], use.within[0] + len(helper))
            yield Use(Symbol("helper", qualify_name(helper, name)), "uses", use.pointer, within)
        else:
            yield use._replace(symbol=Symbol("key", key, owner))


def _list_entries(
    value: Any, route: str, pointer: KeyPath = ()
) -> Iterator[tuple[KeyPath, str, Any]]:
    """Yield the pointer, key and value of each entry in the maps along a route."""
    for inner, mapping in select(value, route, pointer):
        if isinstance(mapping, dict):
            for key, item in mapping.items():
                yield (*inner, key), key, item
