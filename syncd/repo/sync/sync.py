"""Shares records with the team, on request and with each push."""

from collections.abc import Sequence

from syncd.base.codes import Code
from syncd.base.errors import SyncdError, UsageError
from syncd.base.hints import Call, Hint
from syncd.base.locks import take_turn
from syncd.base.replies.core import Synced
from syncd.base.wording import some
from syncd.repo.checkout import Checkout
from syncd.repo.sync.push_policy import PushSetting, read_push_setting
from syncd.storage.git import program, pushes
from syncd.storage.git.remotes import Remote, list_remotes
from syncd.storage.git.trees import has_file
from syncd.storage.index.records.queries import Records
from syncd.storage.records.journal import open_journal
from syncd.storage.records.layout import RECORD_REFS, RECORDS, TRANSCRIPTS, record_file
from syncd.storage.records.sync import Exchange, exchange_files, withdraw_redacted
from syncd.storage.records.sync_status import note_synced

_LONGEST_TIMEOUT = 86_400
# A push is waiting on the hook, and the next sync catches up.
_HOOK_TIMEOUT = 30
_OWN_BRANCHES = {f"refs/heads/{target.branch}" for target in RECORD_REFS}


def sync(checkout: Checkout, *, remote: str | None = None, timeout: float = 120) -> Synced:
    """Fetch the remote's records, merge them with this clone's, and push the union."""
    if not 0 < timeout <= _LONGEST_TIMEOUT:
        raise UsageError(
            Code.BAD_NUMBER,
            f"timeout cannot be {timeout}",
            f"give seconds, up to {_LONGEST_TIMEOUT:,}",
        )
    name = remote or checkout.remote()
    peer = Remote(checkout.location, name, timeout)
    setting = read_push_setting(checkout)
    with take_turn(checkout.location.clone_path("sync.lock"), "sync", timeout):
        tips_before = [checkout.store.ref(ref) for ref in (RECORDS.ref, RECORDS.tracking_ref(name))]
        exchange = _exchange_all(checkout, peer, setting)
    _warn_about_exchange(checkout, name, exchange)
    records = checkout.records()
    _warn_about_leftovers(checkout, records, tips_before)
    return {
        "remote": name,
        "received": exchange.received,
        "sent": exchange.sent,
        "push": setting,
        "records": records.count(),
        "conflicts": records.conflicts(),
    }


def sync_with_push(checkout: Checkout, *, target: Sequence[str], updates: str) -> Synced | None:
    """Sync from the pre-push hook. `target` is the remote's name and URL. A failure only warns."""
    remote = checkout.remote()
    uses_syncd = checkout.config() or checkout.store.ref(RECORDS.ref)
    if not uses_syncd or not _is_push_to(checkout, remote, target):
        return None

    if program.is_enabled(checkout.location, f"remote.{remote}.mirror") or pushes.is_mirror_push():
        harm = (
            f"a mirror push deletes {RECORDS.branch} on {remote}, "
            "and publishes this clone's transcripts; "
        )
        checkout.warn(Hint(harm, Call("sync"), " puts the branch back"))
        _keep_fetched(checkout)
        return None

    for update in pushes.read_updates(updates):
        if update.remote_ref not in _OWN_BRANCHES:
            continue
        if update.commit is None:
            harm = f"this push deletes {update.remote_ref} on {remote}; "
            checkout.warn(Hint(harm, Call("sync"), " puts it back"))
            _keep_fetched(checkout)
        return None  # Moving the branch now would make the user's own push of it fail.

    try:
        return sync(checkout, timeout=_HOOK_TIMEOUT)
    except SyncdError as error:
        checkout.warn(f"the records were not synced: {error}")
        return None


def _is_push_to(checkout: Checkout, remote: str, target: Sequence[str]) -> bool:
    if remote not in list_remotes(checkout.location):
        return False
    if target[0] == remote:
        return True
    return target[-1] in Remote(checkout.location, remote, _HOOK_TIMEOUT).push_urls()


def _exchange_all(checkout: Checkout, remote: Remote, setting: PushSetting) -> Exchange:
    """Exchange the records and then the transcripts, and return how the records fared."""
    store = checkout.store
    _keep_fetched(checkout)
    exchange = exchange_files(store, remote, RECORDS, may_push=setting != "none")
    note_synced(store, remote.name)
    if setting == "all" and not exchange.is_too_early:
        exchange_files(store, remote, TRANSCRIPTS, may_push=True)
    else:
        _keep_fetched(checkout)  # A tombstone that just came may name a transcript.
        if setting == "results":
            withdraw_redacted(store, remote, TRANSCRIPTS)
    return exchange


def _keep_fetched(checkout: Checkout) -> None:
    """Merge the tracking branches into the clone's own refs.

    They may be its only copy, and they follow a remote that is force-pushed or deleted.
    """
    with open_journal(checkout.store, checkout.remote()) as journal:
        for target in RECORD_REFS:
            journal.absorb(target)


def _warn_about_exchange(checkout: Checkout, remote: str, exchange: Exchange) -> None:
    if exchange.is_too_early:
        checkout.warn(
            Hint(
                f"the records were not pushed, as {remote} has no other branch yet "
                "and might make theirs its default; "
                "once it has one, they go with the next push or ",
                Call("sync"),
            )
        )
    if exchange.is_elsewhere:
        checkout.warn(
            f"{remote} pushes to another repository than it fetches from, "
            "so the records went to that one; "
            "`git config syncd.remote NAME` picks another remote for them"
        )
    if exchange.replaced:
        checkout.warn(
            f"{RECORDS.branch} on {remote} held other files and no records, "
            "as if a branch of code had been pushed there; it holds the records now, "
            f"and those files are in its history, at {exchange.replaced[:10]}"
        )


def _warn_about_leftovers(
    checkout: Checkout, records: Records, tips_before: Sequence[str | None]
) -> None:
    """Warn of state that a clone carried on from a record before it heard of its redaction."""
    store = checkout.store
    for record, keys in records.find_redacted_leftovers():
        file = record_file(record.id, record.time)
        if all(tip and has_file(store, store.find_tree(tip), file) for tip in tips_before):
            continue  # It is said once, as the record travels.
        checkout.warn(
            Hint(
                f"the project {record.project} still has {some(keys)} "
                "from a record that was redacted; if that is the secret, run ",
                Call("redact", find="-", all=True),
                " again, and then sync",
            )
        )
