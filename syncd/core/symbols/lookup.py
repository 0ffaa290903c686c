"""Finds the symbol that a person means by a name."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import did_you_mean
from syncd.core.definitions.constants import KINDS
from syncd.core.symbols.model import SYMBOL_KINDS, Symbol, format_symbol
from syncd.core.symbols.new_names import require_readable
from syncd.core.symbols.table import SymbolTable


def look_up_symbol(table: SymbolTable, name: str, kind: str | None) -> Symbol:
    """Find a symbol. A step is PATH/STEP or PATH/CALL.STEP, and a contract is CHAIN/CONTRACT."""
    if kind is not None and kind not in SYMBOL_KINDS:
        hint = f"use one of: {', '.join(SYMBOL_KINDS)}"
        raise UsageError(Code.BAD_ARGUMENT, f"there is no kind `{kind}`", hint)
    candidates = [each for each in _list_readings(table, name) if kind in (None, each.kind)]
    found = [symbol for symbol in candidates if _exists(table, symbol)]
    if len(found) > 1:
        kinds = " and a ".join(symbol.kind for symbol in found)
        raise UsageError(Code.USAGE, f"`{name}` is a {kinds}", "give the kind that you mean")
    if found:
        return found[0]
    for symbol in candidates:
        require_readable(table, symbol)
    raise _refuse_unknown(table, name, kind)


def _list_readings(table: SymbolTable, name: str) -> list[Symbol]:
    path, slash, row = name.partition("/")
    if not slash:
        return [Symbol(kind, name) for kind in (*KINDS, "key")]
    *calls, row = row.split(".")
    for call in calls:
        path = table.find_callee(path, call) or ""
    return [Symbol("step", row, path), Symbol("contract", row, path)]


def _exists(table: SymbolTable, symbol: Symbol) -> bool:
    return bool(table.find(symbol) if symbol.kind == "key" else table.find_definitions(symbol))


def _refuse_unknown(table: SymbolTable, name: str, kind: str | None) -> Refusal:
    path, slash, _ = name.partition("/")
    known = [file.name for file in table.files.values() if file.kind in KINDS]
    if slash:
        rows = [each.symbol for each in table.list_in_path(path) if each.role == "defines"]
        known = list(map(format_symbol, rows))
    advice = (
        "name a definition or a state key, a step as PATH/STEP, or a contract as CHAIN/CONTRACT"
    )
    hint = did_you_mean(name, [other for other in known if other != name], advice)
    return Refusal(Code.NOT_FOUND, f"there is no {kind or 'name'} `{name}` in the work tree", hint)
