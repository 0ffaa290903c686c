"""Push a proposal to the remote, and open its merge request."""

from collections.abc import Iterator
from contextlib import contextmanager

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.base.hints import Hint, Option
from syncd.base.replies.forges import Opened
from syncd.base.wording import clipped, counted
from syncd.core.diff.revisions import RevisionDiff
from syncd.proposals import merge_requests
from syncd.proposals.markdown import render_request_body
from syncd.repo.checkout import Checkout
from syncd.storage.git import program, remotes
from syncd.storage.git.proposal_branches import PREFIX, Proposal, list_foreign_commits
from syncd.storage.git.remotes import Rejected, Remote

_TIMEOUT_SECONDS = 120
_LONGEST_TITLE = 200


class Publisher:
    """Fetches and pushes proposals, and opens their merge requests.

    Requests go to the upstream remote. Branches go to another if the user works through a fork.
    """

    def __init__(self, checkout: Checkout) -> None:
        upstream = remotes.choose_request_remote(checkout.store)
        if upstream is None:
            hint = "add it with `git remote add origin URL`"
            raise Refusal(Code.NO_REMOTE, "this clone has no remote `origin`", hint)
        self._checkout = checkout
        self._store = checkout.store
        self._upstream = Remote(checkout.location, upstream, _TIMEOUT_SECONDS)
        self._branches_by_remote: dict[str, dict[str, str]] = {}

    def fetch_base(self, branch: str) -> bool:
        """Fetch a branch from upstream. Return whether it is there."""
        return self._fetch(self._upstream, branch)

    def fetch_proposals(self) -> None:
        """Fetch all proposals, so that no name in use is taken and no reviewer's commit is lost."""
        remote = self._find_push_remote(PREFIX)
        for branch in self._list_branches(remote):
            if branch.startswith(PREFIX):
                self._fetch(remote, branch)

    def push(self, proposal: Proposal) -> str:
        """Push a proposal's branch, and return the name of the remote."""
        remote = self._find_push_remote(proposal.branch)
        self._require_published_base(proposal, remote)
        try:
            with _rewording_hints(remote):
                remote.push(proposal.tip, proposal.branch)
        except Rejected as error:
            message = f"{remote.label} did not take {proposal.branch}: {error}"
            hint = Hint(
                "the proposal is safe in this clone; ",
                "if that name is someone else's, give another with ",
                Option("branch"),
            )
            raise Refusal(Code.PROPOSAL_REJECTED, message, hint) from None
        # git does this itself, except in a clone that follows a single branch.
        tracking_ref = _name_tracking_ref(remote, proposal.branch)
        program.attempt(self._store.location, "update-ref", tracking_ref, proposal.tip)
        return remote.name

    def open_request(
        self, proposal: Proposal, revisions: RevisionDiff, note: str = ""
    ) -> Opened | None:
        """Open the merge request of a pushed proposal. Return None if the remote is on no forge."""
        branch = proposal.branch
        title = clipped(proposal.title, _LONGEST_TITLE)
        files = list(proposal.blobs)
        body = render_request_body(note, revisions.changes, revisions.weakened, files)
        try:
            return merge_requests.open_request(self._checkout, branch, proposal.base, title, body)
        except SyncdError as error:
            message = f"{branch} is pushed, but no merge request was opened: {error.message}"
            if error.code == Code.NO_FORGE:
                self._checkout.warn(Hint(f"{message}; merge it with git, or ", error.remedy))
                return None
            details = error.details | {"branch": branch}
            raise type(error)(error.code, message, error.remedy, **details) from None

    def _require_published_base(self, proposal: Proposal, remote: Remote) -> None:
        upstream = self._upstream.name
        if not self.fetch_base(proposal.base):
            raise Refusal(
                Code.UNPUBLISHED_BASE,
                f"{proposal.branch} is for {proposal.base}, which {upstream} does not have",
                Hint("push that branch first, or name another with ", Option("base")),
            )
        published = [f"--remotes={upstream}", f"--remotes={remote.name}"]
        private = list_foreign_commits(self._store, proposal.tip, published)
        if private:
            count = counted(len(private), "commit")
            raise Refusal(
                Code.UNPUBLISHED_BASE,
                f"pushing {proposal.branch} would also publish {count}, such as {private[0][:10]}",
                Hint("push those with git first, or propose anew with ", Option("branch")),
            )

    def _find_push_remote(self, branch: str) -> Remote:
        name = remotes.choose_push_remote(self._store, branch) or self._upstream.name
        return Remote(self._store.location, name, _TIMEOUT_SECONDS)

    def _list_branches(self, remote: Remote) -> dict[str, str]:
        if remote.name not in self._branches_by_remote:
            with _rewording_hints(remote):
                self._branches_by_remote[remote.name] = remote.branches()
        return self._branches_by_remote[remote.name]

    def _fetch(self, remote: Remote, branch: str) -> bool:
        commit = self._list_branches(remote).get(branch)
        tracking_ref = _name_tracking_ref(remote, branch)
        if commit and commit != self._store.ref(tracking_ref):
            with _rewording_hints(remote):
                remote.fetch(branch, tracking_ref)
        return commit is not None


def _name_tracking_ref(remote: Remote, branch: str) -> str:
    return f"refs/remotes/{remote.name}/{branch}"


@contextmanager
def _rewording_hints(remote: Remote) -> Iterator[None]:
    """Replace the hint of a remote's fault, which is worded for syncing records."""
    try:
        yield
    except Fault as error:
        hint = f"once `git fetch {remote.label}` works, try again"
        raise Fault(error.code, error.message, hint) from None
