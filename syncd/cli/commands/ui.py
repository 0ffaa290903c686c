"""The `ui` command."""

import secrets
from contextlib import closing, suppress

import click

from syncd.base.actor import name_actor
from syncd.base.loopback import LOOPBACK, listen
from syncd.cli.console import Console
from syncd.cli.interrupts import termination_as_interrupt
from syncd.cli.options import with_console


@click.command("ui")
@click.option(
    "--port",
    metavar="PORT",
    type=click.IntRange(0, 65535),
    default=7962,
    show_default=True,
    help="The port on 127.0.0.1. 0 picks a free one.",
)
@with_console
def ui_command(console: Console, port: int) -> None:
    """Watch, judge and approve in a browser.

    It serves this repository on 127.0.0.1 until Ctrl-C, and prints its URL first. Whoever has that
    URL can read the records and act in your name.
    """
    location = console.location
    token = secrets.token_urlsafe(24)
    # Being told to end is how this command finishes, so it is no failure.
    with suppress(KeyboardInterrupt), termination_as_interrupt(), listen(port, "port") as listener:
        port = listener.getsockname()[1]
        url = f"http://{LOOPBACK}:{port}/?token={token}"
        console.emit_lines({"url": url}, url)
        console.remark("Open that in a browser. Ctrl-C ends this.")
        agent = name_actor(location)
        if agent:
            console.warn(
                f"what is decided there is recorded as {agent}, and not as you; "
                "to act in your own name, start this from your own terminal"
            )

        # These are slow to import. A request that comes meanwhile waits at the port.
        from syncd.web.app import serve
        from syncd.web.site import Site

        with closing(Site(location, port, token)) as site:
            serve(site, listener)
