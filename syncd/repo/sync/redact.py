"""Takes records, snapshots and transcripts out of every clone's tree and index."""

import json
import os
from collections.abc import Sequence

from syncd.base import files as workspace_files
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.redactions import Redaction, ShelvedFile
from syncd.base.wording import clipped, counted, some
from syncd.effects.secrets import Masker
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.index.scrub import sweep
from syncd.storage.records.decode import NotUnderstood, read_record
from syncd.storage.records.journal import Journal, Record
from syncd.storage.records.layout import BLOBS, RECORDS, SHELVES, TOMBSTONES, TRANSCRIPTS
from syncd.storage.records.search import (
    SHORTEST_ID,
    Shelved,
    id_of,
    named,
    parsed,
    phrases_in,
    spellings,
)
from syncd.storage.records.stand_ins import stand_in_for

_NOTICE = (
    "Redacting does not erase: git history still holds the text, in every clone and on the remote."
    " If it is a secret, rotate it."
)
_SHORTEST_TEXT = 4
_PIECE = 8
_SWEEP_SECONDS = 15


def redact(
    checkout: Checkout,
    ids: Sequence[str] = (),
    *,
    find: str | None = None,
    all: bool = False,
    reason: str | None = None,
    dry_run: bool = False,
) -> Redaction:
    """Records a tombstone for each id. `find` only lists what holds a text, unless `all` redacts that."""
    if bool(ids) == (find is not None) or (all and ids):
        raise UsageError(
            Code.USAGE,
            "redact takes either ids or --find",
            "`syncd redact --find TEXT` lists the ids",
        )
    if find is not None and len(find.strip()) < _SHORTEST_TEXT:
        raise UsageError(
            Code.USAGE, "the text to find is too short", f"give {_SHORTEST_TEXT} characters or more"
        )
    reason = clean_text(reason, "reason", Masker(checkout.config()))
    if find and reason and find in reason:
        raise UsageError(
            Code.USAGE,
            "the reason repeats the text, and a tombstone is for good",
            "give it in other words",
        )
    shelved = Shelved(checkout.store, checkout.remote())
    if find is None:
        files = list(
            dict.fromkeys(file for typed in ids for file in _look_up(checkout, shelved, typed))
        )
        remaining = _repeating(shelved, files)
    else:
        # Evidence quotes a stretch of an output, and may cut the text in two.
        with_an_end = shelved.holding([find[:_PIECE], find[-_PIECE:]], shelved.files)
        files = shelved.holding([find], with_an_end)
        remaining = sorted(set(with_an_end) - set(files))
        if lasting := shelved.holding([find], shelved.tombstones):
            checkout.warn(
                f"the text is also in {counted(len(lasting), 'tombstone')}, which nothing can remove"
            )
    is_for_real = bool(files) and not dry_run and (find is None or all)
    reply: Redaction = {
        "redacted": is_for_real,
        "files": [_entry(shelved, file) for file in files],
        "remaining": [_entry(shelved, file) for file in remaining],
        "notice": _NOTICE,
    }
    stand_ins = {
        file: _stand_in(checkout, shelved.content(file), find)
        for file in files
        if _is_a_record(file)
    }
    if is_for_real:
        kinds = [
            parsed(shelved.content(file)).get("type") for file in files if file.startswith(BLOBS)
        ]
        _bury(checkout, files, stand_ins, reason)
        if "suite" in kinds:
            checkout.warn(
                "a suite's snapshot is gone; mend its definitions, and then run `syncd eval`"
            )
        if "path" in kinds or "chain" in kinds:
            checkout.warn(
                "a path's snapshot is gone; mend its definitions, and for each walk or chain that was pinned to it"
                " run `syncd start --refresh --project NAME`"
            )
    return reply


def _is_a_record(file: str) -> bool:
    return file.startswith(RECORDS.folder)


def _look_up(checkout: Checkout, shelved: Shelved, typed: str) -> list[str]:
    name = _bare(checkout, typed)
    found = named(name, shelved.files)
    iterations = (
        Logbook(checkout.records().database).records_of(name) if len(name) >= SHORTEST_ID else {}
    )
    if len({*map(id_of, found), *iterations.values()}) > 1:
        message = f"`{name}` could be {some(sorted({*map(id_of, found), *iterations.values()}), 4)}"
        raise Refusal(Code.AMBIGUOUS_NAME, message, "give the whole id")
    if found := found or [file for record in iterations for file in named(record, shelved.files)]:
        return found
    if iterations or named(name, [file.removeprefix(TOMBSTONES) for file in shelved.tombstones]):
        checkout.warn(f"{name} was redacted already")
        return []
    own_ids = (str(parsed(shelved.content(file)).get("id")) for file in shelved.tombstones)
    if name in shelved.tombstones or (
        len(name) >= SHORTEST_ID and any(one.endswith(name) for one in own_ids)
    ):
        message = f"{name} is a tombstone, which cannot be redacted"
        raise Refusal(Code.IS_A_TOMBSTONE, message, "git history has the file that it removed")
    hint = f"give {SHORTEST_ID} characters or more of an id; `syncd redact --find TEXT` lists them"
    raise Refusal(
        Code.NOT_FOUND,
        f"this clone has no record, snapshot or transcript `{clipped(typed, 80)}`",
        hint,
    )


