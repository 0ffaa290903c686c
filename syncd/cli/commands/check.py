"""The `check` command."""

import click

from syncd.base.codes import Code
from syncd.base.errors import SyncdError, UsageError
from syncd.cli.console import Console
from syncd.cli.options import format_option, with_console
from syncd.cli.plain.check import emit_findings, run_check


@click.command("check")
@click.option("--staged", is_flag=True, help="Check what `git commit` would commit.")
@click.option("--rev", metavar="REV", help="Check a commit, branch or tag.")
@click.option("--watch", is_flag=True, help="Check again on every save, until interrupted.")
@format_option("json", "github", "gitlab", "sarif", help_text="Who is to read the findings.")
@with_console
def check_command(
    console: Console, staged: bool, rev: str | None, watch: bool, output_format: str
) -> None:
    """Validate the definitions in the work tree, and prove every path.

    Prints every finding in one run. Exits 1 if any is an error.
    """
    if output_format == "json":
        console.as_json = True
    elif console.as_json and output_format != "text":
        message = f"--json and --format {output_format} each name a format"
        raise UsageError(Code.USAGE, message, "give one of them")
    if watch and (staged or rev is not None):
        raise UsageError(
            Code.USAGE, "--watch follows the work tree", "leave out --staged and --rev"
        )

    if watch:
        _check_on_every_save(console, output_format)
    else:
        run_check(console, staged=staged, rev=rev, output_format=output_format)


def _check_on_every_save(console: Console, output_format: str) -> None:
    from syncd.operations.watch import watch

    def announce() -> None:
        if not console.as_json:
            click.clear()
            console.tell("Checking...")

    for result in watch(console.dispatcher.checkout(), announce):
        if isinstance(result, SyncdError):
            console.show_error(result)
            console.tell("Checked nothing.")
        else:
            emit_findings(console, result, output_format)
