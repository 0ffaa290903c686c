"""Works out what a command makes of a value in one of its arguments.

It follows the value from the outermost program inward: through wrappers, into an interpreter's
code, and through a shell's `$1`. Each reader gets the words after its program, one of which holds
`MARK`. What a reader cannot show to be data is code.
"""

import re
from collections.abc import Container
from itertools import pairwise

from syncd.core.definitions.commands import programs
from syncd.core.definitions.commands.detours import follow_detours, starts_make
from syncd.core.definitions.commands.programs import Language, Wrapper, is_program
from syncd.core.definitions.commands.roles import Role
from syncd.core.definitions.commands.shell_code import (
    is_mark_quoted,
    mark_parameters,
    split_commands,
)
from syncd.core.definitions.commands.tools import read_data, read_filter, read_make
from syncd.core.definitions.commands.words import (
    ASSIGNMENT,
    MARK,
    Words,
    is_in_phrase,
    is_option,
    split_at_mark,
)
from syncd.core.definitions.templates import fill_text

# Reading more than this could take too long.
_LONGEST_COMMAND = 20_000
_MOST_USES_IN_SHELL_CODE = 50

_AMOUNT = re.compile(r"[0-9.]+[smhd]?|0x\w+")
_OPTION_WITHOUT_VALUE = re.compile(r"--|--rm|-it|-y|--(yes|frozen|locked|quiet|no-.*|.*=.*)")
_OPTIONS_THAT_NAME_A_USER = ("-u", "--user", "-g", "--group")


def find_role(arguments: Words, position: int, keys: Container[str]) -> Role:
    """Return the role of the values in one argument. `keys` are the names that stand for values."""
    if sum(map(len, arguments)) + len(arguments) > _LONGEST_COMMAND:
        return Role.CODE

    def spell(argument: str, value: str) -> str:
        text = argument.replace(MARK, "")
        return fill_text(text, lambda name: value if name in keys else f"${{{name}}}")

    # Any other value is held to its own role, so it is as harmless here as a number.
    words = [spell(argument, "0") for argument in arguments]
    words[position] = spell(arguments[position], MARK)
    try:
        return _read_command(words)
    except (ValueError, RecursionError):  # Quotes that do not close, or endless wrappers.
        return Role.CODE


def _read_command(words: Words) -> Role:
    program, *rest = words
    if MARK in program or is_program(programs.RUNS_ARGUMENTS, program):
        return Role.CODE
    role = _read_arguments(program, rest)
    if is_program(programs.FORWARDS_OPTIONS, program):
        return max(role, Role.OPERAND)
    return role


def _read_arguments(program: str, words: Words) -> Role:
    language = programs.find_language(program)
    if language:
        return _read_interpreter(language, words)
    wrapper = programs.find_wrapper(program)
    if wrapper:
        return _read_wrapper(wrapper, words)
    if is_program(programs.READS_DATA, program):
        return read_data(words, is_grep=is_program(r"[ef]?grep|rg", program))
    if is_program(programs.FILTERS, program):
        return read_filter(words)
    if is_program(programs.EXPANDS_ARGUMENTS, program):
        return read_make(words)
    if is_program("git", program):
        return _read_git(words)
    if program.endswith(programs.SCRIPT_ENDINGS):
        return _read_script_arguments(words)
    return _read_unknown(words)


# Scripts, and programs of which nothing is known.


def _read_script_arguments(words: Words) -> Role:
    """A script is the author's own, so only a command line that is passed through it counts."""
    role = max(read_data(words), _read_inner_command(words))
    if _may_be_variable_for_make(words) or (_follows_code_option(words) and is_in_phrase(words)):
        return max(role, Role.WORD)
    return role


def _read_unknown(words: Words) -> Role:
    role = max(read_data(words), _read_inner_command(words), _read_named_code_option(words))
    if _may_be_variable_for_make(words) or _follows_code_option(words):
        return max(role, Role.WORD)
    if is_in_phrase(words):
        return max(role, Role.PHRASE)
    return role


def _may_be_variable_for_make(words: Words) -> bool:
    """Any program may be like `env`, and set a variable for the command after it."""
    _, marked, after = split_at_mark(words)
    return "=" in marked and starts_make(after)


def _read_inner_command(words: Words) -> Role:
    """Any program may be a wrapper, so look for a command among its arguments."""
    before, _, _ = split_at_mark(words)
    for index in reversed(range(len(before))):
        if before[index] in ("-exec", "-execdir", "-ok", "-okdir"):
            return _read_command(words[index + 1 :])
    for index, word in enumerate(before):
        if programs.runs_code(word):
            return _read_command(words[index:])
    return Role.TEXT


def _read_named_code_option(words: Words) -> Role:
    before, marked, _ = split_at_mark(words)
    joined = re.match(f"{programs.NAMED_CODE_OPTION}=", marked)
    if joined:
        return _read_shell_code(marked[joined.end() :])
    if before and re.fullmatch(programs.NAMED_CODE_OPTION, before[-1]):
        return _read_shell_code(marked)
    return Role.TEXT


