"""Puts jsonschema's errors in the words of someone who is editing YAML.

A schema may word its own rule with `errorMessage`, which the YAML language server shows too.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from syncd.base.codes import Code
from syncd.base.wording import nearest
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import MAX_PROBLEMS, Fix, Problem
from syncd.core.formats.scalars import read_plain
from syncd.core.formats.schema_shape import list_types

_Node = dict[str, Any]  # The part of a schema that a value broke.

_TYPE_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a map",
    "null": "empty",
}
_BOUND_WORDS = {
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMinimum": "above",
    "exclusiveMaximum": "below",
}
# What people write, and the key that they mean.
_SYNONYMS = {
    "if": "when",
    "condition": "when",
    "then": "next",
    "goto": "next",
    "to": "next",
    "tags": "keywords",
}


def describe_errors(errors: Iterable[Any], kind: str) -> list[Problem]:
    """Turn the errors of a document of some kind, such as "path", into problems."""
    errors = list(islice(errors, MAX_PROBLEMS))
    # A value of the wrong type breaks its other rules too, and those add nothing.
    mistyped = {tuple(error.absolute_path) for error in errors if error.validator == "type"}
    problems = (
        problem
        for error in errors
        if error.validator == "type" or tuple(error.absolute_path) not in mistyped
        for problem in _describe_error(error, kind)
    )
    return list(dict.fromkeys(islice(problems, MAX_PROBLEMS)))


def _describe_error(error: Any, kind: str) -> Iterator[Problem]:
    pointer = tuple(error.absolute_path)
    subject = _name_subject(pointer, kind)
    if "propertyNames" in error.absolute_schema_path:
        yield _describe_bad_key(error.instance, error.schema, pointer)
    elif error.validator == "additionalProperties":
        for key in _list_unknown_keys(error.instance, error.schema):
            yield _describe_unknown_key(key, error.schema, pointer)
    elif error.validator == "required":
        yield from _describe_missing_keys(error.instance, error.schema, pointer, subject)
    elif error.validator == "type":
        yield _describe_wrong_type(error.instance, error.schema, pointer, subject)
    else:
        yield _describe_bad_value(error, pointer, subject)


def _describe_bad_key(key: str, node: _Node, pointer: KeyPath) -> Problem:
    if ":" in key:
        hint = "put a space after the colon"
    else:
        hint = node.get("patternErrorMessage") or node.get("errorMessage", "rename it")
    return Problem(Code.SCHEMA, f"`{key}` cannot be a key here", hint, (*pointer, key), on_key=True)


def _list_unknown_keys(value: dict[str, Any], node: _Node) -> list[str]:
    return [key for key in value if key not in node.get("properties", {})]


def _describe_unknown_key(key: str, node: _Node, pointer: KeyPath) -> Problem:
    known = list(node.get("properties", {}))
    is_assertion = "icontains" in known
    is_comparison = "eq" in known
    hint = f"the keys here are {', '.join(known)}"
    if "metadata" in known:
        hint += "; anything else goes under `metadata`"
    problem = Problem(Code.SCHEMA, f"unknown key `{key}`", hint, (*pointer, key), on_key=True)

    if _SYNONYMS.get(key) in known:
        return problem.respell(key, _SYNONYMS[key])
    if key in ("name", "id") and not pointer:
        hint = "a definition is named by its file; remove this"
        return problem._replace(hint=hint).offer_removal()
    if is_assertion and " " in key:
        hint = "quote a sentence that holds `: `"
    elif is_comparison:
        hint = (
            f"state is flat: write `{pointer[-1]}.{key}` as one key, "
            f"or compare with one of: {', '.join(known)}"
        )
    elif " " in key and not nearest(key, known):
        hint = "inside { }, quote a value that holds a comma, and put a space after each colon"
    else:
        return problem.suggest(key, known)
    return problem._replace(hint=hint)


def _describe_missing_keys(
    value: dict[str, Any], node: _Node, pointer: KeyPath, subject: str
) -> Iterator[Problem]:
    unknown = _list_unknown_keys(value, node)[:MAX_PROBLEMS]
    for key in node["required"]:
        # A misspelt key is reported as that, and not again as the absence of the right one.
        if key in value or nearest(key, unknown) or key in map(_SYNONYMS.get, unknown):
            continue
        hint = f"add `{key}`"
        key_node = node.get("properties", {}).get(key)
        if key_node:
            hint += f": {_quote_description(key_node)}"
        hint = node.get("errorMessage", hint)
        yield Problem(Code.SCHEMA, f"{subject} needs `{key}`", hint, pointer)


def _describe_wrong_type(value: Any, node: _Node, pointer: KeyPath, subject: str) -> Problem:
    wanted = " or ".join(_TYPE_WORDS[name] for name in list_types(node))
    if value is not None:
        message = f"{subject} must be {wanted}, but is {_show_value(value)}"
        hint, fix = _advise_on_scalar(value, node) or (_advise_on_type(value, node, pointer), None)
        return Problem(Code.SCHEMA, message, hint, pointer, fix=fix)
    if not pointer:
        return Problem(Code.SCHEMA, "the file is empty", "write the definition, or delete the file")
    if ":" in str(pointer[-1]):
        hint = "put a space after the colon"
    else:
        hint = f"give it {wanted}, or remove it"
    return Problem(Code.SCHEMA, f"{subject} has no value", hint, pointer)


def _advise_on_scalar(value: Any, node: _Node) -> tuple[str, Fix] | None:
    types = list_types(node)
    is_quoted_scalar = isinstance(value, str) and isinstance(read_plain(value), int | float)
    if is_quoted_scalar and "array" not in types:
        return "remove the quotes", Fix("rewrite", "", value)
    if "boolean" in types and str(value).lower() in ("yes", "no", "on", "off"):
        meant = json.dumps(value.lower() in ("yes", "on"))
        return "write true or false", Fix("rewrite", "", meant)
    return None


def _advise_on_type(value: Any, node: _Node, pointer: KeyPath) -> str:
    types = list_types(node)
    if types == ["array"]:
        return "put it in a list: [...], or one `- item` to a line"
    if types == ["string"] and isinstance(value, dict):
        return "quote text that holds `: ` or starts with {"
    if "eq" in node.get("properties", {}):
        return "to allow several values, write {in: [a, b]}"
    if not pointer:
        return (
            "write `key: value` lines; "
            "if this file is not syncd's, list it under `ignore` in .syncd.yaml"
        )
    return _quote_description(node)


def _describe_bad_value(error: Any, pointer: KeyPath, subject: str) -> Problem:
    rule = error.validator
    node = error.schema
    shown = _show_value(error.instance)
    hint = _quote_description(node)
    if rule == "enum":
        choices = [str(choice) for choice in error.validator_value]
        message = f"{subject} cannot be {shown}"
        problem = Problem(Code.SCHEMA, message, "use one of: " + ", ".join(choices), pointer)
        return problem.suggest(str(error.instance), choices)
    if rule in _BOUND_WORDS:
        message = f"{subject} must be {_BOUND_WORDS[rule]} {error.validator_value}, but is {shown}"
    elif rule in ("minItems", "minLength", "minProperties"):
        message = f"{subject} is empty"
    elif rule == "pattern":
        message = f"{subject} cannot be {shown}"
        hint = node.get("patternErrorMessage", hint)
    elif "errorMessage" in node:
        return _describe_in_schemas_words(node, pointer)
    else:
        message = f"{subject}: {error.message[:200]}"
    return Problem(Code.SCHEMA, message, hint, pointer)


def _describe_in_schemas_words(node: _Node, pointer: KeyPath) -> Problem:
    message, _, hint = node["errorMessage"].partition("; ")
    clashing_keys = node.get("not", {}).get("required")
    if clashing_keys:
        return Problem(Code.SCHEMA, message, hint, (*pointer, clashing_keys[-1]), on_key=True)
    return Problem(Code.SCHEMA, message, hint, pointer)


def _name_subject(pointer: KeyPath, kind: str) -> str:
    """Name the value at a pointer, as the subject of a sentence."""
    if not pointer:
        return "the configuration" if kind == "config" else f"a {kind}"
    last = pointer[-1]
    if isinstance(last, int):
        return f"item {last + 1} of {_name_subject(pointer[:-1], kind)}"
    return f"`{last}`"


def _show_value(value: object) -> str:
    if isinstance(value, dict):
        return "a map"
    if isinstance(value, list):
        return "a list"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else text[:56] + '..."'


def _quote_description(node: _Node) -> str:
    """Return the schema's own description of a value, in the form of a hint."""
    text: str = node.get("description", "See docs/reference/formats.md.")
    return text[0].lower() + text[1:].rstrip(".")
