"""A symbol is something with a name. An occurrence is one place that spells that name."""

from typing import Literal, NamedTuple

from syncd.core.formats.pointers import KeyPath

SYMBOL_KINDS = ("directive", "helper", "path", "suite", "step", "contract", "key")
# A state key is never defined. It is set, cleared and read.
Role = Literal["defines", "uses", "sets", "clears", "reads"]


class SymbolFile(NamedTuple):
    """A file that may have names in it."""

    path: str
    kind: str  # A kind of definition, `config`, `cases` for YAML, or `rows` for other cases.
    name: str  # Of the definition. For a file of cases, of its suite.
    text: str
    subject: str = ""  # For a file of cases, the path that its suite tests.

    @property
    def document_kind(self) -> str:
        return "suite" if self.kind in ("cases", "rows") else self.kind


class Symbol(NamedTuple):
    """Something with a name: a definition of any kind, a `step`, a `contract` or a `key`.

    The owner of a step or a contract is its path. A project's keys have none. A key that only
    a trigger's firing has is owned by that directive.
    """

    kind: str
    name: str
    owner: str = ""


class Use(NamedTuple):
    """A name in a document."""

    symbol: Symbol
    role: Role
    pointer: KeyPath
    within: tuple[int, int] | None = None  # Its start and end, if it is only a part of the text.
    on_key: bool = False  # It is the key at the pointer, and not the value.
    # In CALL.STEP, the calls before the step. They lead from `symbol.owner` to its own path.
    via: tuple[str, ...] = ()
    # It is the id of a step that has no `id`, so this text also names a directive or a path.
    is_default_id: bool = False
    is_placeholder: bool = False  # It stands in ${...}.

    @property
    def is_skill(self) -> bool:
        return self.pointer[-1:] == ("skill_used",) and self.role == "uses"


class Occurrence(NamedTuple):
    """A name in a file, between two offsets of its text.

    A definition is named by its file, so it occurs at the start, and has no width.
    """

    file: str
    start: int
    end: int
    use: Use

    @property
    def symbol(self) -> Symbol:
        return self.use.symbol

    @property
    def role(self) -> Role:
        return self.use.role


def format_symbol(symbol: Symbol) -> str:
    """Spell a symbol as a command takes it."""
    is_in_path = symbol.kind in ("step", "contract")
    return f"{symbol.owner}/{symbol.name}" if is_in_path else symbol.name


def describe_symbol(symbol: Symbol) -> str:
    return f"{symbol.kind} `{format_symbol(symbol)}`"
