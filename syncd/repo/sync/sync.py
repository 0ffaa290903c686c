"""Shares records with the team, on request and with each push."""

from collections.abc import Sequence

from syncd.base.codes import Code
from syncd.base.errors import SyncdError, UsageError
from syncd.base.locks import held
from syncd.base.replies.core import Synced
from syncd.base.wording import some
from syncd.repo.checkout import Checkout
from syncd.repo.sync.push_policy import push_setting
from syncd.storage.git import program, pushes, remotes
from syncd.storage.git.trees import has_file
from syncd.storage.index.records.queries import Records
from syncd.storage.records.journal import open_journal
from syncd.storage.records.layout import RECORDS, TRANSCRIPTS, record_file
from syncd.storage.records.sync import exchange, withdraw
from syncd.storage.records.sync_status import note_asked

_LONGEST_TIMEOUT = 86_400
# A push is waiting on the hook, and the next sync catches up.
_HOOK_TIMEOUT = 30


def sync(checkout: Checkout, *, remote: str | None = None, timeout: float = 120) -> Synced:
    """Fetches the remote's records, merges them with this clone's and pushes the union."""
    if not 0 < timeout <= _LONGEST_TIMEOUT:
        raise UsageError(
            Code.BAD_NUMBER,
            f"timeout cannot be {timeout}",
            f"give seconds, up to {_LONGEST_TIMEOUT:,}",
        )
    other = remotes.Remote(checkout.location, remote or checkout.remote(), timeout)
    setting = push_setting(checkout)
    with held(checkout.location.of_clone("sync.lock"), "sync", timeout):
        tips = [checkout.store.ref(ref) for ref in (RECORDS.ref, RECORDS.tracking_ref(other.name))]
        _keep_fetched(checkout)
        records = exchange(checkout.store, other, RECORDS, may_push=setting != "none")
        note_asked(checkout.store, other.name)
        if setting == "all" and not records.is_too_early:
            exchange(checkout.store, other, TRANSCRIPTS, may_push=True)
        else:
            _keep_fetched(checkout)  # A tombstone that just came may name a transcript.
            if setting == "results":
                withdraw(checkout.store, other, TRANSCRIPTS)
    if records.is_too_early:
        checkout.warn(
            f"the records were not pushed, as {other.name} has no other branch yet and might make theirs its default;"
            " once it has one, they go with the next push or `syncd sync`"
        )
    if records.is_elsewhere:
        checkout.warn(
            f"{other.name} pushes to another repository than it fetches from, so the records went to that one;"
            " `git config syncd.remote NAME` picks another remote for them"
        )
    if records.replaced:
        checkout.warn(
            f"{RECORDS.branch} on {other.name} held other files and no records, as if a branch of code had been pushed"
            f" there; it holds the records now, and those files are in its history, at {records.replaced[:10]}"
        )
    index = checkout.records()
    _warn_of_heirs(checkout, index, tips)
    return {
        "remote": other.name,
        "received": records.received,
        "sent": records.sent,
        "push": setting,
        "records": index.count(),
        "conflicts": index.conflicts(),
    }


def sync_with_push(checkout: Checkout, *, target: Sequence[str], updates: str) -> Synced | None:
    """The pre-push hook's sync. `target` is the remote's name and URL. A failure only warns."""
    name = checkout.remote()
    is_used = checkout.config() or checkout.store.ref(RECORDS.ref)
    if not is_used or name not in remotes.names(checkout.location):
        return None
    if (
        target[0] != name
        and target[-1] not in remotes.Remote(checkout.location, name, _HOOK_TIMEOUT).push_urls()
    ):
        return None
    if program.is_enabled(checkout.location, f"remote.{name}.mirror") or pushes.is_a_mirror():
        checkout.warn(
            f"a mirror push deletes {RECORDS.branch} on {name}, and publishes this clone's transcripts;"
            " `syncd sync` puts the branch back"
        )
        _keep_fetched(checkout)
        return None
    for update in pushes.read_updates(updates):
        # Moving the branch now would make the user's own push of it fail.
        if update.remote_ref in (
            f"refs/heads/{RECORDS.branch}",
            f"refs/heads/{TRANSCRIPTS.branch}",
        ):
            if update.commit is None:
                checkout.warn(
                    f"this push deletes {update.remote_ref} on {name}; `syncd sync` puts it back"
                )
                _keep_fetched(checkout)
            return None
    try:
        return sync(checkout, timeout=_HOOK_TIMEOUT)
    except SyncdError as error:
        checkout.warn(f"the records were not synced: {error}")
        return None


def _warn_of_heirs(checkout: Checkout, index: Records, tips: Sequence[str | None]) -> None:
    """A clone that had not heard of a redaction repeats the state in its next record. Said once, as that travels."""
    store = checkout.store
    for record, keys in index.heirs_of_the_redacted():
        file = record_file(record["id"], record["time"])
        if not all(tip and has_file(store, store.tree_of(tip), file) for tip in tips):
            checkout.warn(
                f"the project {record['project']} still has {some(keys)} from a record that was redacted;"
                " if that is the secret, run `syncd redact --find - --all` again, and then sync"
            )


def _keep_fetched(checkout: Checkout) -> None:
    """The tracking branch may be this clone's only copy, and it follows a remote that is force-pushed or deleted."""
    with open_journal(checkout.store, checkout.remote()) as journal:
        journal.absorb(RECORDS)
        journal.absorb(TRANSCRIPTS)
