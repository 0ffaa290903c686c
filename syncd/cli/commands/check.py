import json
from collections.abc import Iterable

import click

from syncd.base.codes import Code
from syncd.base.errors import SyncdError, UsageError
from syncd.base.replies.core import Findings
from syncd.cli.console import Console, with_console
from syncd.cli.output.diagnostics import render_findings, summary

_FORMATS = ["text", "json", "github", "gitlab", "sarif"]


@click.command("check")
@click.option("--staged", is_flag=True, help="Check what `git commit` would commit.")
@click.option("--rev", metavar="REV", help="Check a commit, branch or tag.")
@click.option("--watch", is_flag=True, help="Check again on every save, until interrupted.")
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS),
    default="text",
    help="Who is to read the findings.",
)
@with_console
def check_command(console: Console, staged: bool, rev: str | None, watch: bool, form: str) -> None:
    """Validate the definitions in the work tree, and prove every path.

    Prints every finding in one run. Exits 1 if any is an error.
    """
    if console.as_json and form not in ("text", "json"):
        raise UsageError(
            Code.USAGE, f"--json and --format {form} each name a format", "give one of them"
        )
    console.as_json |= form == "json"
    if not watch:
        findings = console.call("check", staged=staged, rev=rev)
        _print(console, findings, form)
        console.exit_code = 1 if findings["errors"] else 0
    elif staged or rev is not None:
        raise UsageError(
            Code.USAGE, "--watch follows the work tree", "leave out --staged and --rev"
        )
    else:
        _watch(console, form)


def _watch(console: Console, form: str) -> None:
    from syncd.operations.watch import watch

    def announce() -> None:
        if not console.as_json:
            click.clear()
            console.tell("Checking...")

    for result in watch(console.dispatcher.checkout(), announce):
        if isinstance(result, SyncdError):
            console.fail(result)
            console.tell("Checked nothing.")
        else:
            _print(console, result, form)


def _print(console: Console, findings: Findings, form: str) -> None:
    console.emit(findings, lambda _: _lines(findings, form))
    if not console.as_json:
        console.tell(summary(findings))


def _lines(findings: Findings, form: str) -> Iterable[str]:
    if form == "text":
        return render_findings(findings)
    from syncd.core.render import annotations

    if form == "github":
        return annotations.github(findings["diagnostics"])
    convert = annotations.sarif if form == "sarif" else annotations.gitlab
    return [json.dumps(convert(findings["diagnostics"]), indent=2)]
