"""Shell completion: the scripts, and the answer that they ask for on each Tab."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import click
from click.shell_completion import split_arg_string

from syncd.cli.console import Console, with_console

_CURSOR = "\0"
_FILES = {"FILE", "FILE...", "SOURCE...", "LABELS"}
# What an argument or an option's value names, by the command and the parameter.
_NAMES = {
    "start path": "path",
    "graph path": "path",
    "done step": "step contract",
    "resolve step": "step contract",
    "claim chain": "chain contract",
    "coverage chain": "chain",
    "plan specification": "directive",
    "next from_": "directive",
    "activate name": "directive",
    "deactivate name": "directive",
    "fire name": "directive",
    "eval suites": "suite",
    "compare suite": "suite",
    "failures suite": "suite",
    "report suite": "suite",
    "show name": "directive helper path suite",
    "log name": "directive helper path suite",
}
# These take other spellings too, so they are no click.Choice.
_WORDS = {
    "list kind": "directives paths chains helpers suites automations projects walks",
    "find kind": "directives paths helpers suites",
    "init agents": "claude cursor codex vscode",
    "init ci": "github gitlab",
    "review fail_on": "worse regressed stale weakened none",
}


class _Place(NamedTuple):
    """Where the words before the cursor lead."""

    context: click.Context
    parameter: click.Parameter | None  # what the next word is a value of, unless it is an option
    takes_options: bool
    folder: str


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]), metavar="SHELL")
@click.option("--line", hidden=True, help="For the script: the command line up to the cursor.")
@with_console
def completion_command(console: Console, shell: str, line: str | None) -> None:
    """Print the completion script for bash, zsh or fish.

    For bash, put this in ~/.bashrc: eval "$(syncd completion bash)"
    """
    if line is None:
        from syncd.base.bundled import bundled

        script = (bundled("hooks") / "completion" / f"syncd.{shell}").read_text("utf-8")
        console.emit({"shell": shell, "script": script}, lambda _: script.splitlines())
    else:
        root = click.get_current_context().find_root()
        console.print(_answer(root, shell, line, console.folder))


def _answer(root: click.Context, shell: str, line: str, folder: str) -> Iterator[str]:
    """`files`, `folders`, or `words` and then a line for each."""
    *before, word = split_arg_string(line + _CURSOR)
    word, option = word.removesuffix(_CURSOR), ""
    if word.startswith("--") and "=" in word:
        option, _, word = word.partition("=")
        before.append(option)
        option += "="
    place = _follow(root, before[1:], folder)
    if place.takes_options and word.startswith("-"):
        offers = _options(place.context)
    elif place.parameter is None:
        offers = _commands(place.context, word, with_help=shell != "bash")
    elif (shown := place.parameter.metavar or place.parameter.human_readable_name) in (
        *_FILES,
        "DIR",
    ):
        yield "folders" if shown == "DIR" else "files"
        return
    else:
        offers = dict.fromkeys(_values(place.context, place.parameter, place.folder), "")
    yield "words"
    for offer, meaning in offers.items():
        if offer.startswith(word):
            separator = ":" if shell == "zsh" else "\t"
            yield (
                offer[len(word) :]
                if shell == "bash"
                else option + offer + (meaning and separator + meaning)
            )


def _follow(context: click.Context, words: list[str], folder: str) -> _Place:
    waiting: click.Parameter | None = None
    given, takes_options = 0, True
    for word in words:
        if waiting:
            if "-C" in waiting.opts:
                folder = os.path.join(folder, os.path.expanduser(word))
            waiting = None
        elif takes_options and word == "--":
            takes_options = False
        elif takes_options and word.startswith("-"):
            options = (one for one in context.command.params if isinstance(one, click.Option))
            waiting = next((one for one in options if word in one.opts and not one.is_flag), None)
        elif isinstance(context.command, click.Group):
            command = context.command.get_command(context, word) or click.Command(
                word, add_help_option=False
            )
            context = click.Context(command, context, word)
        else:
            given += 1
    arguments = (one for one in context.command.params if isinstance(one, click.Argument))
    argument = next(
        (one for number, one in enumerate(arguments) if number == given or one.nargs < 0), None
    )
    return _Place(context, waiting or argument, takes_options and not waiting, folder)


def _options(context: click.Context) -> dict[str, str]:
    options = (
        one
        for one in context.command.get_params(context)
        if isinstance(one, click.Option) and not one.hidden
    )
    return {flag: one.help or "" for one in options for flag in (*one.opts, *one.secondary_opts)}


def _commands(context: click.Context, start: str, with_help: bool) -> dict[str, str]:
    group = context.command
    if not isinstance(group, click.Group):
        return {}
    names = [name for name in group.list_commands(context) if name.startswith(start)]
    if context.parent is None and not with_help:
        return dict.fromkeys(names, "")  # This spares importing every command.
    commands = {name: group.get_command(context, name) for name in names}
    return {
        name: one.get_short_help_str(70) for name, one in commands.items() if one and not one.hidden
    }


def _values(context: click.Context, parameter: click.Parameter, folder: str) -> list[str]:
    if isinstance(parameter.type, click.Choice):
        return list(map(str, parameter.type.choices))
    key = f"{context.info_name} {parameter.name}"
    if key in _NAMES:
        from syncd.cli.commands.completion_names import names_in

        return names_in(folder, _NAMES[key].split())
    return _WORDS.get(key, "").split()
