"""Renders the replies of `init`, `hooks` and `doctor`."""

import os
from collections.abc import Iterator

from syncd.base.replies.core import Checkup, HookResult, SetUp, UserStep
from syncd.base.wording import counted, some
from syncd.cli.output.style import concat, paint

_MOST_FILES_LISTED = 5
_CHECKUP_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}
_HOOK_SENTENCES = {
    "installed": "Installed the {hook} hook in {where}",
    "present": "The {hook} hook is already in {where}",
    "removed": "Removed the {hook} hook from {where}",
    "absent": "The {hook} hook was not installed",
    "manual": (
        "The {hook} hook in {where} is not syncd's to change; take the call to syncd out yourself"
    ),
}


def render_setup(setup: SetUp, folder: str) -> Iterator[str]:
    """Render what `init` did, for a user who ran it in `folder`."""
    if os.path.realpath(folder) != os.path.realpath(setup["top"]):
        yield f"syncd is set up at the top of the repository, {setup['top']}, not in this folder."
    written = setup["written"]
    if len(written) > _MOST_FILES_LISTED:
        places = dict.fromkeys(map(_name_top_entry, written))
        yield f"Wrote {counted(len(written), 'file')}: {', '.join(places)}"
    else:
        for file in written:
            yield f"Wrote {file}"
    for file in setup["updated"]:
        yield f"Updated {file}"
    for file in setup["removed"]:
        yield f"Removed {file}"
    if setup["kept"]:
        yield f"Kept as they were: {some(setup['kept'], 5)}"
    if setup["root"] != ".":
        yield f"Definitions go in {setup['root']}/directives/ and {setup['root']}/paths/."
    yield from render_hooks(setup["hooks"])
    yield from _render_user_steps(setup["user_steps"])
    if setup["instruction_files"]:
        found = setup["instruction_files"]
        yield f"\nFound {counted(len(found), 'instruction file')}: {some(found, 3)}."
        yield "`syncd import instructions` reads such files where they lie, and converts nothing."
    if any(file.startswith(".syncd/schemas/") for file in written):
        yield "\nFor errors and completion as you type, have your editor start `syncd lsp`."
    if written or setup["updated"] or setup["removed"]:
        todo = "Commit these files"
        if ".syncd/run-test.sh" in written:
            todo += ", and approve the starter's checks with `syncd trust`"
        yield f"\nNothing is committed yet. {todo}; then `syncd next` shows what can start."


def render_hooks(results: list[HookResult]) -> Iterator[str]:
    for result in results:
        if "line" not in result:
            yield _HOOK_SENTENCES[result["action"]].format_map(result)
            continue
        yield (
            f"The {result['hook']} hook is not syncd's to write."
            f" Add this to {result['where']}, before any `exit` or `exec`:"
        )
        for line in result["line"].split("\n"):
            yield f"    {line}"


def render_checkups(checkups: list[Checkup]) -> Iterator[str]:
    for checkup in checkups:
        status = paint(f"{checkup['status']:8}", fg=_CHECKUP_COLOURS[checkup["status"]])
        yield concat(status, f"{checkup['name']:18}{checkup['message']}")
        if checkup["hint"]:
            yield f"{'':26}help: {checkup['hint']}"


def _render_user_steps(steps: list[UserStep]) -> Iterator[str]:
    if steps:
        yield "\nOnly you can do these, unless you already have:"
    for step in steps:
        yield f"  {step['client']}: {step['message']}"


def _name_top_entry(path: str) -> str:
    """Return the file itself if it is at the top, or else its top folder, with a slash."""
    name, slash, _ = path.partition("/")
    return name + slash
