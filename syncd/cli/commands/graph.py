"""The `graph` command."""

from typing import Any

import click

from syncd.cli.console import Console
from syncd.cli.options import (
    complete_names,
    format_option,
    project_option,
    with_console,
    worktree_option,
)
from syncd.cli.output.graph import render_graph
from syncd.core.render import diagrams
from syncd.operations import registry


@click.command("graph")
@click.argument("path", shell_complete=complete_names("path"))
@format_option("mermaid", "dot", help_text="How to draw it.")
@project_option
@worktree_option
@with_console
def graph_command(console: Console, output_format: str, **arguments: Any) -> None:
    """Draw a path, with its conditions and the project's place on it."""
    renderers = {
        "text": render_graph,
        "mermaid": diagrams.render_mermaid,
        "dot": diagrams.render_dot,
    }
    console.emit(console.ask(registry.graph, **arguments), renderers[output_format])
