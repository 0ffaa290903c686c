"""The `syncd` command, as click parses it."""

from functools import partial
from typing import TYPE_CHECKING

import click

from syncd.base.client.daemon import Client
from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.version import __version__
from syncd.base.wording import did_you_mean
from syncd.cli.commands import MODULES, SECTIONS, load_command
from syncd.cli.console import Console
from syncd.cli.exits import run_command
from syncd.cli.options import common_options

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_SEE_HELP = "`syncd --help` lists the commands"


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_command(cmd_name) if cmd_name in MODULES else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name in MODULES or name.startswith("-"):
            return super().resolve_command(ctx, args)
        if ctx.resilient_parsing:  # After an unknown command, Tab has nothing to offer.
            return name, click.Command(name, add_help_option=False), []
        hint = did_you_mean(name, MODULES, _SEE_HELP)
        raise UsageError(Code.USAGE, f"there is no command `{name}`", hint)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        """Offer commands by name alone, as each would have to be imported for its help."""
        from click.shell_completion import CompletionItem

        if incomplete.startswith("-"):
            return super().shell_complete(ctx, incomplete)
        names = [name for name in MODULES if name.startswith(incomplete)]
        return [CompletionItem(name, type="command") for name in names]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            rows = [(f"{name:10}", load_command(name).get_short_help_str(66)) for name in names]
            with formatter.section(title):
                formatter.write_dl(rows)


def _print_version(context: click.Context, _: click.Parameter, is_given: bool) -> None:
    if is_given and not context.resilient_parsing:
        context.obj.emit_lines({"version": __version__}, f"syncd {__version__}")
        context.exit()


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--version",
    is_flag=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version and exit.",
)
@common_options
def syncd() -> None:
    """Keeps an AI agent's instructions as code: YAML in git, proved on commit, and served step by
    step.
    """


def run(arguments: list[str], early_client: Client | None = None) -> int:
    """Run one command line, and return its exit code."""
    return run_command(partial(_parse_and_run, arguments), arguments, early_client)


def _parse_and_run(arguments: list[str], console: Console) -> None:
    try:
        syncd.main(arguments, "syncd", standalone_mode=False, obj=console)
    except click.exceptions.NoArgsIsHelpError as error:
        if "--json" in arguments:
            raise UsageError(Code.USAGE, "a command is missing", _SEE_HELP) from None
        click.echo(error.format_message(), err=True)
        console.exit_code = UsageError.exit_code
    except click.ClickException as error:
        raise _convert_click_error(error) from None
    except click.Abort:
        raise KeyboardInterrupt from None


def _convert_click_error(error: click.ClickException) -> UsageError:
    context = getattr(error, "ctx", None)
    if "extra argument" in error.message and "=" in error.message:
        hint = "put --set before each KEY=VALUE"
    else:
        hint = f"see `{context.command_path if context else 'syncd'} --help`"
    return UsageError(Code.USAGE, error.format_message(), hint)
