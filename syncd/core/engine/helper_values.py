"""The values that pass between a firing's state and its helpers: arguments in, and results out."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from syncd.base.replies.core import Value
from syncd.base.wording import clipped
from syncd.core.definitions.documents import Document
from syncd.core.definitions.state import State, is_key, is_number, is_value
from syncd.core.definitions.templates import (
    fill_placeholders,
    find_placeholders,
    format_as_text,
    get_sole_placeholder,
)
from syncd.core.engine.helper_uses import list_helper_uses

_MAX_DEPTH = 8
_MAX_SHORT_LENGTH = 200
_MAX_SHORT_KEYS = 50
_PYTHON_TYPES = {"string": str, "boolean": bool, "array": list, "object": dict}


class BadArguments(Exception):
    """A helper's parameter has no value, or one of the wrong type."""


def build_arguments(
    helper: Document, mapping: Mapping[str, Any], parameters: Mapping[str, Any], state: State
) -> dict[str, Any]:
    """Find a value of the right type for each of a helper's parameters.

    The directive's own `parameters` win over the state, so that an event cannot replace one.
    """
    known = {**state, **parameters}
    arguments = {}
    for parameter in helper.get("parameters", ()):
        name = parameter["name"]
        if name in mapping:
            value = _fill_template(mapping[name], known, parameter)
        else:
            value = parameters.get(name, parameter.get("default"))

        if value is not None:
            value = convert_argument(value, parameter)
        elif is_required(parameter):
            raise BadArguments(f"{name} has no value")
        arguments[name] = value
    return arguments


def collect_wanted_types(
    directive: Document, helpers: Mapping[str, Document]
) -> dict[str, set[str]]:
    """For each key that feeds a helper, return the types that it is wanted as."""
    wanted: dict[str, set[str]] = {}
    for use in list_helper_uses(directive):
        for parameter in helpers[use.helper].get("parameters", ()):
            name = parameter["name"]
            if name in use.mapping:
                template = use.mapping[name]
            elif name in directive.get("parameters", {}):
                template = f"${{{name}}}"
            else:
                continue
            wanted_type = "string" if gives_text(template) else _declared_type(parameter)
            for key in find_placeholders(template):
                wanted.setdefault(key, set()).add(wanted_type)
    return wanted


def gives_text(template: object) -> bool:
    """Whether a template is text whatever fills it. A lone `${name}` keeps its value's type."""
    return isinstance(template, str) and not get_sole_placeholder(template)


def is_required(parameter: Document) -> bool:
    return bool(parameter.get("required", "default" not in parameter))


def convert_argument(value: Any, parameter: Document) -> Any:
    """Return `value` as the parameter's type, or raise BadArguments.

    A number will do as text. Text will do as a list or a map, which a state holds as JSON.
    """
    wanted = _declared_type(parameter)
    if wanted == "string" and is_number(value):
        return format_as_text(value)
    if wanted in ("array", "object") and isinstance(value, str):
        value = parse_json_or_text(value)
    if not _has_type(value, wanted):
        shown = clipped(json.dumps(value, ensure_ascii=False), 60)
        raise BadArguments(f"{parameter['name']} must be of the type {wanted}, and is {shown}")
    return int(value) if wanted == "integer" else value


def parse_json_or_text(text: str) -> Any:
    """Return the value that `text` spells in JSON, or else the text itself, stripped."""
    try:
        value = json.loads(text)
        # Python reads NaN and half characters, which a record cannot hold.
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return text.strip()
    return value


def flatten_result(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, Value]]:
    """Yield a helper's result as dotted keys of a state, with their values."""
    if value is not None and is_key(key):
        yield key, value if is_value(value) else format_as_text(value)
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        for name, inner in value.items():
            yield from flatten_result(inner, f"{key}.{name}".lstrip("."), depth + 1)


def trim_result(pairs: Iterable[tuple[str, Value]], wanted: set[str]) -> dict[str, Value]:
    """Keep the `wanted` keys and a few short others, as every record holds the whole state."""
    values = dict(pairs)
    short = [key for key, value in values.items() if len(str(value)) <= _MAX_SHORT_LENGTH]
    kept = wanted.union(short[:_MAX_SHORT_KEYS])
    return {key: value for key, value in values.items() if key in kept}


def _fill_template(template: Any, known: Mapping[str, Any], parameter: Document) -> Any:
    """Fill a template. If a name has no value, an optional parameter takes its default."""

    def look_up(name: str) -> Any:
        if name not in known:
            raise BadArguments(f"${{{name}}} has no value")
        return known[name]

    try:
        return fill_placeholders(template, look_up)
    except BadArguments:
        if is_required(parameter):
            raise
        return parameter.get("default")


def _declared_type(parameter: Document) -> str:
    return str(parameter.get("type", "string"))


def _has_type(value: Any, wanted: str) -> bool:
    if wanted == "number":
        return is_number(value)
    if wanted == "integer":
        return is_number(value) and value == int(value)
    return isinstance(value, _PYTHON_TYPES[wanted])