# Programs that run another.


def _read_wrapper(wrapper: Wrapper, words: Words) -> Role:
    before, _, _ = split_at_mark(words)
    if not wrapper.subcommands:
        if [word.lower() for word in before[-2:-1]] == ["-file"]:  # PowerShell runs a script.
            return _read_script_arguments(words[len(before) :])
        return _read_wrapped(words, wrapper.operands, joins_words=wrapper.joins_words)
    for index, word in enumerate(before):
        if re.fullmatch(wrapper.subcommands, word):
            return _read_wrapped(words[index + 1 :], wrapper.operands)
    return _read_unknown(words)


def _read_wrapped(words: Words, operands: int = 0, *, joins_words: bool = False) -> Role:
    """Find the command after a wrapper's own arguments. Until it is found, a value may be it."""
    before, _, _ = split_at_mark(words)
    for index, (previous, word) in enumerate(pairwise(["", *before])):
        if re.fullmatch(programs.WRAPPER_OPAQUE_OPTION, word):
            return Role.CODE
        if re.fullmatch(programs.WRAPPER_CODE_OPTION, word):
            return _read_shell_code(" ".join(words[index + 1 :]))
        if _belongs_to_wrapper(previous, word):
            continue
        is_in_doubt = operands or _may_take_a_value(previous)
        if operands and (joins_words or not _is_surely_a_program(word)):
            operands -= 1
        elif joins_words:
            return _read_shell_code(" ".join(words[index:]))
        elif is_in_doubt and _is_only_a_name(word, words[index + 1]):
            operands = 0
        else:
            return _read_command(words[index:])
    return _read_before_command(words, operands, joins_words=joins_words)


def _read_before_command(words: Words, operands: int, *, joins_words: bool) -> Role:
    """Read a value that no command comes before. The wrapper still lacks `operands`."""
    before, marked, after = split_at_mark(words)
    assignment = ASSIGNMENT.match(marked)
    if assignment and not joins_words:
        return _read_assignment(assignment[1], after)
    if joins_words and not operands and not any(map(is_option, before[-1:])):
        return _read_shell_code(" ".join([marked, *after]))
    return Role.WORD if operands and not before else Role.CODE


def _belongs_to_wrapper(previous: str, word: str) -> bool:
    if word.startswith("-") or ASSIGNMENT.match(word) or _AMOUNT.fullmatch(word):
        return True
    if previous in _OPTIONS_THAT_NAME_A_USER:
        return True
    return _may_take_a_value(previous) and not _is_surely_a_program(word)


def _may_take_a_value(word: str) -> bool:
    return is_option(word) and not _OPTION_WITHOUT_VALUE.fullmatch(word)


def _is_surely_a_program(word: str) -> bool:
    return programs.is_known(word) or word.endswith(programs.SCRIPT_ENDINGS)


def _is_only_a_name(word: str, following: str) -> bool:
    """Return whether a known program's name is something else here, as in `run python sh -c`."""
    return not programs.find_wrapper(word) and programs.is_known(following)


def _read_assignment(variable: str, command: Words) -> Role:
    """Read `VARIABLE=value`, which the command after it gets in its environment."""
    if re.fullmatch(programs.CODE_VARIABLE, variable):
        return Role.CODE
    role = Role.WORD if starts_make(command) else Role.TEXT
    name = re.escape(variable)
    if not any(re.search(rf"\b{name}\b", word) for word in command):
        return role
    # To the command's code, the variable is as good as one more argument.
    as_argument = [re.sub(rf"\${name}\b|\$\{{{name}\}}", "$1", word) for word in command]
    return max(role, _read_wrapped([*as_argument, "--", MARK]))


def _read_git(words: Words) -> Role:
    before, marked, _ = split_at_mark(words)
    subcommands = [
        word
        for previous, word in pairwise(["", *before])
        if not is_option(word) and previous not in ("-c", "-C", "--git-dir", "--work-tree")
    ]
    if not subcommands:
        return Role.OPERAND if before[-1:] == ["-C"] else Role.CODE
    runs_commands = {"run", "foreach", "-x", "filter-branch"}.intersection(before)
    if subcommands[0] == "config" or any(word.startswith("alias.") for word in before):
        return Role.CODE
    if runs_commands:
        start = max(map(before.index, runs_commands)) + 1
        return _read_wrapped(words[start:], joins_words=True)
    if subcommands[0] == "clone" and (before[-1] in ("-c", "-u") or "=" in marked):
        return Role.CODE
    return max(read_data(words), _read_named_code_option(words))


# Programs that run code.


