from collections.abc import Iterator

import click

from syncd.base.replies.core import HookResult
from syncd.cli.console import Console, common_options, with_console
from syncd.setup.git_hooks.scripts import GUARDS, HOOKS


@click.group("hooks")
@common_options
def hooks_command() -> None:
    """Install or remove the git hooks."""


@hooks_command.command("install")
@with_console
def install(console: Console) -> None:
    """Install the hooks, beside any that are there.

    Another program's hook is never changed: syncd prints the lines to add to it, and exits 1.
    """
    results = console.call("install_hooks")
    console.emit(results, render_hooks)
    console.exit_code = hooks_exit_code(results)


@hooks_command.command("uninstall")
@with_console
def uninstall(console: Console) -> None:
    """Remove the hooks that syncd installed, and no others."""
    results = console.call("uninstall_hooks")
    console.emit(results, render_hooks)
    console.exit_code = hooks_exit_code(results)


@hooks_command.command("run")
@click.argument("hook", type=click.Choice(list(HOOKS)), metavar="HOOK")
@click.argument("arguments", nargs=-1)
@click.option(
    "--commit", hidden=True, help="For the process that a post-commit hook leaves running."
)
@with_console
def run(console: Console, hook: str, arguments: tuple[str, ...], commit: str | None) -> None:
    """Do the work of one hook, with the ARGUMENTS that git gave it.

    The installed hooks call this. It is silent when it has nothing to tell.
    """
    from syncd.cli.commands import run_hook as hook_work

    if hook in GUARDS:
        hook_work.before_commit(console)
    elif hook == "pre-push":
        hook_work.before_push(console, arguments)
    elif commit:
        hook_work.evaluate(console, "commit", commit)
    else:
        hook_work.after_commit(console)


def hooks_exit_code(results: list[HookResult]) -> int:
    return int(any(result["action"] == "manual" for result in results))


def render_hooks(results: list[HookResult]) -> Iterator[str]:
    for result in results:
        hook, where = result["hook"], result["where"]
        if "line" in result:
            yield f"The {hook} hook is not syncd's to write. Add this to {where}, before any `exit` or `exec`:"
            yield from (f"    {line}" for line in result["line"].split("\n"))
        else:
            yield {
                "installed": f"Installed the {hook} hook in {where}",
                "present": f"The {hook} hook is already in {where}",
                "removed": f"Removed the {hook} hook from {where}",
                "absent": f"The {hook} hook was not installed",
                "manual": f"The {hook} hook in {where} is not syncd's to change; take the call to syncd out yourself",
            }[result["action"]]
