"""Draw a chain as a graph, with the status of each contract."""

from syncd.base.hints import Hint, Option
from syncd.base.replies.graphs import Graph
from syncd.chains.status import load_chain
from syncd.core.engine.chain import ChainState
from syncd.core.engine.graph import build_chain_graph
from syncd.repo.checkout import Checkout


def draw_chain(checkout: Checkout, name: str) -> Graph:
    """Draw a chain as it is pinned, or as HEAD defines it if it has not started."""
    chain = load_chain(checkout, name)
    if chain.is_outdated:
        warning = f"this is {name} as it is pinned, and HEAD's differs; "
        checkout.warn(Hint(warning, Option("worktree"), " draws the file"))
    statuses = _label_contracts(chain.state) if chain.snapshot else {}
    graph = build_chain_graph(chain.definition, statuses, chain.state.unavailable)
    graph["status"] = chain.status if chain.snapshot else None
    return graph


def _label_contracts(state: ChainState) -> dict[str, str | None]:
    """Label each contract with its status. A pending one is ready, claimed, or has no label."""
    labels: dict[str, str | None] = {}
    labels |= dict.fromkeys(state.ready, "ready")
    labels |= dict.fromkeys(state.held, "claimed")
    labels |= {name: status for name, status in state.statuses.items() if status != "pending"}
    return labels
