"""Warns of the placeholders that nothing will fill, which would be taken as they are written."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from syncd.base.codes import Code
from syncd.base.wording import did_you_mean
from syncd.core.definitions.commands.rules import (
    check_open_command,
    is_shell_variable,
    is_state_key,
)
from syncd.core.definitions.documents import Document, select, skip_negations
from syncd.core.definitions.templates import (
    find_foreign_placeholders,
    find_lookalikes,
    find_placeholders,
    list_texts,
)
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import Problem

_QUOTED_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_MOST_WARNINGS = 20  # For one file of cases.


def warn_of_unfilled(placeholder: str, why: str, hint: str, pointer: KeyPath) -> Problem:
    message = f"nothing fills {placeholder}: {why}"
    return Problem(Code.UNFILLED_PLACEHOLDER, message, hint, pointer, severity="warning")


def check_foreign_placeholders(value: Any, pointer: KeyPath) -> Iterator[Problem]:
    """Warn of `{{name}}` in a place where `${name}` would be filled."""
    for inner, text in list_texts(value, pointer):
        for written, name in dict.fromkeys(find_foreign_placeholders(text)):
            why = "that is another tool's spelling"
            yield warn_of_unfilled(written, why, f"write ${{{name}}}", inner)


def check_misspelt_keys(value: Any, pointer: KeyPath, keys: Collection[str]) -> Iterator[Problem]:
    """Warn of one of `keys` in a spelling that is not filled, such as `${ key }` or `${KEY}`.

    With any other name, such text is taken to mean itself, as in a workflow or a script.
    """
    keys_by_folded = {key.casefold(): key for key in keys if isinstance(key, str)}
    for inner, text in list_texts(value, pointer):
        for written, name in dict.fromkeys(find_lookalikes(_QUOTED_CODE.sub("", text))):
            key = name if name in keys else keys_by_folded.get(name.casefold())
            if key is None or key in find_placeholders(written):
                continue
            is_warned_of_as_unknown = any(map(is_state_key, find_placeholders(written)))
            if is_warned_of_as_unknown or _is_left_for_a_shell(name, keys, value):
                continue
            hint = f"write ${{{key}}}; to look for that very text, use `regex` with [$] for the $"
            yield warn_of_unfilled(written, f"the key `{key}` is spelt otherwise", hint, inner)


def _is_left_for_a_shell(name: str, keys: Collection[str], value: Any) -> bool:
    from syncd.core.definitions.commands.programs import SHELL, find_language

    texts = [text for _, text in list_texts(value, ())]
    if not any(find_language(text) is SHELL for text in texts):
        return False
    return name not in keys or is_shell_variable(name, texts)


def check_case_placeholders(cases: Sequence[Any], *, has_walk: bool) -> Iterator[Problem]:
    """Check cases. Each pointer starts with the case's index, and a warning is given once."""
    messages = set()
    for index, case in enumerate(cases):
        if not isinstance(case, dict) or not _has_braces(case):
            continue
        for problem in _check_case(case, index, has_walk=has_walk):
            if problem.message not in messages:
                messages.add(problem.message)
                yield problem
        if len(messages) >= _MOST_WARNINGS:
            return


def check_command_keys(
    command: Any, pointer: KeyPath, keys: Collection[str], why: str
) -> Iterator[Problem]:
    """Warn of each placeholder in a command that is not one of `keys`."""
    for inner, argument in list_texts(command, pointer):
        for name in dict.fromkeys(find_placeholders(argument)):
            if name not in keys and not name.isupper():
                hint = f"to pass it as it stands, write $${{{name}}}"
                yield warn_of_unfilled(f"${{{name}}}", why, hint, inner)


def check_subject_command(suite: Document) -> Iterator[Problem]:
    for pointer, command in select(suite, "subject.command"):
        states = [state for _, state in select(suite, "cases.*.state")]
        keys = {key for state in states if isinstance(state, dict) for key in state}
        yield from check_open_command(command, pointer, keys)
        yield from check_foreign_placeholders(command, pointer)
        yield from check_misspelt_keys(command, pointer, keys)
        if "cases_file" not in suite:
            yield from check_command_keys(command, pointer, keys, "no case has it in its `state`")


def _has_braces(case: Document) -> bool:
    """A quick test that spares most cases of a large file the slow ones."""
    text = repr(case)
    return "{{" in text or "${" in text


def _check_case(case: Document, index: int, *, has_walk: bool) -> Iterator[Problem]:
    for key in ("prompt", "turns", "expected_output"):
        yield from _check_texts(case.get(key), (index, key), case)
    for outer, written in select(case, "assertions.*", (index,)):
        pointer, assertion = skip_negations(written, outer)
        if not isinstance(assertion, dict) or "command" not in assertion:
            yield from _check_texts(assertion, pointer, case)
            continue
        command = assertion["command"]
        pointer = (*pointer, "command")
        keys = _list_keys(case.get("state"))
        yield from check_open_command(command, pointer, keys)
        if "vars" in case:
            yield from _check_variables(command, pointer, case)
        else:
            yield from check_foreign_placeholders(command, pointer)
        yield from check_misspelt_keys(command, pointer, keys)
        if not has_walk:  # A walk adds keys of its own.
            yield from check_command_keys(command, pointer, keys, "the case's `state` lacks it")


def _check_variables(value: Any, pointer: KeyPath, case: Document) -> Iterator[Problem]:
    """Warn of each `{{name}}` that is left in a finished case with `vars`."""
    declared = sorted(_list_keys(case["vars"]))
    for inner, text in list_texts(value, pointer):
        for written, name in dict.fromkeys(find_foreign_placeholders(text)):
            if name in declared:
                why = "a var takes no filter, and is not filled in `inputs` or `state`"
                hint = "write the value itself"
            else:
                why = f"the case has no var `{name}`"
                hint = did_you_mean(name, declared, "add it to `vars`, or as a column")
            yield warn_of_unfilled(written, why, hint, inner)


def _check_texts(value: Any, pointer: KeyPath, case: Document) -> Iterator[Problem]:
    """Check prose. What is quoted as code is taken to be meant, unless the case has its value."""
    variables = _list_variables(case)
    if "vars" in case:
        yield from _check_variables(value, pointer, case)
    for inner, text in list_texts(value, pointer):
        prose = _QUOTED_CODE.sub("", text)
        own = [(f"${{{name}}}", name) for name in find_placeholders(text)]
        meant = [pair for pair in own if is_state_key(pair[1]) or pair[1] in variables]
        meant += [pair for pair in find_lookalikes(text) if pair[1].lower() in variables]
        if "vars" not in case:
            meant += find_foreign_placeholders(text)
        for written, name in dict.fromkeys(meant):
            if name in variables or written in prose:
                why = "in a prompt or an assertion, only a case's `vars` are filled, as {{name}}"
                hint = "give the case that var; if it is meant, put it in backticks or use `regex`"
                yield warn_of_unfilled(written, why, hint, inner)


def _list_variables(case: Document) -> set[str]:
    """List the names that a case has values for. Other tools' variables are kept as metadata."""
    names = {name for key in ("vars", "state", "metadata") for name in _list_keys(case.get(key))}
    for _, variables in select(case, "metadata.vars"):
        names |= _list_keys(variables)
    return names


def _list_keys(value: Any) -> set[str]:
    return set(value) if isinstance(value, dict) else set()
