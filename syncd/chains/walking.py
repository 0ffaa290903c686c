"""Starts and stops the walk of a contract that names a path, and holds its work to that walk."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Value
from syncd.base.wording import printable, some, some_files
from syncd.chains.log import ChainLog
from syncd.chains.walked_work import WalkedWork
from syncd.core.definitions.chains.model import Chain, Contract
from syncd.core.definitions.litter import is_by_product
from syncd.core.definitions.paths.model import Path
from syncd.core.definitions.state import State
from syncd.core.engine import walk as engine
from syncd.repo.checkout import Checkout
from syncd.storage.git.changes import is_written_since
from syncd.storage.git.versions import Version, Versions
from syncd.storage.git.work_tree import WorkTree, inspect_work_tree
from syncd.storage.records.chain_records import ContractRecord
from syncd.storage.records.clock import now
from syncd.storage.records.snapshots import decode_snapshot, encode_snapshot
from syncd.walks.log import ProjectLog
from syncd.walks.start import stop_walk
from syncd.walks.work.begin import Beginning, begin_afresh, record_beginning

# After any other event the work has had a verdict, so a new claim is for rework.
_EVENTS_OF_ONE_TRY = ("claim", "renew", "release", "submit", "abort")


class WalkStarter:
    """Gives one claim the walk that its contract asks for. The claim's commit has both."""

    def __init__(self, checkout: Checkout, log: ChainLog, chain: Chain, contract: Contract) -> None:
        assert contract.path is not None
        self._checkout = checkout
        self._log = log
        self._chain = chain
        self._contract = contract
        self._path = contract.path
        self._project = ProjectLog(checkout, log.journal, checkout.project(None))
        self._head = log.contract_head(chain.name, contract.id)

    def start(self, given: Mapping[str, Value]) -> str:
        """Start a walk if one is needed, and return the id of the first for this work.

        A refusal adds nothing to the log.
        """
        self._require_no_other_contract()
        earlier = self._find_earlier_work()
        if earlier and self._may_go_on(earlier):
            return str(self._head.walk)
        self._require_no_walk()

        content = encode_snapshot(self._path, *self._chain.read_walked_path(self._path))
        path = decode_snapshot(content).path
        state = {**given, **self._project.state, **self._contract.input}
        self._require_applicable(path, state)

        if self._head.worktree != self._project.name:
            stop_contracts_walk(self._checkout, self._log, self._head, "another took it over")
        beginning = self._begin(earlier)
        project = self._project
        project.add_start(self._path, project.add_snapshot(content), engine.begin(path, state))
        record_beginning(project, beginning)
        assert project.head is not None
        self._log.records.append(project.head)
        self._log.blobs.append(content)
        return str(self._head.walk) if earlier else project.head.id

    def _find_earlier_work(self) -> WalkedWork | None:
        """Return what was walked here for this contract, unless other work has come between."""
        head = self._head
        if head.walk is None or head.worktree != self._project.name:
            return None
        chains = self._checkout.records().chains
        if chains.has_later_walk(self._project.name, head.walk):
            return None
        if not head.expires and chains.has_later_claim(self._project.name, head.claimed):
            return None
        work = WalkedWork(self._checkout, self._chain, self._contract, head)
        return work if work.has_begun else None

    def _may_go_on(self, work: WalkedWork) -> bool:
        """Return whether the last walk is under way, or has left the work fit to hand in."""
        if self._project.walk:
            return self._project.walk.path == self._path
        if self._head.event not in _EVENTS_OF_ONE_TRY or work.find_fault():
            return False
        here = inspect_work_tree(self._checkout.store)
        return work.find_differences(here).keys() <= set(here.untracked)

    def _require_no_other_contract(self) -> None:
        chains = self._checkout.records().chains
        for held in chains.list_walking_claims(self._project.name):
            if held.label != self._head.label and (held.expires or "") > now():
                message = f"this worktree holds {held.label}, and can walk one contract at a time"
                release = Call("claim", held.label, release=True)
                hint = Hint("hand that in, or ", release, "; or claim in another worktree")
                raise Refusal(Code.WALK_UNFINISHED, message, hint)

    def _require_no_walk(self) -> None:
        walk = self._project.walk
        if walk:
            message = (
                f"{self._head.label} takes a walk of {self._path}, and this worktree is still "
                f"walking {walk.path} ({walk.status} at {walk.step})"
            )
            hint = Hint("finish that, or end it with ", Call("stop"), "; nothing was claimed")
            raise Refusal(Code.WALK_UNFINISHED, message, hint, status=walk.status, step=walk.step)

    def _require_applicable(self, path: Path, state: State) -> None:
        unmet = engine.obstacles_to_start(path, state)
        if unmet:
            message = (
                f"{self._head.label} takes a walk of {path.name}, "
                f"which does not apply: {'; '.join(unmet)}"
            )
            by_hand = Hint("give what is true with ", Call("state set", "KEY=VALUE"))
            hint = Hint(by_hand, ", or in the contract's `set`; nothing was claimed")
            raise Refusal(Code.NOT_APPLICABLE, message, hint, unmet=unmet)

    def _begin(self, earlier: WalkedWork | None) -> Beginning:
        """Begin before the edits that no walk has made, so that the first step answers for them."""
        with self._checkout.without_warnings():  # Of edits that this walk does cover.
            beginning = begin_afresh(self._project, self._path)
        undone = self._undo_unwalked_edits(beginning, earlier)
        if undone:
            names = some_files(sorted(undone))
            self._checkout.warn(
                f"{names} changed outside a walk, and will count as part of this one's first step"
            )
        baseline = beginning.baseline.with_files(undone)
        tips = dict(self._list_foundation_tips()) | baseline.tips
        return beginning._replace(baseline=baseline._replace(tips=tips))

    def _undo_unwalked_edits(
        self, beginning: Beginning, earlier: WalkedWork | None
    ) -> dict[str, Version]:
        here = beginning.baseline.work_tree
        if earlier is None:
            versions = Versions(self._checkout.store)
            edited = here.files.keys() - set(here.untracked) - beginning.work.changes.keys()
            committed = {file: versions.find(here.commit, file) for file in edited}
            return {
                file: version
                for file, version in committed.items()
                if version != here.files[file] and not is_by_product(file)
            }
        # A file that was lying about before the work began is no part of it.
        top = self._checkout.location.top
        since = datetime.fromisoformat(earlier.started).timestamp()
        old = {file for file in here.untracked if not is_written_since(top, file, since)}
        edits = earlier.find_unwalked_edits(here, beginning.work)
        return {file: edit.before for file, edit in edits.items() if file not in old}

    def _list_foundation_tips(self) -> Iterator[tuple[str, str]]:
        """Name the branches that it builds on. Fetched later, they would pass for its own work."""
        for name in (*self._contract.depends_on, self._contract.id):
            head = self._log.contract_head(self._chain.name, name)
            if head.work and head.branch:
                yield f"refs/remotes/{self._checkout.remote()}/{head.branch}", head.work


