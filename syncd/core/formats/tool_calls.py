"""What the calls in a trajectory did, whichever client made them and whoever wrote it down."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any, NamedTuple

from syncd.core.formats.atif import Step, ToolCall, ToolKind, Trajectory, to_text

# The clients' own names, in lower case. They serve a trajectory that has no `extra`.
_NATIVE_NAMES = {
    ToolKind.SHELL: """
        bash powershell shell shell_command local_shell exec_command write_stdin run_shell_command
    """,
    ToolKind.READ: "read read_file read_many_files view view_image",
    ToolKind.EDIT: """
        edit multiedit notebookedit write write_file create replace patch apply_patch
        str_replace_editor str_replace_based_edit_tool
    """,
    ToolKind.SEARCH: "glob grep grep_search search_file_content rg list list_directory ls",
    ToolKind.SKILL: "skill activate_skill",
}
# Codex has no tool to read or to search, and the others often use the shell for that too.
_PROGRAMS = {
    ToolKind.READ: "cat head tail nl sed bat less more",
    ToolKind.SEARCH: "rg grep egrep find fd ls tree",
    ToolKind.EDIT: "apply_patch",
}
_KINDS_BY_NAME = {name: kind for kind, names in _NATIVE_NAMES.items() for name in names.split()}
_KINDS_BY_PROGRAM = {name: kind for kind, names in _PROGRAMS.items() for name in names.split()}
_SHELLS = ("sh", "bash", "zsh", "dash")
_OPERATORS = "();|&\n"
_LONGEST_COMMAND = 10_000  # Splitting a command into words is slow.
_WRITES = re.compile(r"1?>|-i|--in-place")
# What may stand before a program's name.
_LEADING_WORD = re.compile(r"if|then|elif|else|do|while|until|time|[{!]|\w+=.*", re.DOTALL)
# Its end word, the rest of its line, and its text. One that is never ended takes all that follows.
_HERE_DOCUMENT = re.compile(
    r"""(?<!<)<<-?[ \t]*['"\\]?(\w+)['"]?([^\n]*)(?:.*?\n\t*\1$|.*)""", re.DOTALL | re.MULTILINE
)
_SKILL_FILE = re.compile(r"\bskills/(?:[\w.-]{1,64}/){0,3}?([\w.-]{1,64})/SKILL\.md\b")
_MCP_PREFIX = "mcp__"


class MadeCall(NamedTuple):
    """A call, with what came of it."""

    call: ToolCall
    result: str
    has_failed: bool  # It was denied, or it ended in an error.


def list_steps(trajectory: Trajectory) -> Iterator[Step]:
    """Yield the steps in order, with a subagent's after the step that began it."""
    waiting = list(trajectory.subagent_trajectories or ())
    for step in trajectory.steps:
        if not step.is_copied_context:
            yield step
        begun = [
            reference.get("trajectory_id")
            for result in step.results
            for reference in result.subagent_trajectory_ref or ()
        ]
        for subagent in waiting:
            if subagent.trajectory_id in begun:
                yield from list_steps(subagent)
        waiting = [subagent for subagent in waiting if subagent.trajectory_id not in begun]
    for subagent in waiting:
        yield from list_steps(subagent)


def list_made_calls(trajectory: Trajectory) -> list[MadeCall]:
    made = []
    for step in list_steps(trajectory):
        results = {result.source_call_id: result for result in step.results}
        for call in step.tool_calls or ():
            result = results.get(call.tool_call_id)
            if result is None:
                made.append(MadeCall(call, "", has_failed=False))
            else:
                has_failed = result.is_error
                made.append(MadeCall(call, to_text(result.content), has_failed))
    return made


def find_kind(call: ToolCall) -> str | None:
    """Return one of `ToolKind`, or None for a tool that is none of those."""
    if call.kind:
        return call.kind
    name = call.function_name.lower()
    if name.startswith("mcp_"):
        return ToolKind.MCP
    if name.startswith("str_replace_") and call.arguments.get("command") == "view":
        return ToolKind.READ
    return _KINDS_BY_NAME.get(name)


def list_kinds(call: ToolCall) -> list[str]:
    """List a call's kind, and for a shell command also what its programs do."""
    kind = find_kind(call)
    if kind is None:
        return []
    kinds = [kind]
    for words in _list_pipeline_starts(find_command(call) or ""):
        done = _classify_program(words)
        if done and done not in kinds:
            kinds.append(done)
    return kinds


