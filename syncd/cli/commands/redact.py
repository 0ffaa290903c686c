import sys
from collections.abc import Iterator, Sequence

import click

from syncd.base.replies.redactions import Redaction, ShelvedFile
from syncd.base.wording import counted
from syncd.cli.console import Console, with_console
from syncd.core.render.phrases import more

_MOST_REMAINING = 20


@click.command("redact")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--find", metavar="TEXT", help="List what holds this text. With -, it is read from stdin."
)
@click.option("--all", "every", is_flag=True, help="Redact all that --find lists.")
@click.option("--reason", metavar="TEXT", help="Why. It is shared, and can never be removed.")
@click.option("--dry-run", is_flag=True, help="List what would go, and change nothing.")
@with_console
def redact_command(
    console: Console,
    ids: tuple[str, ...],
    find: str | None,
    every: bool,
    reason: str | None,
    dry_run: bool,
) -> None:
    """Remove records, snapshots or transcripts from every clone.

    Records a tombstone for each, which takes it out of a clone's tree and index, and cannot be undone. git history
    still holds it, so rotate a secret that leaked.
    """
    if find == "-":
        if sys.stdin.isatty():
            console.tell("Type or paste the text, and then press Enter and Ctrl-D.")
        find = sys.stdin.buffer.read().decode(errors="surrogateescape").rstrip("\r\n")
    result = console.call(
        "redact", ids=list(ids), find=find, all=every, reason=reason, dry_run=dry_run
    )
    console.emit(
        result,
        lambda reply: _render(
            reply, by_text=find is not None, is_a_search=find is not None and not every
        ),
    )


def _render(result: Redaction, by_text: bool, is_a_search: bool) -> Iterator[str]:
    files, remaining = result["files"], result["remaining"]
    if not files:
        yield (
            "No file in this clone holds the whole text."
            if remaining
            else "This clone has nothing to redact."
        )
    else:
        verb = (
            "Redacted" if result["redacted"] else "Found it in" if is_a_search else "Would redact"
        )
        yield f"{verb} {counted(len(files), 'file')}:"
        yield from _lines(files)
    if remaining:
        what = "Its start or its end is also" if by_text else "Some of the same words remain"
        yield f"{what} in {counted(len(remaining), 'file')}:"
        yield from _lines(remaining[:_MOST_REMAINING])
        yield from more(remaining, _MOST_REMAINING, "  and {} more; --json lists them all")
        if by_text:
            yield "A quotation may have cut the text short. `syncd redact ID...` removes these too."
        else:
            yield "`syncd redact --find TEXT` lists all that hold what leaked."
    if result["redacted"]:
        yield "`syncd sync` sends the tombstones to the other clones."
    elif files and is_a_search:
        yield "With --all, these are redacted."
    yield result["notice"]


def _lines(files: Sequence[ShelvedFile]) -> Iterator[str]:
    for one in files:
        yield "  " + "  ".join(filter(None, (one["id"], one["kind"], one["about"], one["time"])))
