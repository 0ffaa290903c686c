"""Warns of a command that would refuse values, since they could be read as code."""

import re
from collections.abc import Callable, Container, Iterator
from itertools import islice
from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.commands.roles import Role
from syncd.core.definitions.templates import find_placeholders
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem

_MOST_ARGUMENTS_CHECKED = 20  # Each takes a pass over the whole command.


def is_state_key(name: str) -> bool:
    """Return whether a placeholder is meant for syncd. `${HOME}` and `${1}` are a shell's."""
    return not name.isupper() and not name[0].isdigit()


def is_shell_variable(name: str, code: Any) -> bool:
    """Return whether a command or its code sets a variable of this name, as `for f in` does."""
    text = "\n".join(map(str, code)) if isinstance(code, list) else str(code)
    variable = re.escape(name)
    assigned = rf"(?<![\w-]){variable}=(?![\"']?\$\{{{variable}\}})"
    looped_or_read = rf"\b(for|select|read(?: +[\w-]+)*) +{variable}\b"
    return re.search(f"{assigned}|{looped_or_read}", text) is not None


def is_likely_key(name: str, command: Any) -> bool:
    """Return whether to take a placeholder for a key, where the keys are not known."""
    return is_state_key(name) and not is_shell_variable(name, command)


def check_open_command(
    command: Any, pointer: Pointer, known: Container[str] = ()
) -> Iterator[Problem]:
    """Check a command that may get other keys besides the `known` ones."""
    return check_command(command, pointer, lambda key: key in known or is_likely_key(key, command))


def check_command(
    command: Any, pointer: Pointer, is_key: Callable[[str], bool]
) -> Iterator[Problem]:
    """Check a command, unless it has the wrong shape, which the schema reports."""
    if not isinstance(command, list) or not all(isinstance(word, str) for word in command):
        return
    keys = set(filter(is_key, set(find_placeholders(command))))
    if not keys:
        return
    from syncd.core.definitions.commands.advice import advise_on_value
    from syncd.core.definitions.commands.find_role import find_role

    for position, key in islice(_list_filled_arguments(command, keys), _MOST_ARGUMENTS_CHECKED):
        role = find_role(command, position, keys)
        if role <= Role.OPERAND:
            continue
        placeholder = f"${{{key}}}"
        message = f"the value of {placeholder} could be read as {role.danger}"
        if position > 0:
            message += f", so it will be refused unless it is {role.wanted}"
        hint = advise_on_value(role, command, position, key)
        yield Problem(Code.VALUE_AS_CODE, message, hint, (*pointer, position), severity="warning")


def _list_filled_arguments(command: list[str], keys: set[str]) -> Iterator[tuple[int, str]]:
    """Yield the position of each argument that takes a value, with its first key."""
    for position, argument in enumerate(command):
        names = [name for name in find_placeholders(argument) if name in keys]
        if names:
            yield position, names[0]
