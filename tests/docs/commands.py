"""The command reference, from click's own description of each command."""

import inspect

import click

from syncd.cli.main import syncd
from tests.docs.pages import table

# Every command takes these, and the page describes them once.
_COMMON = ("-C", "--json", "--help")


def contexts(command=syncd, name="syncd", parent=None):
    """Yield a context for each command and group, at any depth."""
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
    rows = []
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden and option.opts[0] not in _COMMON:
            flag, meaning = option.get_help_record(context)
            rows.append((f"`{flag}`", " ".join(meaning.split())))
    if rows:
        parts.append(table(("Option", "Meaning"), rows))
    return "\n\n".join(parts)
