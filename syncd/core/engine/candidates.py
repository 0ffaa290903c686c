"""Which paths apply, and which directives are on offer."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from syncd.base.replies.core import Option
from syncd.core.definitions.conditions.model import ALWAYS, Condition, keys_of, settled
from syncd.core.definitions.state import State

STARTING_TYPES = ("user_override", "canonical", "maintenance")


class Candidate(NamedTuple):
    """A path, as far as choosing one needs it."""

    name: str
    description: str
    path_type: str
    confidence: float
    entry_directive: str
    condition: Condition


class Link(NamedTuple):
    directive: str
    description: str
    relation: str
    when: Condition
    priority: int


def applicable(
    paths: Iterable[Candidate], state: State, types: Sequence[str] = STARTING_TYPES
) -> list[Candidate]:
    """The best first."""
    found = [path for path in paths if path.path_type in types and path.condition.holds(state)]
    return sorted(
        found, key=lambda path: (types.index(path.path_type), -path.confidence, path.name)
    )


def path_option(path: Candidate) -> Option:
    return {
        "directive": path.entry_directive,
        "path": path.name,
        "relation": path.path_type,
        "description": path.description,
    }


def offered(links: Iterable[Link], state: State) -> list[Option]:
    """Those that hold, then those that hang on keys not yet set. Within each: by priority, then as given."""
    options: list[Option] = []
    for link in links:
        holds = link.when.holds(state)
        if not holds and settled(link.when, state) is not None:
            continue
        option: Option = {
            "directive": link.directive,
            "description": link.description,
            "relation": link.relation,
            "priority": link.priority,
            "holds": holds,
        }
        if link.when is not ALWAYS:
            option["when"] = str(link.when)
        if not holds:
            option["needs"] = [key for key in keys_of(link.when) if key not in state]
        options.append(option)
    return sorted(options, key=lambda option: (not option["holds"], -option["priority"]))
