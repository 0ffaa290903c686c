"""Drafts one helper function, and a directive's use of it."""

import math
import re

from syncd.core.definitions.documents import Document
from syncd.exchange.aifp.fields import (
    Fields,
    ReportError,
    explain_mismatch,
    read_boolean,
    read_list,
    read_number,
    read_object,
    read_text,
)
from syncd.exchange.drafts import Draft, drop_empty
from syncd.exchange.problems import Unconvertible

_TYPE_ALIASES = {
    "string": ("str", "text", "path"),
    "integer": ("int",),
    "number": ("float", "double", "real", "decimal"),
    "boolean": ("bool",),
    "array": ("list", "tuple", "set", "sequence"),
    "object": ("dict", "map", "mapping", "json"),
}
_TYPES = {alias: kind for kind, aliases in _TYPE_ALIASES.items() for alias in (kind, *aliases)}
_OPTIONAL = re.compile(r"^optional\[(.*)\]$|\|(?:none|null)$")
_TYPE_ARGUMENTS = re.compile(r"\[[^|]*\]$")
_PARAMETER_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def draft_helper(fields: Fields) -> Draft:
    name = fields.take_name()
    description_key = "purpose"
    if "purpose" not in fields.rest and "description" in fields.rest:
        description_key = "description"
    document = {
        "description": fields.take_required(description_key, read_text),
        "parameters": _take_parameters(fields),
        "return_type": fields.take("return_type", read_text),
        "metadata": fields.rest,
    }
    fields.rest.pop("used_by_directives", None)  # Linking decides where each goes.
    return Draft("helper", name, drop_empty(document), group=fields.get_text("target_database"))


def build_use(helper: str, fields: Fields) -> Document:
    """Return an item for a directive's `helpers`."""
    use = {
        "name": helper,
        "execution_context": fields.take("execution_context", read_text, unless="execution"),
        "sequence_order": fields.take("sequence_order", read_number),
        "is_required": fields.take("is_required", read_boolean, unless=True),
        "parameters_mapping": fields.take("parameters_mapping", read_object),
        "description": fields.take("description", read_text),
        "metadata": fields.rest,
    }
    return drop_empty(use)


def order_uses(uses: list[Document]) -> list[Document | str]:
    """Sort uses. `sequence_order` is kept only where it differs from the place in the list."""
    ordered = sorted(uses, key=lambda use: use.get("sequence_order", math.inf))
    return [_shorten_use(use, position) for position, use in enumerate(ordered, 1)]


def _shorten_use(use: Document, position: int) -> Document | str:
    short = dict(use)
    if short.get("sequence_order") == position:
        del short["sequence_order"]
    return short if len(short) > 1 else str(short["name"])


def _take_parameters(helper: Fields) -> list[Document]:
    parameters: dict[str, Document] = {}
    for position, item in enumerate(helper.take("parameters", read_list) or [], 1):
        report = _report_for_parameter(helper, position)
        try:
            written = {"name": item} if isinstance(item, str) else read_object(item)
            fields = Fields(written, report)
            name = fields.take_required("name", _read_parameter_name)
            if name in parameters:
                raise Unconvertible(f"there is already a parameter `{name}`", "rename one of them")
            parameters[name] = _build_parameter(name, fields, written.get("default"))
        except Unconvertible as error:
            report(error.with_suffix("; it is kept in `metadata`"))
            helper.rest.setdefault("parameters", []).append(item)
    return list(parameters.values())


def _report_for_parameter(helper: Fields, position: int) -> ReportError:
    return lambda error: helper.report(error.with_prefix(f"parameter {position}: "))


def _build_parameter(name: str, fields: Fields, default: object) -> Document:
    fields.rest.pop("default", None)
    kind = _take_type(fields)
    required = fields.take("required", read_boolean, unless=default is None)
    description = fields.take("description", read_text)

    parameter = drop_empty({"name": name, "type": kind, "required": required})
    if default is not None:
        parameter["default"] = default  # An empty one, such as "" or [], is still a default.
    return parameter | drop_empty({"description": description, "metadata": fields.rest})


def _take_type(fields: Fields) -> str | None:
    """Take a parameter's type. A spelling that says more than syncd's, as `list[str]`, stays."""
    spelling = fields.get_text("type")
    kind = fields.take("type", _read_type)
    if kind and spelling.strip().lower() not in _TYPES:
        fields.rest["type"] = spelling
    return kind


def _read_type(value: object) -> str:
    """Return syncd's word for a type. `Optional[list[str]]` and `list[str] | None` are arrays."""
    spelling = read_text(value).lower().replace(" ", "")
    spelling = _OPTIONAL.sub(r"\1", spelling)
    if "[]" in spelling:
        return "array"
    spelling = _TYPE_ARGUMENTS.sub("", spelling)
    if spelling not in _TYPES:
        raise explain_mismatch(value, f"one of {', '.join(_TYPE_ALIASES)}")
    return _TYPES[spelling]


def _read_parameter_name(value: object) -> str:
    name = read_text(value).strip()
    if not _PARAMETER_NAME.fullmatch(name):
        raise explain_mismatch(value, "a name of letters, digits and _")
    return name
