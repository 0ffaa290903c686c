"""The commands in a definition, and which of their words name files."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from syncd.core.definitions.commands.scripts import SCRIPT_REACH, UNDER_THE_ROOT, find_scripts
from syncd.core.definitions.documents import Document, select

_CHECK_ROUTES = (
    "acceptance_criteria.*.check",
    "steps.*.acceptance_criteria.*.check",
    "contracts.*.acceptance_criteria.*.check",
    "assertions.*",
    "cases.*.assertions.*",
)


class CommandUse(NamedTuple):
    holder: Document  # The map that has the key `command`.
    is_check: bool

    def list_scripts(self) -> list[str]:
        """List the words that may be scripts. A check's later ones are the work that it checks."""
        return find_scripts(self.holder["command"], SCRIPT_REACH if self.is_check else None)

    def list_rooted_files(self) -> list[str]:
        """List the files that are written as $SYNCD_ROOT/FILE."""
        return [file for word in self.holder["command"] for file in UNDER_THE_ROOT.findall(word)]


def list_checks(document: Document) -> Iterator[Document]:
    """Yield each assertion of a gate or a suite, without its negations."""
    for route in _CHECK_ROUTES:
        for _, written in select(document, route):
            check = written
            while isinstance(check, dict) and "not" in check:
                check = check["not"]
            if isinstance(check, dict):
                yield check


def list_command_uses(document: Document) -> list[CommandUse]:
    uses = [CommandUse(check, is_check=True) for check in list_checks(document)]
    uses += [CommandUse(document.get(key, {}), is_check=False) for key in ("run", "subject")]
    return [use for use in uses if _has_command(use.holder)]


def _has_command(holder: Any) -> bool:
    """A broken definition may have anything there."""
    words = holder.get("command") if isinstance(holder, dict) else None
    return isinstance(words, list) and all(isinstance(word, str) for word in words)
