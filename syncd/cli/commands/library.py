"""The `library` commands."""

from collections.abc import Callable
from typing import Any

import click

from syncd.base.replies.libraries import LibraryUpdate
from syncd.cli.console import Console
from syncd.cli.options import common_options, complete_folders, complete_names, with_console
from syncd.cli.output.library import render_added, render_effects, render_libraries, render_outcome
from syncd.operations import registry

_dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Say what would happen, and write nothing."
)


def _timeout_option(default: float) -> Callable[..., Any]:
    return click.option(
        "--timeout",
        type=float,
        default=default,
        metavar="SECONDS",
        help=f"How long a repository has for each request. The default is {default}.",
    )


@click.group("library")
@common_options
def library_command() -> None:
    """Use another repository's definitions and skills."""


@library_command.command("add")
@click.argument("url", shell_complete=complete_folders)
@click.option("--as", "name", required=True, metavar="NAME", help="What to call the library.")
@click.option("--rev", metavar="REV", help="A branch, tag or commit, if not the default branch.")
@_dry_run_option
@_timeout_option(120)
@with_console
def add_command(console: Console, /, **options: Any) -> None:
    """Copy a repository's definitions and skills to libraries/NAME/.

    URL is what you would give `git clone`. The commit is pinned in .syncd.yaml, and the
    definitions are named NAME.DEFINITION. Commits nothing.
    """
    update = console.call(registry.add_library, _folder=console.folder, **options)
    console.emit(update, render_added)
    _fail_on_errors(console, update, options["dry_run"])


@library_command.command("update")
@click.argument("name", required=False, shell_complete=complete_names("library"))
@click.option("--rev", metavar="REV", help="Follow this from now on. HEAD is the default branch.")
@_dry_run_option
@click.option("--allow-broken", is_flag=True, help="Update even if that brings errors.")
@click.option("--restore", is_flag=True, help="Keep the pin, and undo any edits to the copy.")
@_timeout_option(120)
@with_console
def update_command(console: Console, /, **options: Any) -> None:
    """Move the pin of one library, or of all.

    First says what changed, what is weakened, which of your paths no longer prove, which suites go
    stale and which commands need approval. Commits nothing.

    Exits 1, and writes nothing, if the update would bring errors or lose an edit to the copy.
    """

    def report(update: LibraryUpdate) -> None:
        if not console.as_json:
            console.print(render_effects(update))

    update = console.call(registry.update_libraries, _report=report, **options)
    console.emit(update, render_outcome)
    is_allowed = options["allow_broken"] or options["restore"]
    _fail_on_errors(console, update, options["dry_run"] and not is_allowed)


@library_command.command("list")
@click.option("--offline", is_flag=True, help="Ask no repository.")
@_timeout_option(15)
@with_console
def list_command(console: Console, offline: bool, timeout: float) -> None:
    """List the libraries, and say which are behind."""
    libraries = console.call(registry.list_libraries, offline=offline, timeout=timeout)
    console.emit(libraries, render_libraries)


@library_command.command("remove")
@click.argument("name", shell_complete=complete_names("library"))
@with_console
def remove_command(console: Console, name: str) -> None:
    """Remove a library's copy and its pin.

    Exits 1 while something refers to the library, and names each place.
    """
    removed = console.call(registry.remove_library, name=name)
    console.emit_lines(removed, f"Removed the library {name}. Nothing is committed yet.")


def _fail_on_errors(console: Console, update: LibraryUpdate, is_a_trial: bool) -> None:
    """Have a dry run exit as the real one would."""
    has_errors = any(found["severity"] == "error" for found in update["diagnostics"])
    console.fail_if(is_a_trial and has_errors)
