"""Renders a new proposal, and how the others stand."""

import shlex
from collections.abc import Iterator

from syncd.base.replies.proposals import ProposalState, Proposed
from syncd.cli.output.diagnostics import render_diagnostic

_BRANCH_LEADS = {"created": "Proposed on", "updated": "Updated", "unchanged": "Already proposed on"}
_REQUEST_LEADS = {
    "created": "Opened",
    "found": "Its request is",
    "link": "There is no token, so open the request at",
}
_COPIES_ARE_IN_THE_WAY = "git will not pull over your uncommitted copies. Set them aside first:"


def render_proposal(proposal: Proposed, top: str) -> Iterator[str]:
    for diagnostic in proposal["diagnostics"]:
        yield from render_diagnostic(diagnostic)
        yield ""
    lead = _BRANCH_LEADS[proposal["action"]]
    yield f"{lead} {proposal['branch']} ({proposal['commit'][:10]}), for {proposal['base']}:"
    for line in proposal["changes"] or proposal["files"]:
        yield f"  {line}"
    if proposal["remote"] is None:
        yield "Run it again with --push to open the merge request."
        return

    yield f"Pushed to {proposal['remote']}."
    request = proposal["request"]
    if request:
        yield f"{_REQUEST_LEADS[request['action']]} {request['url']}"
    if proposal["copies"]:
        yield f"Once it is merged, {_COPIES_ARE_IN_THE_WAY}"
        yield _format_pull_command(top, proposal["copies"])


def render_proposal_states(proposals: list[ProposalState], top: str) -> Iterator[str]:
    if not proposals:
        yield "There are no proposals."
    merged_copies = set()
    for proposal in proposals:
        source = proposal["url"] or f"from {proposal['source']}"
        yield f"{proposal['state']:6}  {proposal['branch']}  {proposal['title']}  ({source})"
        if proposal["state"] == "merged":
            merged_copies.update(proposal["copies"])
    if merged_copies:
        yield _COPIES_ARE_IN_THE_WAY
        yield _format_pull_command(top, sorted(merged_copies))


def _format_pull_command(top: str, copies: list[str]) -> str:
    stash = f"git stash push --include-untracked -- {shlex.join(copies)}"
    # From the top, since the stash removes a folder that it empties, and the user may be in it.
    return f"  cd {shlex.quote(top)} && {stash} && git pull"
