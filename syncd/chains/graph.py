"""Draw a chain as a graph, with the status of each contract."""

from syncd.base.replies.graphs import Graph
from syncd.chains.status import load_chain
from syncd.core.engine.graph import chain_graph, graph_of
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import any_path_documents


def draw_chain(checkout: Checkout, name: str, worktree: bool = False) -> Graph:
    """As it is pinned, once it has started."""
    if worktree:
        return graph_of(*any_path_documents(checkout.definitions(worktree), name), {})
    laid = load_chain(checkout, name)
    board = laid.board
    if laid.is_outdated:
        checkout.warn(
            f"this is {name} as it is pinned, and HEAD's differs; --worktree draws the file"
        )
    statuses: dict[str, str | None] = {
        one: status for one, status in board.statuses.items() if status != "pending"
    }
    statuses = dict.fromkeys(board.ready, "ready") | dict.fromkeys(board.held, "claimed") | statuses
    drawn = chain_graph(board.chain, statuses if laid.snapshot else {}, board.unavailable)
    drawn["status"] = board.overall[0] if laid.snapshot else None
    return drawn


graph_of_chain = draw_chain  # RENAMED
