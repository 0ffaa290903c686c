"""The worktree and the branch that a run gives each contract.

They lie outside the repository. In its work tree the user's tools would find them, and clients
guard its git directory against edits.
"""

import os
import secrets
from collections.abc import Mapping

from syncd.agents.driver.hints import RUN_AGAIN
from syncd.agents.driver.runnable import RunEnd
from syncd.base import files
from syncd.base.assignment import Assignment
from syncd.base.canonical import hash_values
from syncd.base.git_folders import read_pointer
from syncd.base.location import Location, make_location
from syncd.base.wording import printable, some_files
from syncd.chains.holder import is_claim_open
from syncd.chains.log import append_to_chain
from syncd.chains.status import load_chain
from syncd.core.definitions.chains.model import Contract
from syncd.gates.collect import is_cache
from syncd.repo.checkout import Checkout
from syncd.repo.default_project import name_project_file
from syncd.storage.git import own_worktrees
from syncd.storage.git.status import list_untracked

# Stands for a contract, in the worktree that gathers a whole chain's work. No id starts like this.
WHOLE_CHAIN = "_all"


class Worktree:
    """Where one contract is worked on. Its branch outlives it, and keeps all that was in it."""

    def __init__(self, user: Checkout, chain: str, contract: str) -> None:
        self.folder = os.path.join(_name_folder(user.location, chain), contract)
        self.label = f"{chain}/{contract}"
        self.branch = name_branch(self.label)
        if contract == WHOLE_CHAIN:
            self.label = chain
            self.branch = f"syncd-run/{chain}"
        self._user = user
        self._checkout: Checkout | None = None

    @property
    def project(self) -> str:
        """What claims know it by. If it is made again, this keeps its contract's base."""
        return "run-" + hash_values(_identify_clone(self._user.location), self.label)[:12]

    @property
    def tip(self) -> str | None:
        return self._user.store.ref(f"refs/heads/{self.branch}")

    @property
    def exists(self) -> bool:
        return self._locate() is not None

    @property
    def checkout(self) -> Checkout:
        if self._checkout is None:
            location = self._locate()
            assert location is not None
            user = self._user
            self._checkout = Checkout(location, user.list_grants, user.build_agent_subject)
        return self._checkout

    def prepare(self, commits: Mapping[str, str]) -> None:
        """Make the worktree if need be, and merge into it the commits that these words name."""
        # Two that conflict may have been reconciled in a third, which is then all that is needed.
        latest = own_worktrees.drop_ancestors(self._user.location, list(commits.values()))
        commits = {words: commit for words, commit in commits.items() if commit in latest}
        if not self.exists:
            self._create(start=next(iter(commits.values())))
        self._require_no_conflict("its last merge")
        self.commit(f"Keep unfinished work on {self.label}")
        for words, commit in commits.items():
            own_worktrees.merge(self.checkout.store, commit, f"Merge {words} into {self.label}")
            self._require_no_conflict(f"merging {words}")

    def commit(self, message: str) -> None:
        _commit_work(self.checkout, message)
        own_worktrees.return_to_branch(self.checkout.store, self.branch)

    def release_claims(self) -> None:
        """End any claim that was left open here. No retry is used."""
        for held in self._user.records().chains.open_claims(self.project):
            with append_to_chain(self._user) as log:
                head = log.contract_head(held.chain, held.contract)
                if head.worktree == self.project and head.expires:
                    log.add_release(head)

    def pass_on_warnings(self) -> None:
        for warning in self.checkout.warning_hints:
            self._user.warn(warning)

    def remove(self) -> None:
        """Remove the worktree, if its branch can be given all that is in it."""
        if self.exists and self._save_all():
            self.close()
            own_worktrees.remove_worktree(self._user.location, self.folder)
        self.close()

    def drop_branch(self, kept_in: str) -> None:
        """Delete the branch, if the commit `kept_in` has all of it."""
        tip = self.tip
        if tip and self._user.store.contains(kept_in, tip):
            own_worktrees.delete_branch(self._user.location, self.branch)

    def close(self) -> None:
        if self._checkout:
            self._checkout.close()
            self._checkout = None

    def _save_all(self) -> bool:
        if own_worktrees.list_conflicts(self.checkout.location):
            return False
        self.commit(f"Keep unfinished work on {self.label}")
        left = _list_new_files(self.checkout)
        if left:  # Such as a repository inside it.
            self._user.warn(f"{self.folder} stays, as git cannot commit {some_files(left)}")
        return not left

    def _create(self, start: str) -> None:
        self.close()
        user = self._user.location
        own_worktrees.remove_worktree(user, self.folder)  # What a killed run had half made.
        location = own_worktrees.add_worktree(
            user, self.folder, self.branch, start=None if self.tip else start
        )
        files.replace(name_project_file(location), self.project.encode())

    def _locate(self) -> Location | None:
        """Find the worktree, if it was made in full. Its project is named last."""
        git_dir = read_pointer(os.path.join(self.folder, ".git"))
        if git_dir is None:
            return None
        location = make_location(self.folder, git_dir)
        return location if os.path.exists(name_project_file(location)) else None

    def _require_no_conflict(self, cause: str) -> None:
        conflicts = own_worktrees.list_conflicts(self.checkout.location)
        if conflicts:
            why = f"for {self.label}, {cause} left a conflict in {some_files(conflicts, 5)}"
            hint = f"resolve it in {self.folder}, and `git add` the files; then {RUN_AGAIN}"
            raise RunEnd("conflict", why, hint)


def name_branch(label: str) -> str:
    """Name the branch that CHAIN/CONTRACT is worked on."""
    return f"syncd-work/{label}"


def commit_assigned_work(checkout: Checkout, assignment: Assignment) -> None:
    """Commit a contract's work as it is reported. Many agents may edit files, and cannot commit.

    A step of a path has no claim, so nothing is committed for it.
    """
    claim = checkout.records().chains.contract_head(assignment.project, assignment.step)
    # Nothing is committed in any other worktree, which would be the user's.
    if is_claim_open(claim, assignment.visit) and claim.worktree == checkout.project(None):
        contract = load_chain(checkout, claim.chain).require_contract(claim.contract)
        _commit_work(checkout, describe_delivery(claim.label, contract))


def describe_delivery(label: str, contract: Contract) -> str:
    """Write the message of the commit that hands CHAIN/CONTRACT in."""
    return f"Deliver {label}\n\n{contract.description}"


def _commit_work(checkout: Checkout, message: str) -> None:
    own_worktrees.commit_files(checkout.store, _list_new_files(checkout), message)


def _list_new_files(checkout: Checkout) -> list[str]:
    return [file for file in list_untracked(checkout.store.location) if not is_cache(file)]


def _name_folder(user: Location, chain: str) -> str:
    state = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(state):
        state = os.path.expanduser(os.path.join("~", ".local", "state"))
    return os.path.realpath(os.path.join(state, "syncd", "worktrees", _identify_clone(user), chain))


def _identify_clone(user: Location) -> str:
    """Return a name that is made up once. A copy of the clone's folder gets another."""
    file = user.clone_path("local", "run-id")
    if not os.path.exists(file):
        files.create(file, secrets.token_hex(8).encode())
    return hash_values((files.read(file) or b"").hex(), printable(user.common_dir))[:12]
