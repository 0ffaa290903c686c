"""The commands, and the one place where errors become exit codes."""

import io
import os
import sys
from importlib import import_module

import click

from syncd.base.client.daemon import Client
from syncd.base.codes import Code
from syncd.base.errors import Fault, SyncdError, UsageError
from syncd.base.version import __version__
from syncd.cli.console import Console, common_options

# A command's module is imported only when it is run or listed.
COMMANDS = {
    "Set up": {
        "init": "setup",
        "demo": "demo",
        "doctor": "setup",
        "hooks": "hooks",
        "trust": "trust",
        "import": "exchange",
        "completion": "completion",
    },
    "Check": {"check": "check", "graph": "graph"},
    "Walk": {"start": "walks", "next": "walks", "done": "walks", "stop": "walks", "state": "walks"},
    "Chains and gates": dict.fromkeys(("plan", "claim", "resolve", "coverage"), "chains"),
    "Evaluate": {"eval": "evals"}
    | dict.fromkeys(("compare", "failures", "feedback", "calibrate"), "logbook"),
    "Review": {"propose": "proposals", "review": "review", "report": "report", "blame": "blame"},
    "Automate": dict.fromkeys(("activate", "deactivate", "fire", "emit"), "triggers"),
    "Ask": {"status": "status"} | dict.fromkeys(("list", "show", "find", "log", "sql"), "query"),
    "Serve and share": {"daemon": "daemon", "mcp": "mcp", "sync": "sync", "redact": "redact"},
}
_MODULES = {name: module for section in COMMANDS.values() for name, module in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(
            import_module(f"syncd.cli.commands.{_MODULES[cmd_name]}"), f"{cmd_name}_command"
        )
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not args[0].startswith("-") and not ctx.resilient_parsing:
            from syncd.base.wording import did_you_mean

            hint = did_you_mean(args[0], _MODULES, "`syncd --help` lists the commands")
            raise UsageError(Code.USAGE, f"there is no command `{args[0]}`", hint)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in COMMANDS.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:10}", one.get_short_help_str(66)) for name, one in commands if one]
                )


def _print_version(context: click.Context, _: click.Parameter, is_given: bool) -> None:
    if is_given:
        context.obj.emit({"version": __version__}, lambda _: [f"syncd {__version__}"])
        context.exit()


@click.group(
    cls=_Commands,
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
    """Keeps an AI agent's instructions as code: YAML in git, proved on commit, and served step by step."""


def run(arguments: list[str], ahead: Client | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    console = Console(ahead)
    try:
        syncd.main(arguments, "syncd", standalone_mode=False, obj=console)
        sys.stdout.flush()
        return console.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        if "--json" not in arguments:
            click.echo(error.format_message(), err=True)
            return 2
        failure: SyncdError = UsageError(
            Code.USAGE, "a command is missing", "`syncd --help` lists the commands"
        )
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        hint = f"see `{context.command_path if context else 'syncd'} --help`"
        if "extra argument" in error.message and "=" in error.message:
            hint = "put --set before each KEY=VALUE"
        failure = UsageError(Code.USAGE, error.format_message(), hint)
    except (click.Abort, KeyboardInterrupt):
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except SyncdError as error:
        failure = error
    except Exception as error:
        if os.environ.get("SYNCD_DEBUG"):
            raise
        hint = "this is a fault in syncd; please report it, with what SYNCD_DEBUG=1 prints"
        failure = Fault(Code.INTERNAL, f"{type(error).__name__}: {error}", hint)
    finally:
        console.close()
    # A usage error can come before click has read --json.
    console.as_json |= "--json" in arguments
    console.fail(failure)
    return failure.exit_code
