"""The `lsp` command."""

import sys

import click

from syncd.cli.console import Console
from syncd.cli.interrupts import die_on_interrupt
from syncd.cli.options import with_console


@click.command("lsp")
@click.option("--stdio", is_flag=True, help="Change nothing. Some editors always pass this.")
@with_console
def lsp_command(console: Console, stdio: bool) -> None:
    """Check definitions in an editor, as you type.

    This is a language server, which the editor starts. It speaks on stdin and stdout, and serves
    each file from the repository that the file is in.
    """
    from syncd.lsp.server import serve

    if sys.stdin.isatty():
        console.tell("Waiting for an editor on stdin. Ctrl-C ends this.")
    die_on_interrupt()
    serve()
