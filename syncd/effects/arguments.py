"""Fills a command's arguments. A value never becomes another argument, an option or code."""

import os
import re

from syncd.core.definitions.commands.scripts import may_name_a_file
from syncd.core.definitions.source import join_path
from syncd.core.definitions.state import format_literal
from syncd.core.definitions.templates import PLACEHOLDER
from syncd.effects.place import Place
from syncd.effects.runtime import EffectError
from syncd.effects.trust import Command


def fill_arguments(command: Command, place: Place) -> list[str]:
    """Return the program and its arguments, with files located and placeholders filled."""
    return [
        _locate_file(command, position, place) or _fill_placeholders(command, position, place)
        for position in range(len(command.arguments))
    ]


def _locate_file(command: Command, position: int, place: Place) -> str | None:
    """Return the full path of an argument that names an input, or a program in the repository."""
    argument = command.arguments[position]
    if "$" in argument or not may_name_a_file(argument, position):
        return None
    if place.is_scratch and os.path.lexists(os.path.join(place.folder, argument)):
        return None
    name = join_path(argument)
    if any(f"{file}/".startswith(f"{name}/") for file in command.inputs):
        return os.path.join(place.root, name)
    if position == 0:
        return os.path.join(place.root if place.is_scratch else place.folder, name)
    return None


def _fill_placeholders(command: Command, position: int, place: Place) -> str:
    return PLACEHOLDER.sub(
        lambda placeholder: _find_value(placeholder, command, position, place),
        command.arguments[position],
    )


def _find_value(placeholder: re.Match[str], command: Command, position: int, place: Place) -> str:
    written, escape, key = placeholder.group(0, 1, 2)
    if escape:
        return written[1:]
    if key in place.all_variables:
        return place.all_variables[key]
    if key not in place.values and key.isupper():
        return written  # It is meant for a shell that the command starts.

    how_to_escape = f"to pass it as it stands, write $${{{key}}}"
    if position == 0:
        raise EffectError(f"{written} cannot name the program", how_to_escape)
    if key not in place.values:
        raise EffectError(f"{written} is not in the state", how_to_escape)

    value = place.values[key]
    if not isinstance(value, str):
        return format_literal(value)
    from syncd.core.definitions.commands.advice import advise_on_value
    from syncd.core.definitions.commands.find_role import find_role

    role = find_role(command.arguments, position, place.values.keys() - place.all_variables.keys())
    if not role.accepts(value):
        message = f"the value of {written} could be read as {role.danger}"
        hint = advise_on_value(role, command.arguments, position, key)
        raise EffectError(f"{message}, and must be {role.wanted}", hint)
    return value
