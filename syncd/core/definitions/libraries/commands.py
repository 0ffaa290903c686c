"""The commands in a definition, and which of their words name files."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from syncd.core.definitions.commands.scripts import SCRIPT_REACH, UNDER_THE_ROOT, find_scripts
from syncd.core.definitions.constants import GATE_ASSERTION_ROUTES, SUITE_ASSERTION_ROUTES
from syncd.core.definitions.documents import Document, select, skip_negations
from syncd.core.definitions.libraries.shell_scripts import find_shell_code, list_scripts_in_code


class CommandUse(NamedTuple):
    holder: Document  # The map that has the key `command`.
    is_check: bool
    starts_at_top: bool  # A suite's commands start in a case's folder instead.

    def list_scripts(self) -> list[str]:
        """List the words that may be scripts. A check's later ones are the work that it checks."""
        words = self.holder["command"]
        scripts = find_scripts(words, SCRIPT_REACH if self.is_check else None)
        code = self.find_shell_code()
        if code is not None:
            scripts += list_scripts_in_code(words[code])
        return scripts

    def find_shell_code(self) -> int | None:
        """Return the position of a shell's code, if that names the repository's files."""
        return find_shell_code(self.holder["command"]) if self.starts_at_top else None

    def list_rooted_files(self) -> list[str]:
        """List the files that are written as $SYNCD_ROOT/FILE."""
        return [file for word in self.holder["command"] for file in UNDER_THE_ROOT.findall(word)]


def list_checks(document: Document) -> Iterator[Document]:
    """Yield each assertion of a gate or a suite, without its negations."""
    return _list_checks_at(document, (*GATE_ASSERTION_ROUTES, *SUITE_ASSERTION_ROUTES))


def _list_checks_at(document: Document, routes: Iterable[str]) -> Iterator[Document]:
    for route in routes:
        for _, written in select(document, route):
            _, check = skip_negations(written)
            if isinstance(check, dict):
                yield check


def list_command_uses(document: Document) -> list[CommandUse]:
    uses = []
    for check in _list_checks_at(document, GATE_ASSERTION_ROUTES):
        uses.append(CommandUse(check, is_check=True, starts_at_top=True))
    for check in _list_checks_at(document, SUITE_ASSERTION_ROUTES):
        uses.append(CommandUse(check, is_check=True, starts_at_top=False))
    uses.append(CommandUse(document.get("run", {}), is_check=False, starts_at_top=True))
    uses.append(CommandUse(document.get("subject", {}), is_check=False, starts_at_top=False))
    return [use for use in uses if _has_command(use.holder)]


def _has_command(holder: Any) -> bool:
    """A broken definition may have anything there."""
    words = holder.get("command") if isinstance(holder, dict) else None
    return isinstance(words, list) and all(isinstance(word, str) for word in words)
