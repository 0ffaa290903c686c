"""Fills a command's arguments. A value never becomes another argument, an option or code."""

import os
import re
from collections.abc import Sequence

from syncd.core.definitions.source import join_path
from syncd.core.definitions.state import format_literal
from syncd.core.definitions.templates import PLACEHOLDER
from syncd.effects.place import Place
from syncd.effects.runtime import EffectError
from syncd.effects.trust import Command

_INTERPRETER = re.compile(r"((ba|da|z|k|fi|c)?sh|python[\d.]*|node|perl|ruby|pwsh)(\.exe)?")
_OPTION_THAT_TAKES_CODE = re.compile(r"-[a-z]*[ce]")
_OPTION = re.compile(r"-\D")
_HARMLESS = re.compile(r"[\w@%+=:,./-]*")


def fill_arguments(command: Command, place: Place) -> list[str]:
    """Return the program and its arguments, with files located and placeholders filled."""
    return [
        _locate_file(command, position, place) or _fill_placeholders(command, position, place)
        for position in range(len(command.arguments))
    ]


def may_name_a_file(argument: str, position: int) -> bool:
    """Return whether this could be a file. A program with no slash is looked up on PATH."""
    if position == 0:
        return "/" in argument
    return argument != ""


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
    before = command.arguments[:position]
    return PLACEHOLDER.sub(
        lambda placeholder: _find_value(placeholder, before, place), command.arguments[position]
    )


def _find_value(placeholder: re.Match[str], before: Sequence[str], place: Place) -> str:
    written, escape, key = placeholder.group(0, 1, 2)
    if escape:
        return written[1:]
    if key in place.all_variables:
        return place.all_variables[key]
    if key not in place.values and key.isupper():
        return written  # It is meant for a shell that the command starts.

    how_to_escape = f"to pass it as it stands, write $${{{key}}}"
    if not before:
        raise EffectError(f"${{{key}}} cannot name the program", how_to_escape)
    if key not in place.values:
        raise EffectError(f"${{{key}}} is not in the state", how_to_escape)

    value = place.values[key]
    if not isinstance(value, str):
        return format_literal(value)
    if _expects_code(before) and not _HARMLESS.fullmatch(value):
        hint = 'pass it as a later argument, such as "$1"'
        raise EffectError(f"the value of ${{{key}}} would be read as code", hint)
    if placeholder.start() == 0 and _OPTION.match(value) and _accepts_an_option(before):
        hint = "put `--` before it"
        raise EffectError(f"the value of ${{{key}}} would be read as an option", hint)
    return value


def _expects_code(before: Sequence[str]) -> bool:
    """Return whether the arguments end as `sh -c` does, with up to two others in between."""
    if not _OPTION_THAT_TAKES_CODE.fullmatch(before[-1]):
        return False
    return any(_INTERPRETER.fullmatch(os.path.basename(word)) for word in before[-4:-1])


def _accepts_an_option(before: Sequence[str]) -> bool:
    return not before[-1].startswith("-") and "--" not in before
