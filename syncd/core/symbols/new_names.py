"""Decides what a rename gives a new name, and refuses a name that will not do."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.core.definitions.conditions.parse_text import find_key_spans
from syncd.core.definitions.constants import END, KINDS
from syncd.core.definitions.layout import NAME, NAME_RULE
from syncd.core.definitions.libraries.pins import split_name
from syncd.core.definitions.state import KEY_RULE, is_key, is_project_key
from syncd.core.symbols.model import Symbol, describe_symbol
from syncd.core.symbols.table import SymbolTable


def require_renamable(table: SymbolTable, symbol: Symbol) -> None:
    """Refuse a symbol that is not there, or whose name is not this repository's to choose."""
    if symbol.kind == "key" and symbol.owner:
        message = f"`{symbol.name}` comes from the event or the poll that fires {symbol.owner}"
        raise Refusal(Code.CANNOT_EDIT, message, "change it where it comes from, and then here")
    if symbol.kind == "key":
        files = [table.files[occurrence.file] for occurrence in table.find(symbol)]
        holders = [file.name for file in files]
    else:
        holders = [symbol.owner or symbol.name] if table.find_definitions(symbol) else []
    if not holders:
        require_readable(table, symbol)
        message = f"there is no {describe_symbol(symbol)}"
        raise Refusal(Code.NOT_FOUND, message, "only what exists can be renamed")
    for holder in holders:
        library, _ = split_name(holder)
        if library:
            raise Refusal(
                Code.CANNOT_EDIT,
                f"cannot rename the {describe_symbol(symbol)}: it is in the library `{library}`",
                "rename it in the library's repository, and then update the library",
            )


def require_readable(table: SymbolTable, symbol: Symbol) -> None:
    """Refuse if a file may have the name, and is too broken to tell."""
    for file in table.list_candidates(symbol):
        table.list_in_file(file.path)
        problem = table.unreadable.get(file.path)
        if problem:
            line = problem.place[0] if problem.place else 1
            message = (
                f"{file.path}:{line} cannot be read, and may use `{symbol.name}`: {problem.message}"
            )
            raise Refusal(Code.BROKEN_DEFINITION, message, problem.hint)


def choose_new_names(table: SymbolTable, symbol: Symbol, new_name: str) -> dict[Symbol, str]:
    """Return the symbol's new name, and those of the steps whose ids follow it."""
    _require_valid(symbol, new_name)
    require_readable(table, symbol)
    _require_free(table, symbol._replace(name=new_name))
    new_names = {symbol: new_name}
    if symbol.kind not in KINDS or new_name == END:
        return new_names
    places = {(occurrence.file, occurrence.use.pointer) for occurrence in table.find(symbol)}
    for file in sorted({file for file, _ in places}):
        for other in table.list_in_file(file):
            is_its_step = other.use.is_default_id and (file, other.use.pointer) in places
            # Where another step has that id, this one keeps its old one.
            if is_its_step and not table.find_definitions(other.symbol._replace(name=new_name)):
                new_names[other.symbol] = new_name
    return new_names


def _require_valid(symbol: Symbol, new_name: str) -> None:
    rule = _find_broken_rule(symbol, new_name)
    if rule:
        raise UsageError(Code.BAD_ARGUMENT, f"`{new_name}` cannot name this {symbol.kind}", rule)


def _find_broken_rule(symbol: Symbol, new_name: str) -> str | None:
    if symbol.kind != "key":
        if new_name == END and symbol.kind not in KINDS:
            return "`end` is reserved; choose another id"
        return None if NAME.fullmatch(new_name) else NAME_RULE
    if not is_key(new_name):
        return KEY_RULE
    if not find_key_spans(new_name):
        return "that word has a meaning of its own in a condition"
    if is_project_key(new_name) != is_project_key(symbol.name):
        return "a `project.` key outlasts its walk, so start both names with that or neither"
    return None


def _require_free(table: SymbolTable, wanted: Symbol) -> None:
    taken = table.find(wanted) if wanted.kind == "key" else table.find_definitions(wanted)
    if taken:
        message = f"there is already a {describe_symbol(wanted)}, in {taken[0].file}"
        raise Refusal(Code.NAME_TAKEN, message, "choose another name")
