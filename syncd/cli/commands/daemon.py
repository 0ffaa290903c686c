"""The `daemon` commands."""

import json
import logging
import sys
import time
from functools import partial

import click

from syncd.cli.console import Console
from syncd.cli.options import common_options, with_console
from syncd.cli.output.daemon import render_start, render_status
from syncd.operations import registry

_sync_every_option = click.option(
    "--sync-every",
    metavar="SECONDS",
    type=click.IntRange(1, 10**7),
    help="Also sync the records this often.",
)


@click.group("daemon")
@common_options
def daemon_command() -> None:
    """Run the daemon, which compiles commits as they happen.

    It is optional, and never starts by itself: every answer is the same without it, only slower.
    One daemon serves a repository and all its worktrees.
    """


@daemon_command.command("start")
@_sync_every_option
@with_console
def start_command(console: Console, sync_every: int | None) -> None:
    """Start the daemon in the background, unless it is running.

    One that runs with another --sync-every is replaced.
    """
    from syncd.daemon import control

    if sync_every:
        _require_remote(console)
    daemon, is_new = control.start(console.location, sync_every)
    console.emit(daemon, partial(render_start, is_new=is_new))


def _require_remote(console: Console) -> None:
    """Raise here if the clone lacks its remote, as the daemon's syncs would fail unseen."""
    from syncd.storage.git.remotes import Remote

    Remote(console.location, console.dispatcher.checkout().remote(), 1)


@daemon_command.command("stop")
@with_console
def stop_command(console: Console) -> None:
    """Stop the daemon."""
    from syncd.daemon import control

    was_running = control.stop(console.location)
    message = "Stopped the daemon." if was_running else "No daemon was running."
    console.emit_lines({"running": False}, message)


@daemon_command.command("status")
@with_console
def status_command(console: Console) -> None:
    """Show whether the daemon runs, and what it has compiled."""
    from syncd.daemon import control

    console.emit(control.status(console.location), render_status)


@daemon_command.command("run")
@_sync_every_option
@with_console
def run_command(console: Console, sync_every: int | None) -> None:
    """Run the daemon in the foreground, as a service manager would."""
    from syncd.cli.plain.served import serve_call
    from syncd.daemon.server import Server

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("syncd").setLevel(logging.INFO)
    Server(console.location, serve_call, sync_every).run()
    console.emit_lines({"running": False})


@daemon_command.command("order", hidden=True)
@with_console
def order_command(console: Console) -> None:
    """Carry out the one order on stdin. The daemon's scheduler runs this."""
    firing = console.call(registry.carry_out, order=json.load(sys.stdin))
    if not firing:
        return
    line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {firing['project']} is {firing['status']}"
    if firing["status"] != "completed":
        line += ": " + " ".join(firing["why"].split())
    console.tell(line)