def is_call_of(call: ToolCall, name: str) -> bool:
    """Return whether a call is of a kind, of a tool by its own name, or of mcp__SERVER__TOOL."""
    if name in tuple(ToolKind):
        return name == call.function_name or name in list_kinds(call)
    if name.casefold() == call.function_name.casefold():
        return True
    if not name.startswith(_MCP_PREFIX) or find_kind(call) not in (ToolKind.MCP, None):
        return False
    # Clients join the two names with `__`, `_` or `-`, and only some put `mcp` before them.
    wanted = _fold_name(name.removeprefix(_MCP_PREFIX))
    called = _fold_name(call.function_name)
    spellings = (called, called.removeprefix("mcp-"))
    if "__" in name.removeprefix(_MCP_PREFIX):
        return wanted in spellings
    return any(spelling.startswith(f"{wanted}-") for spelling in spellings)


def find_command(call: ToolCall) -> str | None:
    """Return what a call has the shell run, without any `bash -c` around it."""
    if find_kind(call) != ToolKind.SHELL:
        return None
    command = call.arguments.get("command", call.arguments.get("cmd"))
    if isinstance(command, list):
        command = shlex.join(map(str, command))
    if not isinstance(command, str):
        return None
    if posixpath.basename(command.partition(" ")[0]) not in _SHELLS:
        return command
    try:
        words = shlex.split(command)
    except ValueError:
        return command
    is_wrapped = len(words) == 3 and words[1] in ("-c", "-lc")
    return words[2] if is_wrapped else command


def list_argument_texts(call: ToolCall) -> list[str]:
    """List what a pattern may match: a shell's command, or else each text and all as JSON."""
    command = find_command(call)
    if command is not None:
        return [command]
    as_json = json.dumps(call.arguments, ensure_ascii=False)
    return [*_list_texts(call.arguments), *call.files, as_json]


def list_asked_skills(call: ToolCall) -> list[str]:
    """List the skills that a call asks for, by its client's tool or by reading their SKILL.md.

    The names are as `fold_skill_name` gives them.
    """
    names = []
    if find_kind(call) == ToolKind.SKILL:
        given = [call.skill, *(call.arguments.get(key) for key in ("skill", "name", "command"))]
        names = [name for name in given if isinstance(name, str)][:1]
    elif find_kind(call) == ToolKind.SHELL:
        names = _SKILL_FILE.findall(" ".join(_list_read_files(find_command(call) or "")))
    elif find_kind(call) == ToolKind.READ:
        names = _SKILL_FILE.findall(" ".join(_list_texts(call.arguments)))
    elif call.skill:
        names = [call.skill]
    return list(dict.fromkeys(map(fold_skill_name, names)))


def fold_skill_name(name: str) -> str:
    """Spell a skill's name, or its directive's, so that the two are equal."""
    return _fold_name(name.rpartition(":")[2])  # A plugin's skill is PLUGIN:NAME.


def _fold_name(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.casefold()).strip("-")


def _classify_program(words: list[str]) -> ToolKind | None:
    kind = _KINDS_BY_PROGRAM.get(posixpath.basename(words[0]))
    if kind == ToolKind.READ and any(_WRITES.match(word) for word in words):
        return None
    return kind


def _list_read_files(command: str) -> Iterator[str]:
    """Yield each argument of a program that reads, as a path from where the command began."""
    folder = ""
    for words in _list_pipeline_starts(command):
        if words[0] == "cd":
            folder = posixpath.join(folder, words[-1])
        elif _classify_program(words) == ToolKind.READ:
            yield from (posixpath.normpath(posixpath.join(folder, word)) for word in words[1:])


def _list_pipeline_starts(command: str) -> list[list[str]]:
    """List the words of the first program in each pipeline. The later ones only filter."""
    command = _HERE_DOCUMENT.sub(r" > \2", command[:_LONGEST_COMMAND])
    before, here_document, _ = command.partition("<<")
    if here_document:
        before += " >"  # What follows is text, and no file is read for it.
    lexer = shlex.shlex(before, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    lexer.commenters = ""
    starts: list[list[str]] = [[]]
    is_filter = False
    try:
        for word in lexer:
            if word and not word.strip(_OPERATORS):
                is_filter = word.strip() == "|"
                starts.append([])
            elif not is_filter:
                starts[-1].append(word)
    except ValueError:
        pass  # A quote is not closed. The words before it still count.
    programs = [list(dropwhile(_LEADING_WORD.fullmatch, words)) for words in starts]
    return [words for words in programs if words]


def _list_texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _list_texts(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _list_texts(item)
