"""The `syncd` command, and the one place where errors become exit codes."""

import io
import os
import sys
from typing import TYPE_CHECKING

import click

from syncd.base.client.daemon import Client
from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError, UsageError
from syncd.base.hints import Call, Hint
from syncd.base.version import __version__
from syncd.base.wording import did_you_mean
from syncd.cli.commands import MODULES, SECTIONS, load_command
from syncd.cli.console import Console, OutputLost, discard_stream
from syncd.cli.options import common_options

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_SEE_HELP = "`syncd --help` lists the commands"

# What a shell reports for a process that the signal killed.
_EXIT_ON_SIGINT = 130
_EXIT_ON_SIGPIPE = 141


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
    _prepare_streams()
    console = Console(early_client)
    try:
        syncd.main(arguments, "syncd", standalone_mode=False, obj=console)
        return console.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        if "--json" not in arguments:
            click.echo(error.format_message(), err=True)
            return UsageError.exit_code
        failure: SyncdError = UsageError(Code.USAGE, "a command is missing", _SEE_HELP)
    except click.ClickException as error:
        failure = _convert_click_error(error)
    except (click.Abort, KeyboardInterrupt):
        return _EXIT_ON_SIGINT
    except OutputLost as lost:
        failure = _explain_lost_output(lost.cause, has_recorded=console.has_recorded)
        if isinstance(lost.cause, BrokenPipeError):  # The reader went away, as `head` does.
            if console.has_recorded:
                console.show_error(failure)
            return _EXIT_ON_SIGPIPE
    except OSError as error:  # Such as click's, when it cannot print the help.
        _flush_or_discard_stdout()
        failure = Fault(Code.IO_ERROR, str(error), "check permissions and free space")
    except SyncdError as error:
        failure = error
    except Exception as error:
        if os.environ.get("SYNCD_DEBUG"):
            raise
        hint = "this is a fault in syncd; please report it, with what SYNCD_DEBUG=1 prints"
        failure = Fault(Code.INTERNAL, f"{type(error).__name__}: {error}", hint)
    finally:
        console.close()

    if "--json" in arguments:  # A usage error can come before click has read it.
        console.as_json = True
    console.show_error(failure)
    return failure.exit_code


def _prepare_streams() -> None:
    """Make both streams take any text. One that the caller closed then fails at its first write."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            stream = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w", encoding="utf-8")
            setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _flush_or_discard_stdout() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        discard_stream(sys.stdout)


def _explain_lost_output(cause: OSError, *, has_recorded: bool) -> Fault:
    message = f"cannot write the reply to stdout: {cause.strerror}"
    if not has_recorded:
        return Fault(Code.IO_ERROR, message, "send it to something that is open and has room")
    hint = Hint("do not repeat the command; ", Call("status"), " shows where things stand")
    return Fault(Code.IO_ERROR, f"the work was recorded, but syncd {message}", hint, recorded=True)


def _convert_click_error(error: click.ClickException) -> UsageError:
    context = getattr(error, "ctx", None)
    if "extra argument" in error.message and "=" in error.message:
        hint = "put --set before each KEY=VALUE"
    else:
        hint = f"see `{context.command_path if context else 'syncd'} --help`"
    return UsageError(Code.USAGE, error.format_message(), hint)
