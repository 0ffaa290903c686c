from collections.abc import Iterator

import click

from syncd.base.replies.core import Synced
from syncd.base.wording import counted
from syncd.cli.console import Console, with_console


@click.command("sync")
@click.option(
    "--remote",
    metavar="NAME",
    help="The git remote. The default is records.remote, or else origin.",
)
@click.option(
    "--timeout", metavar="SECONDS", default=120.0, help="How long each fetch or push may take."
)
@with_console
def sync_command(console: Console, remote: str | None, timeout: float) -> None:
    """Exchange records with the remote.

    Fetches the branch syncd-records, merges it with this clone's records and pushes the union. Your own branches
    are not touched.
    """
    console.emit(console.call("sync", remote=remote, timeout=timeout), render_synced)


def render_synced(result: Synced) -> Iterator[str]:
    remote, received = result["remote"], counted(result["received"], "record")
    if result["push"] == "none":
        yield f"Received {received} from {remote}. This clone sends none; see records.push."
    else:
        yield f"Received {received} from {remote}, and sent {result['sent']:,}."
    if result["received"] and result["conflicts"]:
        forks = counted(len(result["conflicts"]), "conflict")
        yield f"`syncd status` shows {forks}, where two clones went on from the same record."
