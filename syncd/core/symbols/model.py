"""A symbol is something with a name. An occurrence is one place that spells that name."""

from typing import Literal, NamedTuple

from syncd.core.formats.problems import KeyPath

# A state key is never defined. It is set, cleared and read.
Role = Literal["defines", "uses", "sets", "clears", "reads"]


class Symbol(NamedTuple):
    """Its kind is a kind of definition, `step`, `contract` or `key`.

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
