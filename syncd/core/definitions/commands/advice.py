"""Says how to pass a value so that any text is accepted."""

from syncd.core.definitions.commands import programs
from syncd.core.definitions.commands.detours import starts_make
from syncd.core.definitions.commands.find_role import find_role
from syncd.core.definitions.commands.roles import Role
from syncd.core.definitions.commands.words import Words


def advise_on_value(role: Role, arguments: Words, position: int, key: str) -> str:
    placeholder = f"${{{key}}}"
    if role == Role.OPERAND:
        return f"put `--` before it, or join it to its option: --name={placeholder}"

    direct = f"[PROGRAM, '{placeholder}']"
    if _is_safe_as_parameter(arguments, position, key):
        example = f"""[sh, -c, 'PROGRAM "$1"', sh, '{placeholder}']"""
        advice = f"pass it to the shell as an argument of its own: {example}"
    elif starts_make(arguments):
        advice = (
            f"run the recipe's program itself, as in {direct}, "
            "since make and its kind expand a value as code however it is passed"
        )
    else:
        advice = f"give it straight to a program or a script that takes it as data: {direct}"
    if position == 0:
        return advice
    return f"as it stands it takes {role.wanted}; for other text, {advice}"


def _is_safe_as_parameter(arguments: Words, position: int, key: str) -> bool:
    """Return whether the value is in a shell's code, which would be safe with `"$1"` there."""
    if not any(programs.find_language(word) is programs.SHELL for word in arguments[:position]):
        return False
    placeholder = f"${{{key}}}"
    code = arguments[position]
    for spelling in (f'"{placeholder}"', f"'{placeholder}'", placeholder):
        code = code.replace(spelling, '"$1"')
    respelt = [*arguments[:position], code, "sh", placeholder]
    # Inside a longer quotation the new quotes undo the old, which the user would not copy.
    return find_role(respelt, position + 2, {key}) <= Role.PHRASE
