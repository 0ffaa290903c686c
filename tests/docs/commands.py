"""The command reference, from click's own description of each command."""

import inspect

import click

from syncd.cli.main import syncd
from tests.docs.pages import table

# Every command takes these, and the page describes them once.
_COMMON = ("-C", "--json", "--help")


def contexts(command=syncd, name="syncd", parent=None):
    """One for each command and group, at any depth."""
    if command.hidden:
        return
    context = click.Context(command, parent, name)
    if parent:
        yield context
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from contexts(command.get_command(context, child), child, context)


def command_reference():
    return "\n\n".join(map(_section, contexts()))


def _section(context):
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    parts = [f"### {context.command_path}", f"`{usage}`", inspect.cleandoc(command.help)]
    options = [
        one
        for one in command.params
        if isinstance(one, click.Option) and one.opts[0] not in _COMMON
    ]
    if records := [record for option in options if (record := option.get_help_record(context))]:
        parts.append(
            table(
                ("Option", "Meaning"),
                [(f"`{flag}`", " ".join(text.split())) for flag, text in records],
            )
        )
    return "\n\n".join(parts)
