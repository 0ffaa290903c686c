"""Puts jsonschema's errors in the words of someone who is editing YAML.

A schema may word its own rule with `errorMessage`, which the YAML language server shows too.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from syncd.base.codes import Code
from syncd.base.wording import did_you_mean, nearest
from syncd.core.formats.problems import MOST_PROBLEMS, Pointer, Problem
from syncd.core.formats.scalars import read_plain

_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a map",
    "null": "empty",
}
_OTHER_WORDS = {
    "if": "when",
    "condition": "when",
    "then": "next",
    "goto": "next",
    "to": "next",
    "tags": "keywords",
}
_BOUNDS = {
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMinimum": "above",
    "exclusiveMaximum": "below",
}


def problems_from(errors: Iterable[Any], kind: str) -> list[Problem]:
    found = list(islice(errors, MOST_PROBLEMS))
    # A value of the wrong type breaks its other rules too, and those add nothing.
    mistyped = {tuple(error.absolute_path) for error in found if error.validator == "type"}
    problems = (
        problem
        for error in found
        if error.validator == "type" or tuple(error.absolute_path) not in mistyped
        for problem in _problems(error, tuple(error.absolute_path), kind)
    )
    return list(dict.fromkeys(islice(problems, MOST_PROBLEMS)))


def _problems(error: Any, pointer: tuple[str | int, ...], kind: str) -> Iterator[Problem]:
    rule, value, node = error.validator, error.instance, error.schema
    subject = _subject(pointer, kind)
    if "propertyNames" in error.absolute_schema_path:
        hint = node.get("patternErrorMessage") or node.get("errorMessage", "rename it")
        hint = "put a space after the colon" if ":" in value else hint
        yield Problem(
            Code.SCHEMA, f"`{value}` cannot be a key here", hint, (*pointer, value), on_key=True
        )
    elif rule == "additionalProperties":
        for key in _unknown_keys(value, node):
            yield Problem(
                Code.SCHEMA,
                f"unknown key `{key}`",
                _key_hint(key, node, pointer),
                (*pointer, key),
                on_key=True,
            )
    elif rule == "required":
        yield from _missing(error, pointer, subject)
    elif rule == "type":
        yield _mistyped(error, pointer, subject)
    elif rule == "enum":
        choices = [str(choice) for choice in error.validator_value]
        hint = did_you_mean(str(value), choices, "use one of: " + ", ".join(choices))
        yield Problem(Code.SCHEMA, f"{subject} cannot be {_shown(value)}", hint, pointer)
    elif rule in _BOUNDS:
        message = (
            f"{subject} must be {_BOUNDS[rule]} {error.validator_value}, but is {_shown(value)}"
        )
        yield Problem(Code.SCHEMA, message, _meaning(node), pointer)
    elif rule in ("minItems", "minLength", "minProperties"):
        yield Problem(Code.SCHEMA, f"{subject} is empty", _meaning(node), pointer)
    elif rule == "pattern":
        hint = node.get("patternErrorMessage", _meaning(node))
        yield Problem(Code.SCHEMA, f"{subject} cannot be {_shown(value)}", hint, pointer)
    elif "errorMessage" in node:
        message, _, hint = node["errorMessage"].partition("; ")
        clashing = node.get("not", {}).get("required", [])[-1:]
        yield Problem(Code.SCHEMA, message, hint, (*pointer, *clashing), on_key=bool(clashing))
    else:
        yield Problem(Code.SCHEMA, f"{subject}: {error.message[:200]}", _meaning(node), pointer)


def _subject(pointer: Pointer, kind: str) -> str:
    if not pointer:
        return "the configuration" if kind == "config" else f"a {kind}"
    last = pointer[-1]
    return (
        f"item {last + 1} of {_subject(pointer[:-1], kind)}"
        if isinstance(last, int)
        else f"`{last}`"
    )


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "a map" if isinstance(value, dict) else "a list"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else text[:56] + '..."'


def _meaning(node: dict[str, Any]) -> str:
    text: str = node.get("description", "See docs/formats.md.")
    return text[0].lower() + text[1:].rstrip(".")


def _unknown_keys(value: dict[str, Any], node: dict[str, Any]) -> list[str]:
    return [key for key in value if key not in node.get("properties", {})]


def _key_hint(key: str, node: dict[str, Any], pointer: Pointer) -> str:
    known = list(node.get("properties", {}))
    if _OTHER_WORDS.get(key) in known:
        return f"did you mean `{_OTHER_WORDS[key]}`?"
    if key in ("name", "id") and not pointer:
        return "a definition is named by its file; remove this"
    if "icontains" in known and " " in key:
        return "quote a sentence that holds `: `"
    if "eq" in known:
        return f"state is flat: write `{pointer[-1]}.{key}` as one key, or compare with one of: {', '.join(known)}"
    if " " in key and not nearest(key, known):
        return "inside { }, quote a value that holds a comma, and put a space after each colon"
    elsewhere = "; anything else goes under `metadata`" if "metadata" in known else ""
    return did_you_mean(key, known, f"the keys here are {', '.join(known)}{elsewhere}")


def _missing(error: Any, pointer: Pointer, subject: str) -> Iterator[Problem]:
    value, node = error.instance, error.schema
    for key in error.validator_value:
        # A misspelt key is reported as that, and not again as the absence of the right one.
        unknown = _unknown_keys(value, node)[:MOST_PROBLEMS]
        if (
            key not in value
            and not nearest(key, unknown)
            and key not in map(_OTHER_WORDS.get, unknown)
        ):
            meaning = node.get("properties", {}).get(key)
            hint = f"add `{key}`" + (f": {_meaning(meaning)}" if meaning else "")
            yield Problem(
                Code.SCHEMA, f"{subject} needs `{key}`", node.get("errorMessage", hint), pointer
            )


def _mistyped(error: Any, pointer: Pointer, subject: str) -> Problem:
    value, node = error.instance, error.schema
    types = (
        [error.validator_value] if isinstance(error.validator_value, str) else error.validator_value
    )
    wanted = " or ".join(_TYPES[name] for name in types)
    if value is None:
        hint = (
            f"give it {wanted}, or remove it"
            if pointer
            else "write the definition, or delete the file"
        )
        if pointer and ":" in str(pointer[-1]):
            hint = "put a space after the colon"
        return Problem(
            Code.SCHEMA,
            f"{subject} has no value" if pointer else "the file is empty",
            hint,
            pointer,
        )
    hint = _meaning(node)
    if (
        isinstance(value, str)
        and value.strip()
        and isinstance(read_plain(value), int | float)
        and "array" not in types
    ):
        hint = "remove the quotes"
    elif "boolean" in types and str(value).lower() in ("yes", "no", "on", "off"):
        hint = "write true or false"
    elif types == ["array"]:
        hint = "put it in a list: [...], or one `- item` to a line"
    elif types == ["string"] and isinstance(value, dict):
        hint = "quote text that holds `: ` or starts with {"
    elif "eq" in node.get("properties", {}):
        hint = "to allow several values, write {in: [a, b]}"
    elif not pointer:
        hint = "write `key: value` lines; if this file is not syncd's, list it under `ignore` in .syncd.yaml"
    return Problem(
        Code.SCHEMA, f"{subject} must be {wanted}, but is {_shown(value)}", hint, pointer
    )
