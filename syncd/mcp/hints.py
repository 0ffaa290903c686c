"""Words hints for an agent, which calls tools where a person would run commands."""

import json

from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError
from syncd.base.hints import Call, Hint, Option, OptionValue, Part, Run
from syncd.mcp.tools import TOOLS

# For these, the command line's remedy is not open to an agent.
_HINTS_BY_CODE: dict[str, str] = {
    Code.WALK_WAITING: (
        "a person must act: tell the user what the walk waits for, and call `next` once they have"
    ),
    Code.WALK_BLOCKED: (
        "call `next` for the ways out; "
        "if what is needed is already true, record it with `set_state`"
    ),
    Code.WALK_ESCALATED: "call `next` for the ways out, or ask the user",
    Code.MISSING_SNAPSHOT: "call `start` with `refresh` to pin the walk anew",
    Code.STEP_GONE: (
        "call `next` and finish the walk as it is, or call `start` with a `reason` to begin again"
    ),
    Code.BROKEN_DEFINITION: (
        "tell the user, who can run `syncd check` to see what to mend; call `find` for another"
    ),
    Code.BAD_VALUE: (
        "a value is true, false, a number or text; to remove a key, call `set_state` with `unset`"
    ),
    Code.INVALID_PROPOSAL: (
        "mend what `diagnostics` lists, and call `propose` again with all the files, new ones too"
    ),
    Code.NOTHING_TO_PROPOSE: (
        "call `show` to read the definition as it is, and `propose` with text that differs"
    ),
    Code.STALE_FILE: (
        "tell the user, who can bring the newer version in with git; "
        "then call `propose` with that edited"
    ),
    Code.UNPUBLISHED_BASE: "tell the user, who can push that with git; then call `propose` again",
    Code.BEHIND: (
        "tell the user, who can bring the newer version in with git; "
        "`next` goes on with the chain as it is"
    ),
    Code.READ_ONLY: "call `sql` with a SELECT; to change the state, call `set_state`",
}

# Commands whose job a tool of another name does, with other parameters.
_STAND_INS = {"state set": "set_state", "state unset": "set_state", "list": "find"}
_PARAMETERS = {name for tool in TOOLS.values() for name in tool.offers}


def word_remedy(error: SyncdError, tool: str) -> str:
    """Word the hint of an error that `tool` raised. It always names a tool to call."""
    hint = _HINTS_BY_CODE.get(error.code) or word_for_agent(error.remedy)
    again = f"call `{tool}` again"
    if any(f"`{name}`" in hint for name in TOOLS):
        return hint
    if isinstance(error, Fault):
        return f"tell the user: {hint or error.message}. Once it is mended, {again}"
    if not hint:
        return again
    if hint.endswith("?"):
        return f"{hint} then {again}"
    return f"{hint}; then {again}"


def word_for_agent(part: Part) -> str:
    match part:
        case Hint() if part.for_agent is not None:
            return word_for_agent(part.for_agent)
        case Hint():
            return "".join(map(word_for_agent, part.parts))
        case Run():
            tool_call = _word_tool_call(part.call)
            return f"call {tool_call}" if tool_call else f"ask the user to {part}"
        case Call():
            return _word_tool_call(part) or str(part)
        case Option() if part.name in _PARAMETERS:
            return _word_argument(part.name, part.value)
    return str(part)


def _word_tool_call(call: Call) -> str | None:
    """Word a command as a call of a tool. Return None if no tool can do the same."""
    if call.command in _STAND_INS:
        return f"`{_STAND_INS[call.command]}`"
    tool = TOOLS.get(call.command)
    if tool is None or not call.options.keys() <= tool.offers.keys():
        return None
    # A tool's first parameters are its command's operands.
    arguments = [*zip(tool.offers, call.operands, strict=False), *call.options.items()]
    if not arguments:
        return f"`{tool.name}`"
    words = [_word_argument(name, value) for name, value in arguments]
    return f"`{tool.name}` with {' and '.join(words)}"


def _word_argument(name: str, value: OptionValue) -> str:
    if value in (True, "...", "KEY=VALUE"):
        return f"`{name}`"
    return f"`{name}` {json.dumps(value, ensure_ascii=False)}"
