from collections.abc import Iterator
from typing import Any

import click

from syncd.base.replies.core import Checkup, SetUp
from syncd.base.wording import counted, some
from syncd.cli.commands.hooks import hooks_exit_code, render_hooks
from syncd.cli.console import Console, joined, paint, with_console

_MOST_FILES_LISTED = 5
_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@click.command("init")
@click.option("--starter", is_flag=True, help="Add the starter library of directives and paths.")
@click.option(
    "--root",
    metavar="DIR",
    help="The folder for directives/, paths/ and evals/, from the repository's top.",
)
@click.option(
    "--agent",
    "agents",
    metavar="CLIENT",
    multiple=True,
    help="Register the MCP server with claude, cursor, codex or vscode, and add a section to AGENTS.md. Repeatable.",
)
@click.option(
    "--ci",
    metavar="FORGE",
    help="Write a CI job for github or gitlab that reviews each merge request.",
)
@click.option("--ci-shards", metavar="N", type=int, help="Split that job's evals over N machines.")
@click.option("--no-hooks", is_flag=True, help="Do not install the git hooks.")
@click.option("--no-editor", is_flag=True, help="Do not write the schemas or the VS Code settings.")
@with_console
def init_command(console: Console, no_hooks: bool, no_editor: bool, **arguments: Any) -> None:
    """Set this repository up: write the files and install the hooks.

    Overwrites nothing of yours and commits nothing, so it is safe to run again. Exits 1 if a hook needs a line
    from you, or a file that --agent or --ci needs could not be edited safely.
    """
    result = console.call("init", hooks=not no_hooks, editor=not no_editor, **arguments)
    console.emit(result, _render_setup)
    console.exit_code = 1 if result["left_alone"] else hooks_exit_code(result["hooks"])


def _render_setup(result: SetUp) -> Iterator[str]:
    written = result["written"]
    if len(written) <= _MOST_FILES_LISTED:
        yield from (f"Wrote {file}" for file in written)
    else:
        places = dict.fromkeys(file.partition("/")[0] + "/" * ("/" in file) for file in written)
        yield f"Wrote {counted(len(written), 'file')}: {', '.join(places)}"
    yield from (f"Updated {file}" for file in result["updated"])
    if result["kept"]:
        yield f"Kept as they were: {some(result['kept'], 5)}"
    if result["root"] != ".":
        yield f"Definitions go in {result['root']}/directives/ and {result['root']}/paths/."
    yield from render_hooks(result["hooks"])
    if written:
        yield "\nNothing is committed yet. Commit these files; then `syncd next` shows what can start."


@click.command("doctor")
@with_console
def doctor_command(console: Console) -> None:
    """Check the set-up, and that each hook would really run.

    Exits 1 if it finds a problem.
    """
    checkups = console.call("doctor")
    console.emit(checkups, _render_checkups)
    console.exit_code = int(any(checkup["status"] == "problem" for checkup in checkups))


def _render_checkups(checkups: list[Checkup]) -> Iterator[str]:
    for one in checkups:
        yield joined(
            paint(f"{one['status']:8}", fg=_COLOURS[one["status"]]),
            f"{one['name']:18}{one['message']}",
        )
        if one["hint"]:
            yield f"{'':26}help: {one['hint']}"
