"""One helper function, and one directive's use of it."""

import re

from syncd.core.definitions.paths.model import Document
from syncd.exchange.aifp.fields import Fields, boolean, items, mapping, misfit, number, text, unless
from syncd.exchange.drafts import Draft, without_empty
from syncd.exchange.sources import Unconvertible

_SPELLINGS = {
    "string": "str text path",
    "integer": "int",
    "number": "float double real decimal",
    "boolean": "bool",
    "array": "list tuple set sequence",
    "object": "dict map mapping json",
}
_TYPES = {
    spelling: kind
    for kind, spellings in _SPELLINGS.items()
    for spelling in (kind, *spellings.split())
}
_PARAMETER_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def draft_helper(fields: Fields) -> Draft:
    name = fields.name()
    is_described = "description" in fields.rest and "purpose" not in fields.rest
    document = {
        "description": fields.need("description" if is_described else "purpose", text),
        "parameters": _parameters(fields),
        "return_type": fields.take("return_type", text),
    }
    fields.rest.pop("used_by_directives", None)  # Linking decides where each goes.
    group = fields.rest.get("target_database")
    document = without_empty(document | {"metadata": fields.rest})
    return Draft("helper", name, group if isinstance(group, str) else "", document)


def _parameters(helper: Fields) -> list[Document]:
    parameters: dict[str, Document] = {}
    for place, item in enumerate(helper.take("parameters", items) or [], 1):

        def complain(error: Unconvertible, place: int = place) -> None:
            helper.complain(Unconvertible(f"parameter {place}: {error.message}", error.hint))

        try:
            written = {"name": item} if isinstance(item, str) else mapping(item)
            fields = Fields(written, complain)
            name = fields.need("name", _parameter_name)
            if name in parameters:
                raise Unconvertible(f"there is already a parameter `{name}`", "rename one of them")
            parameters[name] = {"name": name} | _parameter(fields, written.get("default"))
        except Unconvertible as error:
            complain(Unconvertible(f"{error.message}; it is kept in `metadata`", error.hint))
            helper.rest.setdefault("parameters", []).append(item)
    return list(parameters.values())


def _parameter(fields: Fields, default: object) -> Document:
    fields.rest.pop("default", None)
    spelling = fields.rest.get("type")
    kind = fields.take("type", _type)
    if kind and str(spelling).strip().lower() not in _TYPES:
        fields.rest["type"] = spelling
    # An empty default, such as "" or [], is still a default.
    return (
        without_empty(
            {"type": kind, "required": unless(fields.take("required", boolean), default is None)}
        )
        | ({} if default is None else {"default": default})
        | without_empty({"description": fields.take("description", text), "metadata": fields.rest})
    )


def _parameter_name(value: object) -> str:
    if not _PARAMETER_NAME.fullmatch(name := text(value).strip()):
        raise misfit(value, "a name of letters, digits and _")
    return name


def _type(value: object) -> str:
    """`Optional[list[str]]` and `list[str] | None` are both an array."""
    spelling = re.sub(
        r"^optional\[(.*)\]$|\|(?:none|null)$", r"\1", text(value).lower().replace(" ", "")
    )
    if kind := _TYPES.get(re.sub(r"\[[^|]*\]$", "", spelling) if "[]" not in spelling else "array"):
        return kind
    raise misfit(value, f"one of {', '.join(_SPELLINGS)}")


def helper_use(helper: str, fields: Fields) -> Document:
    return without_empty(
        {
            "name": helper,
            "execution_context": unless(fields.take("execution_context", text), "execution"),
            "sequence_order": fields.take("sequence_order", number),
            "is_required": unless(fields.take("is_required", boolean), True),
            "parameters_mapping": fields.take("parameters_mapping", mapping),
            "description": fields.take("description", text),
            "metadata": fields.rest,
        }
    )


def in_sequence(uses: list[Document]) -> list[Document | str]:
    """In their order, which is spelt out only where it differs from the place in the list."""
    listed: list[Document | str] = []
    for place, use in enumerate(
        sorted(uses, key=lambda use: use.get("sequence_order", float("inf"))), 1
    ):
        short = {
            key: value for key, value in use.items() if (key, value) != ("sequence_order", place)
        }
        listed.append(short if len(short) > 1 else short["name"])
    return listed
