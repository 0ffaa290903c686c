"""The `improve` command."""

from typing import Any

import click

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.cli.console import Console
from syncd.cli.interrupts import interruptible
from syncd.cli.options import complete_names, with_console
from syncd.cli.output.improve import render_improved, render_pruned
from syncd.cli.progress import show_progress
from syncd.operations import registry


@click.command("improve")
@click.argument("suite", shell_complete=complete_names("suite"))
@click.option("--model", metavar="NAME", help="The model of .syncd.yaml that writes the new text.")
@click.option(
    "--candidates",
    metavar="N",
    type=int,
    help="How many texts to try, with those of earlier runs. The default is 8.",
)
@click.option(
    "--max-calls",
    metavar="N",
    type=int,
    help="The most calls of model, subject and judge together.",
)
@click.option("--max-cost", metavar="DOLLARS", type=float, help="The most that they may cost.")
@click.option("--push", is_flag=True, help="Push the proposal, and open its merge request.")
@click.option(
    "--prune", is_flag=True, help="Instead, measure what each section of the text costs and earns."
)
@with_console
def improve_command(
    console: Console,
    model: str | None,
    candidates: int | None,
    push: bool,
    prune: bool,
    **rest: Any,
) -> None:
    """Propose better instructions, written from SUITE's failures.

    A third of the cases is held out, and the best text is proposed only if it is better on those.
    Otherwise it exits 1, and says why. Run it again to go on after a stop. The work tree stays as
    it is.
    """
    if prune:
        if model is not None or candidates is not None or push:
            console.warn(
                "--prune only measures, so it has no use for --model, --candidates or --push"
            )
        _prune(console, rest)
    elif model is None:
        hint = "add --model NAME, one of the `models` in .syncd.yaml, or use --prune"
        raise UsageError(Code.USAGE, "a model must write the new text", hint)
    else:
        if candidates is not None:
            rest["candidates"] = candidates
        _improve(console, rest | {"model": model, "push": push})


def _improve(console: Console, arguments: dict[str, Any]) -> None:
    with interruptible(console), show_progress(console) as listener:
        reply = console.call(
            registry.improve, _listener=listener, _tell=console.remark, **arguments
        )
    console.emit(reply, lambda _: render_improved(reply, is_pushed=arguments["push"]))
    console.fail_if(not reply["ok"])


def _prune(console: Console, arguments: dict[str, Any]) -> None:
    with interruptible(console), show_progress(console) as listener:
        reply = console.call(registry.prune, _listener=listener, _tell=console.remark, **arguments)
    console.emit(reply, render_pruned)
    console.fail_if(not reply["ok"])
