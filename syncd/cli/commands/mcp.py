"""The `mcp` command. The SDK is slow to import, so what may fail is done before."""

import sys
from contextlib import closing

import click

from syncd.base.loopback import listen
from syncd.cli.console import Console
from syncd.cli.interrupts import clean_up, die_on_interrupt
from syncd.cli.options import with_console


@click.command("mcp")
@click.option(
    "--http",
    "port",
    metavar="PORT",
    type=click.IntRange(0, 65535),
    help="Serve Streamable HTTP on 127.0.0.1, behind a bearer token. 0 picks a free port.",
)
@with_console
def mcp_command(console: Console, port: int | None) -> None:
    """Serve this repository to an agent over MCP.

    It speaks on stdin and stdout, and is started by the agent's client; `syncd init --agent` sets
    that up. With --http, it prints its URL and the name of the file that holds the token.
    """
    if port is None:
        _serve_stdio(console)
    else:
        _serve_http(console, port)


def _serve_stdio(console: Console) -> None:
    location = console.location
    from syncd.mcp.server import Server

    if sys.stdin.isatty():
        console.tell(
            "Waiting for an MCP client on stdin."
            " `syncd init --agent CLIENT` sets one up; Ctrl-C ends this."
        )
    die_on_interrupt()
    with closing(Server(location)) as server:
        server.run()


def _serve_http(console: Console, port: int) -> None:
    from syncd.mcp.token import load_token, token_file

    file = token_file(console.location)
    token = load_token(file)
    from syncd.mcp import http
    from syncd.mcp.server import Server

    with listen(port, "http") as listener, closing(Server(console.location)) as server:
        url = http.format_url(listener)
        reply = {"url": url, "token_file": file}
        console.emit_lines(reply, f"Serving {url}", f"The bearer token is in {file}")
        try:
            http.serve(server, listener, token)
        except KeyboardInterrupt:
            clean_up()  # Closing the server waits for its calls, and a gate may take minutes.
            raise
