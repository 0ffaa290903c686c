"""Takes records, snapshots and transcripts out of every clone's tree and index.

It reads them as plain JSON, as a file that this release does not understand can be redacted too.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.hints import Call, Hint
from syncd.base.replies.redactions import Redaction, ShelvedFile
from syncd.base.wording import clipped, counted, some
from syncd.effects.secrets import Masker
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.repo.sync.redact_targets import select_by_ids, select_by_text
from syncd.storage.index.scrub import scrub_if_requested
from syncd.storage.records.decode import NotUnderstood, read_record
from syncd.storage.records.journal import Journal
from syncd.storage.records.layout import BLOBS, RECORD_REFS, RECORDS, TOMBSTONES, extract_id
from syncd.storage.records.project_record import ProjectRecord
from syncd.storage.records.search import StoredFiles, list_spellings
from syncd.storage.records.snapshots import CHAIN_SNAPSHOTS, PATH_SNAPSHOTS
from syncd.storage.records.stand_ins import make_stand_in

_NOTICE = (
    "Redacting does not erase: git history still holds the text, in every clone and on the remote."
    " If it is a secret, rotate it."
)
_SHORTEST_TEXT = 4
_SCRUB_SECONDS = 15
_SUBJECT_KEYS = ("project", "chain", "contract", "suite", "case", "name")

_StandIn = dict[str, Any]


def redact(
    checkout: Checkout,
    ids: Sequence[str] = (),
    *,
    find: str | None = None,
    all: bool = False,
    reason: str | None = None,
    dry_run: bool = False,
) -> Redaction:
    """Take records, snapshots and transcripts out of every clone. git history keeps them.

    Give their `ids`. Or give a text to `find`, which only lists what holds it, unless `all` is set.
    """
    _check_arguments(ids, find, all=all)
    reason = _clean_reason(checkout, reason, find)
    stored = StoredFiles(checkout.store, checkout.remote())
    if find is None:
        files, remaining = select_by_ids(checkout, stored, ids)
    else:
        files, remaining = select_by_text(checkout, stored, find)

    # These are made in a dry run too, for the sake of their warnings.
    stand_ins = {file: _make_safe_stand_in(checkout, stored, file, find) for file in files}
    will_redact = bool(files) and not dry_run and (find is None or all)
    reply: Redaction = {
        "redacted": will_redact,
        "files": [_describe_file(stored, file) for file in files],
        "remaining": [_describe_file(stored, file) for file in remaining],
        "notice": _NOTICE,
    }
    if will_redact:
        snapshots = [stored.read_json(file) for file in files if file.startswith(BLOBS)]
        _record_tombstones(checkout, stand_ins, reason)
        _warn_about_snapshots(checkout, snapshots)
    return reply


def _check_arguments(ids: Sequence[str], find: str | None, *, all: bool) -> None:
    is_by_ids = bool(ids) and find is None and not all
    is_by_text = find is not None and not ids
    if not (is_by_ids or is_by_text):
        hint = Hint(Call("redact", find="TEXT"), " lists the ids")
        raise UsageError(Code.USAGE, "redact takes either ids or --find", hint)
    if find is not None and len(find.strip()) < _SHORTEST_TEXT:
        raise UsageError(
            Code.USAGE, "the text to find is too short", f"give {_SHORTEST_TEXT} characters or more"
        )


def _clean_reason(checkout: Checkout, reason: str | None, text: str | None) -> str | None:
    reason = clean_text(reason, "reason", Masker(checkout.config()))
    if text and reason and text in reason:
        raise UsageError(
            Code.USAGE,
            "the reason repeats the text, and a tombstone is for good",
            "give it in other words",
        )
    return reason


def _describe_file(stored: StoredFiles, file: str) -> ShelvedFile:
    value = stored.read_json(file)
    if file.startswith(RECORDS.folder):
        kind = clipped(str(value.get("type", "record")), 20)
    elif file.startswith(BLOBS):
        kind = "snapshot"
    else:
        kind = "transcript"
    subject = "/".join(str(value[key]) for key in _SUBJECT_KEYS if value.get(key))
    if isinstance(value.get("extra"), dict):  # It is a conversation.
        subject = str(value["extra"].get("actor", ""))
    return {
        "id": extract_id(file),
        "kind": kind,
        "about": clipped(subject, 200) or None,
        "time": clipped(str(value["time"]), 30) if "time" in value else None,
        "file": file,
    }


def _make_safe_stand_in(
    checkout: Checkout, stored: StoredFiles, file: str, text: str | None
) -> _StandIn | None:
    """Return what a file's tombstone keeps of it, if anything. It never holds `text`."""
    if not file.startswith(RECORDS.folder):
        return None
    try:
        stand_in = make_stand_in(read_record(stored.read(file)))
    except NotUnderstood:
        return None
    if not stand_in or not text:
        return stand_in

    change = stand_in.get("change")
    if change:
        change["set"] = {key: value for key, value in change["set"].items() if text not in key}
        change["unset"] = [key for key in change["unset"] if text not in key]
    encoded = json.dumps(stand_in, ensure_ascii=False).encode()
    if any(spelling in encoded for spelling in list_spellings(text)):
        checkout.warn(
            "the text is part of a name or an id, "
            "so what has it in one goes whole, and loses its place"
        )
        return None
    return stand_in


