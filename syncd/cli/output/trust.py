"""Renders the commands and endpoints that need a user's approval."""

from collections.abc import Iterator

from syncd.base.replies.evals import Approval
from syncd.base.wording import counted, some
from syncd.cli.output.style import escape


def render_approvals(approvals: list[Approval]) -> Iterator[str]:
    """Render each, and whether it is approved."""
    for approval in approvals:
        status = "approved" if approval["approved"] else "not approved"
        yield from _render_approval(approval, lead=f"{status:14}")


def render_requests(approvals: list[Approval]) -> Iterator[str]:
    """Render what the user is asked to approve."""
    for approval in approvals:
        yield from _render_approval(approval)


def _render_approval(approval: Approval, lead: str = "") -> Iterator[str]:
    yield f"{lead}{approval['kind']}: {_flatten(approval['what'])}"
    yield f"    used by {some(approval['used_by'])}"
    inputs = approval["inputs"]
    if inputs:
        yield f"    depends on {counted(len(inputs), 'file')}: {_flatten(some(inputs))}"
    if approval["changed"]:
        yield f"    changed since you approved it: {_flatten(some(approval['changed']))}"


def _flatten(text: str) -> str:
    """Escape line breaks, so that one in an argument cannot pass for another entry."""
    return escape(text).replace("\n", "\\n")