def _bare(checkout: Checkout, typed: str) -> str:
    """Without what syncd prints round an id: `evaluation:`, a transcript's ref, or the copy that `failures` makes."""
    folder, name = os.path.split(typed)
    if (
        folder == checkout.location.of_clone("index", "transcripts")
        and "\0" not in name
        and os.path.isfile(typed)
    ):
        return str(parsed(workspace_files.read(typed) or b"").get("id", typed))
    name = typed.strip().rpartition(":")[2]
    return name if "/" in name else name.lower()


def _repeating(shelved: Shelved, files: Sequence[str]) -> list[str]:
    """Other files with their words. A transcript and its records quote each other in pieces, so those count too."""
    values = [parsed(shelved.content(file)) for file in files]
    phrases = phrases_in(values) + [file for file in files if file.startswith(TRANSCRIPTS.folder)]
    holders = [
        *values,
        *(one["deliverables"] for one in values if isinstance(one.get("deliverables"), dict)),
    ]
    linked = {str(one.get("transcript")).rpartition(":")[2] for one in holders}
    others = shelved.files.keys() - set(files)
    return sorted({*shelved.holding(phrases, others), *(linked & others)})


def _entry(shelved: Shelved, file: str) -> ShelvedFile:
    value = parsed(shelved.content(file))
    about = [
        value[key]
        for key in ("project", "chain", "contract", "suite", "case", "name")
        if value.get(key)
    ]
    kind = (
        "record" if _is_a_record(file) else "snapshot" if file.startswith(BLOBS) else "transcript"
    )
    return {
        "id": id_of(file),
        "kind": clipped(str(value.get("type", kind)), 20) if kind == "record" else kind,
        "about": clipped("/".join(map(str, about)), 200) or None,
        "time": clipped(str(value["time"]), 30) if "time" in value else None,
        "file": file,
    }


def _stand_in(checkout: Checkout, content: bytes, text: str | None) -> Record | None:
    try:
        kept = stand_in_for(read_record(content))
    except NotUnderstood:
        return None
    if kept and text and (change := kept.get("change")):
        change["set"] = {key: value for key, value in change["set"].items() if text not in key}
        change["unset"] = [key for key in change["unset"] if text not in key]
    if (
        kept
        and text
        and any(one in json.dumps(kept, ensure_ascii=False).encode() for one in spellings(text))
    ):
        checkout.warn(
            "the text is part of a name or an id, so what has it in one goes whole, and loses its place"
        )
        return None
    return kept


def _bury(
    checkout: Checkout,
    files: Sequence[str],
    stand_ins: dict[str, Record | None],
    reason: str | None,
) -> None:
    projects = sorted({one["project"] for one in stand_ins.values() if one and "change" in one})
    with checkout.journal() as journal:
        before = {project: checkout.records().head(project) for project in projects}
        tombstones = {
            TOMBSTONES + file: _tombstone(journal, file, stand_ins.get(file), reason)
            for file in files
        }
        journal.commit_files(RECORDS, f"Redact {counted(len(files), 'file')}", tombstones)
        for shelf in SHELVES:
            journal.absorb(shelf)
    records = checkout.records()
    if not sweep(records.database, _SWEEP_SECONDS):
        checkout.warn(
            "another program is reading the index, so its log keeps the text until a command after that"
        )
    for project, head in before.items():
        if head and (
            lost := sorted(head["state"].keys() - (records.head(project) or head)["state"].keys())
        ):
            checkout.warn(
                f"the project {project} lost {some(lost)}; `syncd state set` puts back what it still needs"
            )


def _tombstone(journal: Journal, file: str, stand_in: Record | None, reason: str | None) -> bytes:
    record = journal.draft("tombstone") | {"file": file, "reason": reason, "stand_in": stand_in}
    return (json.dumps(record, indent=1, ensure_ascii=False) + "\n").encode(
        errors="backslashreplace"
    )