def _read_interpreter(language: Language, words: Words) -> Role:
    """Find what an interpreter runs: inline code, a module or a script."""
    before, marked, _ = split_at_mark(words)
    for index, (previous, word) in enumerate(pairwise(["", *before])):
        if re.fullmatch(language.code_option, word):
            return _read_inline_code(language, words, index + 1)
        if _is_module_option(language, word):
            return _read_module(words[index + 1 :])
        if word == "<<<":
            return Role.CODE
        if is_option(word) or word in ("run", "x"):
            continue
        if index == 0 or (_looks_like_a_file(word) and not is_option(previous)):
            return _read_script_arguments(words[index + 1 :])
    # A file after an option could have been its value. As no code followed, it is the script.
    for index, word in enumerate(before):
        if _looks_like_a_file(word):
            return _read_script_arguments(words[index + 1 :])
    return Role.CODE if is_option(marked) else Role.SCRIPT


def _is_module_option(language: Language, word: str) -> bool:
    return language is programs.PYTHON and bool(re.fullmatch(r"-[a-zA-Z]*m", word))


def _looks_like_a_file(word: str) -> bool:
    return not is_option(word) and ("." in word or "/" in word)


def _read_module(words: Words) -> Role:
    module, *rest = words
    if MARK in module or programs.is_known(module) or is_program(programs.RUNS_ARGUMENTS, module):
        return _read_command(words)
    return _read_script_arguments(rest)


def _read_inline_code(language: Language, words: Words, start: int) -> Role:
    """Read an interpreter's words, of which those from `start` on follow its option for code."""
    while MARK not in words[start] and _is_option_or_its_value(words[start - 1], words[start]):
        start += 1
    code, *arguments = words[start:]
    if language is programs.SHELL:
        if MARK in code:
            return _read_shell_code(code)
        return max(read_data(arguments), _read_shell_parameters(code))

    if programs.EVALUATES.search(code):
        return Role.CODE
    if MARK in code:
        return Role.WORD if is_mark_quoted(code) and "`" not in code else Role.CODE
    if _may_be_interpreter_option(language, arguments):
        return Role.CODE
    if "`" in code or _opens_its_arguments(language, words[:start]):
        return Role.WORD
    return read_data(arguments)


def _may_be_interpreter_option(language: Language, arguments: Words) -> bool:
    """Return whether a value after the code could still be an option, or belong to one."""
    before, marked, _ = split_at_mark(arguments)
    reads_options = language.has_options_after_code and "--" not in before
    return reads_options and any(map(is_option, [*before, marked]))


def _opens_its_arguments(language: Language, options: Words) -> bool:
    """With -n or -p, perl opens each argument, and one that ends in | is run."""
    has_loop = any(re.fullmatch(r"-[a-z]*[np][a-z]*[eE]?", option) for option in options)
    return has_loop and is_program(language.names, "perl")


def _read_shell_code(code: str) -> Role:
    """Read code that has the value in its very text."""
    return max(Role.WORD, _follow_through_shell(code))


def _read_shell_parameters(code: str) -> Role:
    """Read code that gets the value as `$1`."""
    marked = mark_parameters(code)
    if MARK not in marked:
        return Role.TEXT
    role = _follow_through_shell(marked)
    if role >= Role.WORD:
        return role
    # Without quotes the shell splits it, and any of its words could be an option.
    unassigned = re.sub(r"\b\w+=\0", "", marked)
    return Role.TEXT if is_mark_quoted(unassigned) else Role.PHRASE


def _follow_through_shell(code: str) -> Role:
    if code.count(MARK) > _MOST_USES_IN_SHELL_CODE or programs.SHELL_EVALUATES.search(code):
        return Role.CODE
    has_redirection = "|" in code or "<" in code
    commands = split_commands(code)
    roles = [follow_detours(code, commands)]
    for command in commands:
        if has_redirection and _runs_its_input(command):
            return Role.CODE
        for index, word in enumerate(command):
            if MARK in word:
                words = [other.replace(MARK, "0") for other in command]
                words[index] = word
                roles.append(_read_wrapped(words))
    return max(roles)


def _runs_its_input(command: Words) -> bool:
    """Return whether a command still lacks its code, and so would take that from a pipe."""
    if any(MARK in word for word in command) or not any(map(programs.runs_code, command)):
        return False
    if any(is_program("xargs|parallel", word) for word in command):
        return True
    if {("-f", "-"), ("-f", "/dev/stdin")}.intersection(pairwise(command)):
        return True
    return _read_wrapped([*command, MARK]) in (Role.SCRIPT, Role.CODE)


def _is_option_or_its_value(previous: str, word: str) -> bool:
    return is_option(word) or bool(re.fullmatch(r"[-+][a-zA-Z]*[oO][a-zA-Z]*", previous))


def _follows_code_option(words: Words) -> bool:
    before, _, _ = split_at_mark(words)
    return bool(before and re.fullmatch(programs.LIKELY_CODE_OPTION, before[-1]))
