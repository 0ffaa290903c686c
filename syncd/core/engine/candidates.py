"""Which paths apply, and which directives are on offer."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from syncd.base.replies.core import Option
from syncd.core.definitions.conditions.model import (
    ALWAYS,
    Condition,
    evaluate_partly,
    list_condition_keys,
)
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
    """A directive that may be offered as the next thing to do."""

    directive: str
    description: str
    relation: str
    when: Condition
    priority: int


def rank_applicable(
    paths: Iterable[Candidate], state: State, types: Sequence[str] = STARTING_TYPES
) -> list[Candidate]:
    """Return the paths of these types that apply in `state`, the best first."""

    def rank(path: Candidate) -> tuple[int, float, str]:
        return types.index(path.path_type), -path.confidence, path.name

    matching = [path for path in paths if path.path_type in types and path.condition.holds(state)]
    return sorted(matching, key=rank)


def path_option(path: Candidate) -> Option:
    return {
        "directive": path.entry_directive,
        "path": path.name,
        "relation": path.path_type,
        "description": path.description,
    }


def offer_links(links: Iterable[Link], state: State) -> list[Option]:
    """Return the links that hold, then those that hang on keys that are not set yet.

    Each of the two groups is in order of priority, and otherwise as given.
    """
    options = []
    for link in links:
        holds = link.when.holds(state)
        if holds or evaluate_partly(link.when, state) is None:
            options.append(_link_option(link, state, holds=holds))
    return sorted(options, key=lambda option: (not option["holds"], -option["priority"]))


def _link_option(link: Link, state: State, *, holds: bool) -> Option:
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
        option["needs"] = [key for key in list_condition_keys(link.when) if key not in state]
    return option
