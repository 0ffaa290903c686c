"""Chooses the files to redact, by id or by text, and finds those that may repeat them."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.files import read as read_file
from syncd.base.hints import Call, Hint
from syncd.base.wording import clipped, counted, some
from syncd.repo.checkout import Checkout
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.records.layout import TOMBSTONES, TRANSCRIPTS, extract_id
from syncd.storage.records.search import (
    SHORTEST_ID,
    StoredFiles,
    extract_phrases,
    match_files,
    parse_object,
)

_END_LENGTH = 8


class Targets(NamedTuple):
    files: list[str]
    remaining: list[str]  # These are not redacted, and may hold some of the same text.


def select_by_text(checkout: Checkout, stored: StoredFiles, text: str) -> Targets:
    # Evidence quotes a stretch of an output, and may cut the text in two.
    with_an_end = stored.search([text[:_END_LENGTH], text[-_END_LENGTH:]], stored.files)
    files = stored.search([text], with_an_end)
    tombstones = stored.search([text], stored.tombstones)
    if tombstones:
        count = counted(len(tombstones), "tombstone")
        checkout.warn(f"the text is also in {count}, which nothing can remove")
    return Targets(files, remaining=sorted(set(with_an_end) - set(files)))


def select_by_ids(checkout: Checkout, stored: StoredFiles, ids: Sequence[str]) -> Targets:
    matches = [file for typed in ids for file in _look_up(checkout, stored, typed)]
    files = list(dict.fromkeys(matches))
    return Targets(files, remaining=_find_repeats(stored, files))


def _look_up(checkout: Checkout, stored: StoredFiles, typed: str) -> list[str]:
    """Return the files that an id stands for. An iteration's stands for each of its records."""
    name = _normalize_id(checkout, typed)
    files = match_files(name, stored.files)
    iteration_by_record = {}
    if len(name) >= SHORTEST_ID:
        iteration_by_record = Logbook(checkout.records().database).find_iteration_records(name)

    meanings = {*map(extract_id, files), *iteration_by_record.values()}
    if len(meanings) > 1:
        message = f"`{name}` could be {some(sorted(meanings), 4)}"
        raise Refusal(Code.AMBIGUOUS_NAME, message, "give the whole id")

    if not files:
        for record_id in iteration_by_record:
            files += match_files(record_id, stored.files)
    if files:
        return files

    redacted = [file.removeprefix(TOMBSTONES) for file in stored.tombstones]
    if iteration_by_record or match_files(name, redacted):
        checkout.warn(f"{name} was redacted already")
        return []
    if _is_tombstone(stored, name):
        raise Refusal(
            Code.IS_A_TOMBSTONE,
            f"{name} is a tombstone, which cannot be redacted",
            "git history has the file that it removed",
        )
    raise Refusal(
        Code.NOT_FOUND,
        f"this clone has no record, snapshot or transcript `{clipped(typed, 80)}`",
        Hint(
            f"give {SHORTEST_ID} characters or more of an id; ",
            Call("redact", find="TEXT"),
            " lists them",
        ),
    )


def _normalize_id(checkout: Checkout, typed: str) -> str:
    """Return the id or path within what syncd prints.

    That may start with `evaluation:` or a transcript's ref, or be the copy of a transcript that
    `failures` makes.
    """
    folder, file_name = os.path.split(typed)
    is_among_copies = folder == checkout.location.clone_path("index", "transcripts")
    if is_among_copies and "\0" not in file_name and os.path.isfile(typed):
        return str(parse_object(read_file(typed) or b"").get("id", typed))
    name = typed.strip().rpartition(":")[2]
    return name if "/" in name else name.lower()


def _is_tombstone(stored: StoredFiles, name: str) -> bool:
    if name in stored.tombstones:
        return True
    if len(name) < SHORTEST_ID:
        return False
    return any(str(stored.read_json(file).get("id")).endswith(name) for file in stored.tombstones)


def _find_repeats(stored: StoredFiles, files: Sequence[str]) -> list[str]:
    """Return the other files that have words from these.

    A transcript and its records quote each other in pieces, so each counts as repeating the other.
    """
    values = [stored.read_json(file) for file in files]
    transcripts = [file for file in files if file.startswith(TRANSCRIPTS.folder)]
    others = stored.files.keys() - set(files)
    repeats = set(stored.search(extract_phrases(values) + transcripts, others))

    for value in values:
        for holder in (value, value.get("deliverables")):
            if isinstance(holder, dict):
                transcript = str(holder.get("transcript")).rpartition(":")[2]
                if transcript in others:
                    repeats.add(transcript)
    return sorted(repeats)