def stop_contracts_walk(checkout: Checkout, log: ChainLog, claim: ContractRecord, why: str) -> None:
    """Stop the walk that is under way for a claim that ends, if there is one."""
    if claim.walk is None or claim.worktree is None:
        return
    if checkout.records().chains.has_later_walk(claim.worktree, claim.walk):
        return  # That worktree has gone on to another contract.
    project = ProjectLog(checkout, log.journal, claim.worktree)
    walk = project.walk
    # Once a claim has ended, a later walk in its worktree is for something else.
    if walk and (claim.expires or walk.id < claim.id):
        stop_walk(project, f"{claim.label}: {why}")
        assert project.head is not None
        log.records.append(project.head)


def require_completed_walk(
    checkout: Checkout, chain: Chain, contract: Contract, claim: ContractRecord
) -> WalkedWork:
    """Refuse a hand-in unless the contract's walk has completed."""
    work = WalkedWork(checkout, chain, contract, claim)
    fault = work.find_fault()
    if fault is None:
        return work
    message = (
        f"{claim.label} cannot be handed in until a walk of {contract.path} completes: {fault}"
    )
    walk = work.latest
    hint = Hint(Call("claim", claim.label), " begins one")
    if walk and not walk.has_ended:
        hint = Hint(Call("next"), " goes on with the walk")
    step = walk.step if walk else None
    raise Refusal(Code.WALK_UNFINISHED, message, Hint(hint, "; no retry was used"), step=step)


def require_head_as_walked(checkout: Checkout, work: WalkedWork, claim: ContractRecord) -> None:
    """Refuse a hand-in unless HEAD has just what the walks made."""
    head = checkout.store.head()
    committed = WorkTree(head.commit, head.branch, [], {}, [])
    edits = work.find_differences(committed)
    if not edits:
        return
    files = [printable(file) for file in sorted(edits)]
    message = f"in HEAD, {some(files, 5)} is not as the walk of {claim.label} left it"
    again = Hint("or ", Call("claim", claim.label), " begins another walk for the change")
    hint = Hint("commit just what the walk made, ", again, "; no retry was used")
    raise Refusal(Code.UNWALKED_EDITS, message, hint, files=files)
