"""The operations word their remedies for a command line. An agent is told which tool to call instead."""

import re

from syncd.base.errors import Fault, SyncdError
from syncd.mcp.tools import TOOLS

# For these, the command line's remedy is not open to an agent.
_BY_CODE = {
    "walk-waiting": "a person must act: tell the user what the walk waits for, and call `next` once they have",
    "walk-blocked": "call `next` for the ways out; if what is needed is already true, record it with `set_state`",
    "walk-escalated": "call `next` for the ways out, or ask the user",
    "missing-snapshot": "call `start` with `refresh` to pin the walk anew",
    "step-gone": "call `next` and finish the walk as it is, or call `start` with a `reason` to begin again",
    "broken-definition": "tell the user, who can run `syncd check` to see what to mend; call `find` for another",
    "bad-value": "a value is true, false, a number or text; to remove a key, call `set_state` with `unset`",
    "invalid-proposal": "mend what `diagnostics` lists, and call `propose` again with all the files, new ones too",
    "nothing-to-propose": "call `show` to read the definition as it is, and `propose` with text that differs",
    "stale-file": "tell the user, who can bring the newer version in with git; then call `propose` with that edited",
    "unpublished-base": "tell the user, who can push that with git; then call `propose` again",
    "behind": "tell the user, who can bring the newer version in with git; `next` goes on with the chain as it is",
    "read-only": "call `sql` with a SELECT; to change the state, call `set_state`",
}

_PHRASES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"`syncd list (\w+)` shows what there is": r"`find` searches the \1 by words",
        r"`syncd state (set|unset)\b[^`]*`": r"`set_state`",
        rf"`syncd ({'|'.join(TOOLS)})`": r"`\1`",
        r"`syncd claim ([^` ]+)`": r"`claim` of \1",
        r"`syncd claim ([^` ]+) --release`": r"`claim` of \1 with `release`",
        r'syncd sql (".*")': r"`sql` with \1",
        r", or pass --worktree": "",
        r"(?<!can )\brun (`syncd [^`]*`)": r"ask the user to run \1",
        r"`--outcome (\w+)`": r'`outcome` "\1"',
        r"(?<![\w-])--(set|note|reason|visit|refresh|branch)\b(?: KEY=VALUE)?": r"`\1`",
    }.items()
]


def reworded(text: str) -> str:
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    return text


def hint_for(error: SyncdError, tool: str) -> str:
    """Always names a tool."""
    hint = _BY_CODE.get(error.code) or reworded(error.hint)
    if any(f"`{name}`" in hint for name in TOOLS):
        return hint
    if isinstance(error, Fault):
        return f"tell the user: {hint or error.message}. Once it is mended, call `{tool}` again"
    return (
        f"{hint}{'' if hint.endswith('?') else ';'} then call `{tool}` again"
        if hint
        else f"call `{tool}` again"
    )
