"""The `completion` command: a shell's script, and the answer that the script asks for on each Tab.

click works out what to offer. Users keep copies of the scripts in hooks/completion/, so `--line`
and the form of its answer must stay as they are.
"""

from collections.abc import Iterator

import click
from click.shell_completion import CompletionItem, ShellComplete, split_arg_string

from syncd.cli.commands import load_command
from syncd.cli.console import Console
from syncd.cli.options import with_console

_CURSOR = "\0"
_LEFT_TO_THE_SHELL = {"file": "files", "dir": "folders"}


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]), metavar="SHELL")
@click.option("--line", hidden=True, help="For the script: the command line up to the cursor.")
@with_console
def completion_command(console: Console, shell: str, line: str | None) -> None:
    """Print the completion script for bash, zsh or fish.

    For bash, put this in ~/.bashrc: eval "$(syncd completion bash)"
    """
    if line is None:
        from syncd.base.bundled import read_bundled

        script = read_bundled(f"hooks/completion/syncd.{shell}")
        console.emit_lines({"shell": shell, "script": script}, *script.splitlines())
    else:
        console.print(_answer_tab(console, shell, line))


def _answer_tab(console: Console, shell: str, line: str) -> Iterator[str]:
    """Yield `files`, `folders`, or `words` and then a line for each."""
    *words, prefix = split_arg_string(line + _CURSOR)
    prefix = prefix.removesuffix(_CURSOR)
    option = ""
    if prefix.startswith("--") and "=" in prefix:
        flag, _, prefix = prefix.partition("=")
        words.append(flag)
        option = f"{flag}="

    offers = _find_offers(console, words[1:], prefix)
    if offers and offers[0].type in _LEFT_TO_THE_SHELL:
        yield _LEFT_TO_THE_SHELL[offers[0].type]
        return
    yield "words"
    for offer in offers:
        if shell == "bash":
            yield offer.value.removeprefix(prefix)
        else:
            yield option + _format_with_help(offer, separator=":" if shell == "zsh" else "\t")


def _find_offers(console: Console, words: list[str], prefix: str) -> list[CompletionItem]:
    root = click.get_current_context().find_root().command
    completer = ShellComplete(root, {"obj": console}, "syncd", complete_var="")
    offers = completer.get_completions(words, prefix)
    # click offers the last option again only if it still lacks its value, which is then `prefix`.
    if prefix.startswith("-") and words and any(offer.value == words[-1] for offer in offers):
        return []
    return offers


def _format_with_help(offer: CompletionItem, separator: str) -> str:
    help_text = offer.help
    if offer.type == "command":
        help_text = load_command(offer.value).get_short_help_str(70)
    return f"{offer.value}{separator}{help_text}" if help_text else str(offer.value)