def _record_tombstones(
    checkout: Checkout, stand_ins: Mapping[str, _StandIn | None], reason: str | None
) -> None:
    """Record a tombstone for each file in `stand_ins`, and take the files out of this clone."""
    projects = {
        stand_in["project"] for stand_in in stand_ins.values() if stand_in and "change" in stand_in
    }
    with checkout.journal() as journal:
        before = [checkout.records().latest_record(project) for project in sorted(projects)]
        tombstones = {
            TOMBSTONES + file: _encode_tombstone(journal, file, stand_in, reason)
            for file, stand_in in stand_ins.items()
        }
        journal.commit_files(RECORDS, f"Redact {counted(len(tombstones), 'file')}", tombstones)
        for target in RECORD_REFS:
            journal.absorb(target)  # A merge removes what the tombstones name.

    records = checkout.records()
    if not scrub_if_requested(records.database, _SCRUB_SECONDS):
        checkout.warn(
            "another program is reading the index, "
            "so its log keeps the text until a command after that"
        )
    for old in filter(None, before):
        _warn_about_lost_keys(checkout, old, records.latest_record(old.project) or old)


def _encode_tombstone(
    journal: Journal, file: str, stand_in: _StandIn | None, reason: str | None
) -> bytes:
    tombstone = journal.draft("tombstone") | {"file": file, "reason": reason, "stand_in": stand_in}
    text = json.dumps(tombstone, indent=1, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace")


def _warn_about_lost_keys(checkout: Checkout, old: ProjectRecord, new: ProjectRecord) -> None:
    lost = sorted(old.state.keys() - new.state.keys())
    if lost:
        loss = f"the project {old.project} lost {some(lost)}; "
        checkout.warn(Hint(loss, Call("state set"), " puts back what it still needs"))


def _warn_about_snapshots(checkout: Checkout, snapshots: Sequence[dict[str, Any]]) -> None:
    kinds = [snapshot.get("type") for snapshot in snapshots]
    if "suite" in kinds:
        checkout.warn(
            Hint("a suite's snapshot is gone; mend its definitions, and then run ", Call("eval"))
        )
    if any(kind in (*PATH_SNAPSHOTS, *CHAIN_SNAPSHOTS) for kind in kinds):
        checkout.warn(
            Hint(
                "a path's snapshot is gone; mend its definitions, "
                "and for each walk or chain that was pinned to it run ",
                Call("start", refresh=True, project="NAME"),
            )
        )
