"""Says what is under the cursor, as Markdown in which the authors' text stays text."""

from typing import NamedTuple

from syncd.base.wording import counted
from syncd.core.definitions.constants import END, KINDS
from syncd.core.definitions.libraries.pins import qualify_name
from syncd.core.definitions.state import format_literal
from syncd.core.definitions.templates import format_as_text
from syncd.core.render.markdown import escape
from syncd.core.symbols.model import Occurrence, Symbol
from syncd.core.symbols.routes import REPORTS_ROUTE
from syncd.lsp.assist.conditions import find_awaited
from syncd.lsp.assist.cursor import Cursor, format_route
from syncd.lsp.assist.facts import MAX_FILES, Facts
from syncd.lsp.assist.names import (
    STEP_ROUTES,
    list_all_steps,
    list_near_files,
    list_own_steps,
)

_MAX_DESCRIPTION = 2000
_MAX_LISTED = 8
_HEADINGS = {"sets": "Set in", "clears": "Cleared in", "reads": "Read in"}
_STEP_NAME_ROUTES = (*STEP_ROUTES, "steps.*.id")


class Explanation(NamedTuple):
    paragraphs: list[str]
    step: tuple[str, str] | None = None  # the path and the step whose visits are worth counting


def explain(cursor: Cursor, owner: str, facts: Facts) -> Explanation | None:
    """Explain the word at the cursor, in the file of the definition `owner`."""
    if not cursor.word:
        return None
    if _is_on_state_key(cursor):
        return Explanation(_explain_state_key(cursor, facts))
    if cursor.scalar.role == "key":
        if format_route(cursor.pointer[:-1]) == REPORTS_ROUTE:
            return _explain_step(cursor, cursor.word, owner, facts)
        return _explain_schema_key(cursor)

    if cursor.kind == "path" and format_route(cursor.pointer) in _STEP_NAME_ROUTES:
        step = list_own_steps(cursor, with_cursor=True)[cursor.pointer[:2]]
        return _explain_step(cursor, step.text, owner, facts)
    kind = cursor.named_kind
    if kind in ("step", "target") and cursor.word != END:
        return _explain_step(cursor, cursor.word, owner, facts)
    if kind == "contract":
        return _explain_contract(cursor)
    if kind and kind in KINDS:
        paragraphs = _explain_definition(kind, qualify_name(cursor.word, owner), facts)
        return Explanation(paragraphs) if paragraphs else None
    return None


def _is_on_state_key(cursor: Cursor) -> bool:
    if cursor.pointer[:1] == ("trigger",):
        return False
    if cursor.is_in_placeholder:
        return cursor.fills_from_state
    if cursor.scalar.role == "key":
        parent = cursor.find_schema(cursor.pointer[:-1])
        return parent.has_state_keys and cursor.word not in parent.keys
    schema = cursor.find_schema(cursor.pointer)
    if schema.is_condition:
        is_keyword = cursor.word in ("not", "exists", "true", "false")
        return find_awaited(cursor.before).what == "key" and not is_keyword
    return "key" in schema.definitions


def _explain_schema_key(cursor: Cursor) -> Explanation | None:
    if cursor.word not in cursor.find_schema(cursor.pointer[:-1]).keys:
        return None
    schema = cursor.find_schema(cursor.pointer)
    # The schemas are syncd's own, and mark code with backticks.
    pieces = schema.description.split("`")
    pieces[::2] = [_escape_keeping_spaces(piece) for piece in pieces[::2]]
    paragraphs = [_format_title(cursor.word, " or ".join(schema.types)), "`".join(pieces)]
    if "enum" in schema.fields:
        paragraphs.append(escape("One of: " + ", ".join(map(format_as_text, schema.choices))))
    if "default" in schema.fields:
        paragraphs.append(escape("Default: " + format_as_text(schema.fields["default"])))
    return Explanation(paragraphs)


def _explain_definition(kind: str, name: str, facts: Facts) -> list[str]:
    file = facts.find_file(kind, name)
    if file is None:
        return []
    description = escape(facts.describe(kind, name), _MAX_DESCRIPTION)
    return [_format_title(name, f"{kind} in {file}"), description]


def _explain_step(cursor: Cursor, step_id: str, owner: str, facts: Facts) -> Explanation | None:
    steps = [*list_own_steps(cursor, with_cursor=True).values(), *list_all_steps(cursor, facts)]
    sources = [step.source for step in steps if step.text == step_id]
    if not sources or sources[0] is None:
        return None
    kind, name = sources[0]
    paragraphs = _explain_definition(kind, qualify_name(name, owner), facts)
    if not paragraphs:
        return None
    if step_id != name:
        paragraphs.insert(0, _format_title(step_id, "step"))
    if kind == "path":
        return Explanation(paragraphs)  # A walk visits the steps in a call, and never the call.
    return Explanation(paragraphs, (cursor.find_value("subject", "path") or owner, step_id))


def _explain_contract(cursor: Cursor) -> Explanation | None:
    for pointer, contract in cursor.select("contracts.*.id").items():
        if contract == cursor.word:
            description = escape(cursor.find_value(*pointer[:2], "description"), _MAX_DESCRIPTION)
            return Explanation([_format_title(contract, "contract"), description])
    return None


def _explain_state_key(cursor: Cursor, facts: Facts) -> list[str]:
    key = Symbol("key", cursor.word)
    near = list_near_files(cursor, facts)
    files = facts.list_files_with(key, near)
    occurrences = [
        occurrence
        for file in files[:MAX_FILES]
        for occurrence in facts.table.list_in_file(file.path)
        if occurrence.symbol == key
    ]
    setters = [each for each in occurrences if each.role == "sets"]

    paragraphs = [_format_title(key.name, "state key"), _find_description(setters, facts)]
    values = facts.list_values(key.name, near)
    if values:
        paragraphs.append(escape("Values: " + ", ".join(map(format_literal, values))))
    if not setters and len(files) <= MAX_FILES:
        paragraphs.append("No definition sets it. A person can, with `syncd state set`.")
    for role, heading in _HEADINGS.items():
        places = [each for each in occurrences if each.role == role]
        if places:
            paragraphs += [f"{heading}:", _list_places(places, facts)]
    if len(files) > MAX_FILES:
        others = counted(len(files) - MAX_FILES, "more file")
        paragraphs.append(f"{others} may have it. Find references to see them all.")
    return paragraphs


def _find_description(setters: list[Occurrence], facts: Facts) -> str:
    for setter in setters:
        file = facts.table.files[setter.file]
        description = facts.describe_key(file.kind, file.name, setter.symbol.name)
        if description:
            return escape(description, _MAX_DESCRIPTION)
    return ""


def _list_places(occurrences: list[Occurrence], facts: Facts) -> str:
    places = []
    for occurrence in occurrences:
        line = facts.table.files[occurrence.file].text.count("\n", 0, occurrence.start) + 1
        places.append(f"{occurrence.file}:{line}")
    places = list(dict.fromkeys(places))
    lines = [f"- {escape(place)}" for place in places[:_MAX_LISTED]]
    if len(places) > _MAX_LISTED:
        lines.append(f"- and {len(places) - _MAX_LISTED:,} more")
    return "\n".join(lines)


def _format_title(name: str, what: str) -> str:
    title = f"**{escape(name)}**"
    return f"{title} ({escape(what)})" if what else title


def _escape_keeping_spaces(text: str) -> str:
    words = text.strip()
    return text.replace(words, escape(words, _MAX_DESCRIPTION))
