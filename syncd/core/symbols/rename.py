"""Plans a rename: the one planner behind the command and the editor."""

import posixpath
import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.definitions.constants import KINDS
from syncd.core.formats.yaml.write import format_yaml
from syncd.core.symbols.edits import plan_edits
from syncd.core.symbols.model import Symbol
from syncd.core.symbols.new_names import choose_new_names, require_renamable
from syncd.core.symbols.rewrite import TextEdit
from syncd.core.symbols.table import SymbolTable


class RenamePlan(NamedTuple):
    """What a rename changes. Files are edited under their old names, and moved after that."""

    new_names: dict[Symbol, str]
    edits: dict[str, list[TextEdit]]
    moves: dict[str, str]
    new_files: dict[str, str]  # The text of each.


def plan_rename(catalog: Catalog, table: SymbolTable, symbol: Symbol, new_name: str) -> RenamePlan:
    """Work out all the changes. Raises Refusal or UsageError if any cannot be made."""
    require_renamable(table, symbol)
    new_names = choose_new_names(table, symbol, new_name)
    plan = RenamePlan(new_names, {}, {}, {})
    for file in table.list_candidates(symbol):
        edits = plan_edits(table, file, new_names)
        if edits:
            plan.edits[file.path] = edits
    if symbol.kind not in KINDS:
        return plan

    entry = catalog.names[symbol.kind][symbol.name]
    if entry.is_included:
        # Clients find such a file by where it lies. So it stays, and YAML gives it the name.
        link_file = catalog.layout.file_for(entry.kind, new_name)
        plan.new_files[link_file] = format_yaml(entry.describe_link())
    else:
        plan.moves[entry.file] = _choose_file(entry, new_name)
    return plan


def list_mentions(
    table: SymbolTable, plan: RenamePlan, symbol: Symbol
) -> Iterator[tuple[str, int]]:
    """Yield each file and line on which prose, a comment or a command still has the old name."""
    word = re.compile(rf"(?<![\w.-]){re.escape(symbol.name)}(?![\w-]|\.\w)")
    for file in table.list_candidates(symbol):
        names = {occurrence.start for occurrence in table.list_in_file(file.path) if occurrence.end}
        line_ends = list_line_ends(file.text)
        added_lines = [edit.end for edit in plan.edits.get(file.path, ()) if "\n" in edit.text]
        lines = set()
        for match in word.finditer(file.text):
            if match.start() not in names:
                old_line = bisect(line_ends, match.start()) + 1
                lines.add(old_line + bisect(added_lines, match.start()))
        yield from ((plan.moves.get(file.path, file.path), line) for line in sorted(lines))


def list_line_ends(text: str) -> list[int]:
    """List the offset just past each line end."""
    return [match.end() for match in re.finditer("\n", text)]


def _choose_file(entry: Entry, new_name: str) -> str:
    if entry.target != entry.file:
        message = f"cannot rename {entry.file}: it is a link"
        raise Refusal(Code.CANNOT_EDIT, message, "replace it with what it leads to")
    folder, file = posixpath.split(entry.file)
    return posixpath.join(folder, new_name + file.removeprefix(entry.name))
