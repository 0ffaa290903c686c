"""The `guard` command. A hook's plain call of it goes straight to `run_guard`, from launch.py."""

import click

from syncd.agents.guard.forms import CLIENT_NAMES
from syncd.cli.console import Console
from syncd.cli.guard.run import run_guard, tell_allowed
from syncd.cli.options import complete_words, with_console


class _ForgivingCommand(click.Command):
    """Exits with 0 on wrong usage, since a client takes 2 for a denial."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            tell_allowed(f"{error.format_message()} (see `syncd guard --help`)")
            ctx.exit()


@click.command("guard", cls=_ForgivingCommand)
@click.argument("client", shell_complete=complete_words(*CLIENT_NAMES))
@click.argument("event", required=False)
@with_console
def guard_command(console: Console, client: str, event: str | None) -> None:
    """Answer a hook of an agent's client, to keep the agent on its path.

    It reads the hook's JSON from stdin, and answers in the client's form. `syncd init --agent`
    sets it up. CLIENT is claude, codex, gemini, opencode, copilot, cursor or vscode. EVENT is the
    client's name for the event, and may be left out if the JSON has it. It always exits with 0.
    """
    run_guard(client, event, console.folder)
