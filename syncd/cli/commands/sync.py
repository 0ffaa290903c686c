"""The commands that share records, and take them back: sync and redact."""

import sys
from functools import partial
from typing import Any

import click

from syncd.cli.console import Console
from syncd.cli.options import with_console
from syncd.cli.output.sync import render_redaction, render_synced
from syncd.cli.values import omit_unset
from syncd.operations import registry


@click.command("sync")
@click.option(
    "--remote",
    metavar="NAME",
    help="The git remote. The default is records.remote, or else origin.",
)
@click.option(
    "--timeout", metavar="SECONDS", type=float, help="How long each fetch or push may take."
)
@with_console
def sync_command(console: Console, **arguments: Any) -> None:
    """Exchange records with the remote.

    Fetches the branch syncd-records, merges it with this clone's records and pushes the union.
    Your own branches are not touched.
    """
    console.emit(console.call(registry.sync, **omit_unset(arguments)), render_synced)


@click.command("redact")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--find", metavar="TEXT", help="List what holds this text. With -, it is read from stdin."
)
@click.option("--all", is_flag=True, help="Redact all that --find lists.")
@click.option("--reason", metavar="TEXT", help="Why. It is shared, and can never be removed.")
@click.option("--dry-run", is_flag=True, help="List what would go, and change nothing.")
@with_console
def redact_command(console: Console, find: str | None, **arguments: Any) -> None:
    """Remove records, snapshots or transcripts from every clone.

    Records a tombstone for each, which takes it out of a clone's tree and index, and cannot be
    undone. git history still holds it, so rotate a secret that leaked.
    """
    if find == "-":
        find = _read_text_to_find(console)
    redaction = console.call(registry.redact, find=find, **arguments)
    by_text = find is not None
    is_search = by_text and not arguments["all"]
    console.emit(redaction, partial(render_redaction, by_text=by_text, is_search=is_search))


def _read_text_to_find(console: Console) -> str:
    if sys.stdin.isatty():
        console.tell("Type or paste the text, and then press Enter and Ctrl-D.")
    return sys.stdin.buffer.read().decode(errors="surrogateescape").rstrip("\r\n")
