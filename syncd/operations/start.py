"""The operation that starts a walk or a chain, or pins one anew."""

from collections.abc import Mapping

from syncd.base.assignment import require_unassigned
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Option
from syncd.base.replies.core import Position, Value
from syncd.chains.status import split_contract
from syncd.operations.contract_walks import add_contract
from syncd.operations.target import is_chain, require_not_chain
from syncd.repo.checkout import Checkout
from syncd.storage.index.definitions.queries import Definitions
from syncd.walks.log import append_to_project
from syncd.walks.position import build_position
from syncd.walks.refresh import refresh_walk
from syncd.walks.start import start_walk


def start(
    checkout: Checkout,
    path: str | None = None,
    *,
    set: Mapping[str, Value] | None = None,
    reason: str | None = None,
    refresh: bool = False,
    project: str | None = None,
    worktree: bool = False,
    as_agent: bool = False,
) -> Position:
    """Start a walk of `path`, or of the best path that applies, with `set` as its input.

    Leaving an unfinished walk takes a `reason`. `refresh` pins the current walk anew and keeps its
    place. `path` may name a chain.
    """
    require_unassigned(checkout.location, "start a walk")
    given = set or {}
    with checkout.refreshing_once():
        definitions = checkout.definitions(worktree)
        chain = _find_chain(checkout, definitions, path, project)
        if chain is None:
            require_not_chain(checkout, project)
            with append_to_project(checkout, project) as log:
                if refresh:
                    snapshot = refresh_walk(log, definitions, path, given, as_agent=as_agent)
                else:
                    snapshot = start_walk(log, definitions, path, given, reason, as_agent=as_agent)
                position = build_position(log, definitions, snapshot)
            return add_contract(checkout, position)

    from syncd.chains.start import start_chain

    if given:
        hint = Hint("leave ", Option("set"), " out")
        raise Refusal(Code.IS_A_CHAIN, f"{chain} is a chain, and has no state", hint)
    return start_chain(
        checkout,
        chain,
        refresh=refresh,
        worktree=worktree,
        has_reason=bool(reason),
        as_agent=as_agent,
    )


def _find_chain(
    checkout: Checkout, definitions: Definitions, path: str | None, project: str | None
) -> str | None:
    """Return the chain that the path names or, with no path, that the project names."""
    if path:
        name, _ = split_contract(path)
        return name if is_chain(checkout, name) or definitions.is_chain(name) else None
    return project if project is not None and is_chain(checkout, project) else None
