"""The `hooks` commands."""

import click

from syncd.base.replies.core import HookResult
from syncd.cli.console import Console
from syncd.cli.options import common_options, with_console
from syncd.cli.output.setup import render_hooks
from syncd.operations import registry
from syncd.setup.git_hooks.scripts import GUARDS, HOOKS


@click.group("hooks")
@common_options
def hooks_command() -> None:
    """Install or remove the git hooks."""


@hooks_command.command("install")
@with_console
def install_command(console: Console) -> None:
    """Install the hooks, beside any that are there.

    Another program's hook is never changed: syncd prints the lines to add to it, and exits 1.
    """
    results = console.call(registry.install_hooks)
    console.emit(results, render_hooks)
    console.fail_if(needs_manual_edit(results))


@hooks_command.command("uninstall")
@with_console
def uninstall_command(console: Console) -> None:
    """Remove the hooks that syncd installed, and no others."""
    results = console.call(registry.uninstall_hooks)
    console.emit(results, render_hooks)
    console.fail_if(needs_manual_edit(results))


@hooks_command.command("run")
@click.argument("hook", type=click.Choice(list(HOOKS)), metavar="HOOK")
@click.argument("arguments", nargs=-1)
@click.option(
    "--commit", hidden=True, help="For the process that a post-commit hook leaves running."
)
@with_console
def run_command(
    console: Console, hook: str, arguments: tuple[str, ...], commit: str | None
) -> None:
    """Do the work of one hook, with the ARGUMENTS that git gave it.

    The installed hooks call this. It is silent when it has nothing to tell.
    """
    from syncd.cli import run_hook

    if hook in GUARDS:
        run_hook.check_staged(console)
    elif hook == "pre-push":
        run_hook.prepare_push(console, arguments)
    elif commit:
        run_hook.run_evals(console, "commit", commit)
    else:
        run_hook.start_evals(console)


def needs_manual_edit(results: list[HookResult]) -> bool:
    return any(result["action"] == "manual" for result in results)
