"""Translates the placeholders of a command, and keeps other text from being run as one."""

import re
from typing import NamedTuple

from syncd.core.export.items import Item


class Dialect(NamedTuple):
    """What a client fills in when a command is invoked."""

    arguments: str | None = None
    shell: str | None = None  # A pattern for what it replaces with a command's output.
    has_positions: bool = False
    variables: str | None = None  # A pattern for whatever else it fills in.


CLAUDE = Dialect("$ARGUMENTS", r"(?<!\S)!(?=`)|(?<=```)!", has_positions=True)
OPENCODE = Dialect("$ARGUMENTS", r"!(?=`[^`]+`)", has_positions=True)
GEMINI = Dialect("{{args}}", r"[!@](?=\{)")
VSCODE = Dialect("${input:arguments}", variables=r"\$\{(?:input:|file|select|workspaceFolder)")
PLAIN = Dialect()

_BY_FOLDER = {".claude": CLAUDE, ".opencode": OPENCODE, ".gemini": GEMINI}
_IN_WORDS = "the text that the user gave with this command"


def translate(item: Item, text: str, dialect: Dialect) -> tuple[str, list[str]]:
    """Return a command's or a skill's text for a client, and what is lost."""
    origin = PLAIN
    if item.kind.role in ("command", "skill"):
        origin = _BY_FOLDER.get(item.kind.client_folder, PLAIN)
    if item.kind.pattern.endswith(".prompt.md"):
        origin = VSCODE
    if origin is dialect:
        return text, []

    losses = []
    if item.role == "command" and origin.arguments and origin.arguments in text:
        text = text.replace(origin.arguments, dialect.arguments or f"({_IN_WORDS})")
    if item.role == "command" and origin.has_positions and re.search(r"\$\d", text):
        losses.append("does not fill in numbered arguments in the same way")
    if origin.variables and re.search(origin.variables, text):
        losses.append("does not fill in the `${...}` variables in its text")
    if origin.shell and re.search(origin.shell, text):
        losses.append("does not run the shell commands in its text")
    if dialect.shell and re.search(dialect.shell, text):
        text = re.sub(dialect.shell, r"\g<0> ", text)
        losses.append("would run part of its text as a command, so a space was put in")
    return text, losses


def point_to_files(item: Item, text: str) -> str:
    """Say where a skill's files are, for a place that gets no copies of them."""
    if not item.skill_files:
        return text
    folder = item.file.rpartition("/")[0] or "."
    return f"{text}\nThe files that this names are in `{folder}/`.\n"
