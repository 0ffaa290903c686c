"""Takes a proposal to the remote, and opens its merge request."""

from collections.abc import Iterator
from contextlib import contextmanager

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, SyncdError
from syncd.base.replies.forges import Opened
from syncd.base.wording import clipped, counted
from syncd.core.diff.revisions import Revisions
from syncd.proposals.markdown import proposal_markdown
from syncd.proposals.merge_requests import open_request
from syncd.repo.checkout import Checkout
from syncd.storage.git import program, remotes
from syncd.storage.git.proposal_branches import PREFIX, Proposal, foreign_commits
from syncd.storage.git.remotes import Rejected, Remote

_SECONDS = 120
_LONGEST_TITLE = 200


class Publisher:
    """Requests go to one remote. Branches go to another where the user works through a fork."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout, self._store = checkout, checkout.store
        name = remotes.for_requests(self._store)
        if name is None:
            raise Refusal(
                Code.NO_REMOTE,
                "this clone has no remote `origin`",
                "add it with `git remote add origin URL`",
            )
        self._upstream = Remote(checkout.location, name, _SECONDS)
        self._listed: dict[str, dict[str, str]] = {}

    def fetch_base(self, branch: str) -> bool:
        return self._fetch(self._upstream, branch)

    def fetch_proposals(self) -> None:
        """So that a name in use is not taken, and what a reviewer added is built on."""
        remote = self._remote_for(PREFIX)
        for branch in self._branches(remote):
            if branch.startswith(PREFIX):
                self._fetch(remote, branch)

    def push(self, proposal: Proposal) -> str:
        branch, store = proposal.branch, self._store
        remote, upstream = self._remote_for(branch), self._upstream.name
        if not self.fetch_base(proposal.base):
            message = f"{branch} is for {proposal.base}, which {upstream} does not have"
            raise Refusal(
                Code.UNPUBLISHED_BASE,
                message,
                "push that branch first, or name another with --base",
            )
        if private := foreign_commits(
            store, proposal.tip, [f"--remotes={upstream}", f"--remotes={remote.name}"]
        ):
            message = f"pushing {branch} would also publish {counted(len(private), 'commit')}, such as {private[0][:10]}"
            raise Refusal(
                Code.UNPUBLISHED_BASE,
                message,
                "push those with git first, or propose anew with --branch",
            )
        try:
            with _as_a_proposal(remote):
                remote.push(proposal.tip, branch)
        except Rejected as error:
            hint = "the proposal is safe in this clone; if that name is someone else's, give another with --branch"
            raise Refusal(
                Code.PROPOSAL_REJECTED, f"{remote.label} did not take {branch}: {error}", hint
            ) from None
        # git does this itself, except in a clone that follows a single branch.
        program.attempt(
            store.location, "update-ref", f"refs/remotes/{remote.name}/{branch}", proposal.tip
        )
        return remote.name

    def request(self, proposal: Proposal, revisions: Revisions, note: str = "") -> Opened | None:
        """None if the remote is on no forge."""
        body = proposal_markdown(note, revisions.changes, revisions.weakened, list(proposal.blobs))
        title = clipped(proposal.title, _LONGEST_TITLE)
        try:
            return open_request(self._checkout, proposal.branch, proposal.base, title, body)
        except SyncdError as error:
            message = (
                f"{proposal.branch} is pushed, but no merge request was opened: {error.message}"
            )
            if error.code != Code.NO_FORGE:
                raise type(error)(
                    error.code, message, error.hint, **error.details, branch=proposal.branch
                ) from None
            self._checkout.warn(f"{message}; merge it with git, or {error.hint}")
            return None

    def _remote_for(self, branch: str) -> Remote:
        return Remote(
            self._store.location,
            remotes.for_pushing(self._store, branch) or self._upstream.name,
            _SECONDS,
        )

    def _branches(self, remote: Remote) -> dict[str, str]:
        if remote.name not in self._listed:
            with _as_a_proposal(remote):
                self._listed[remote.name] = remote.branches()
        return self._listed[remote.name]

    def _fetch(self, remote: Remote, branch: str) -> bool:
        commit, into = self._branches(remote).get(branch), f"refs/remotes/{remote.name}/{branch}"
        if commit and commit != self._store.ref(into):
            with _as_a_proposal(remote):
                remote.fetch(branch, into)
        return commit is not None


@contextmanager
def _as_a_proposal(remote: Remote) -> Iterator[None]:
    """A remote words its remedies for records."""
    try:
        yield
    except Fault as error:
        raise Fault(
            error.code, error.message, f"once `git fetch {remote.label}` works, try again"
        ) from None
