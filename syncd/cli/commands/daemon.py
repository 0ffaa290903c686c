import json
import logging
import sys
import time
from collections.abc import Iterator

import click

from syncd.base.replies.core import DaemonStatus
from syncd.base.version import __version__
from syncd.cli.console import Console, common_options, with_console

_sync_option = click.option(
    "--sync-every",
    metavar="SECONDS",
    type=click.IntRange(1, 10**7),
    help="Also sync the records this often.",
)


@click.group("daemon")
@common_options
def daemon_command() -> None:
    """Run the daemon, which compiles commits as they happen.

    It is optional, and never starts by itself: every answer is the same without it, only slower. One daemon serves
    a repository and all its worktrees.
    """


@daemon_command.command("start")
@_sync_option
@with_console
def start(console: Console, sync_every: int | None) -> None:
    """Start the daemon in the background, unless it is running.

    One that runs with another --sync-every is replaced.
    """
    from syncd.daemon import control

    if sync_every:
        from syncd.storage.git.remotes import Remote

        Remote(
            console.location, console.dispatcher.checkout().remote(), 1
        )  # It would otherwise fail unseen.
    running, is_new = control.start(console.location, sync_every)
    verb = "Started the daemon" if is_new else "The daemon is already running"
    console.emit(
        running, lambda _: [f"{verb} as process {running['pid']}.", *_render_schedule(running)]
    )


@daemon_command.command("stop")
@with_console
def stop(console: Console) -> None:
    """Stop the daemon."""
    from syncd.daemon import control

    was_running = control.stop(console.location)
    console.emit(
        {"running": False},
        lambda _: ["Stopped the daemon." if was_running else "No daemon was running."],
    )


@daemon_command.command("status")
@with_console
def status(console: Console) -> None:
    """Show whether the daemon runs, and what it has compiled."""
    from syncd.daemon import control

    console.emit(control.status(console.location), _render_status)


def _render_status(daemon: DaemonStatus) -> Iterator[str]:
    if not daemon["running"]:
        yield "No daemon is running. `syncd daemon start` starts one."
    elif daemon.get("version", __version__) != __version__:
        yield f"A daemon of syncd {daemon['version']} is running, and is not used. `syncd daemon start` replaces it."
    elif "requests" not in daemon:
        yield "A daemon is running but does not answer. `syncd daemon stop` ends it."
    else:
        yield f"The daemon is running as process {daemon['pid']}. Requests answered: {daemon['requests']:,}."
        for top, commit in daemon["worktrees"].items():
            yield f"  {top}: " + (f"compiled {commit[:10]}" if commit else "nothing compiled yet")
        yield from _render_schedule(daemon)


def _render_schedule(daemon: DaemonStatus) -> Iterator[str]:
    if seconds := daemon.get("sync_every"):
        yield f"It syncs the records every {seconds:,} s."
    if last := daemon.get("last_sync"):
        yield f"The last sync, at {last['time']}, " + (
            f"failed: {last['error']}" if last["error"] else "succeeded."
        )


@daemon_command.command("run")
@_sync_option
@with_console
def run(console: Console, sync_every: int | None) -> None:
    """Run the daemon in the foreground, as a service manager would."""
    from syncd.daemon.server import Server

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("syncd").setLevel(logging.INFO)
    Server(console.location, sync_every).run()
    console.emit({"running": False}, lambda _: [])


@daemon_command.command("order", hidden=True)
@with_console
def order(console: Console) -> None:
    """Carry out the one order on stdin. The daemon's scheduler runs this."""
    if firing := console.call("carry_out", order=json.load(sys.stdin)):
        why = f": {' '.join(firing['why'].split())}" * (firing["status"] != "completed")
        console.tell(
            f"{time.strftime('%Y-%m-%d %H:%M:%S')} {firing['project']} is {firing['status']}{why}"
        )
