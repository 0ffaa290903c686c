"""Finds records, snapshots and transcripts, by id or by what they say.

It reads git, since the index lacks the files that it skipped.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from syncd.storage.git.store import Store
from syncd.storage.git.trees import diff_commits
from syncd.storage.records.layout import (
    BLOBS,
    RECORD_REFS,
    REMOVABLE,
    TOMBSTONES,
    TRANSCRIPTS,
    RecordRef,
    extract_id,
)

SHORTEST_ID = 6

# The keys under which people, agents and models write what they like.
_FREE_TEXT_KEYS = {
    "arguments",
    "comment",
    "content",
    "error",
    "evidence",
    "expected_output",
    "feedback",
    "final_state",
    "handed_in",
    "instructions",
    "message",
    "note",
    "output",
    "problem",
    "prompt",
    "quote",
    "reason",
    "reasoning_content",
    "report",
    "rework_instructions",
    "set",
    "state",
    "stderr",
}
_LONG_WORD = re.compile(r"[\w+/-]{8,}")
_SHORTEST_PHRASE = 6
_MOST_PHRASES = 200


class StoredFiles:
    """The files that the clone has, of its own or fetched, as blob ids by path.

    `files` are those that can still be redacted.
    """

    def __init__(self, store: Store, remote: str) -> None:
        self._store = store
        blobs: dict[str, str] = {}
        for target in RECORD_REFS:
            for file, blob in _list_files(store, target, remote):
                blobs[file] = min(blob, blobs.get(file, blob))  # As a merge would choose.
        self.tombstones = {
            file: blob for file, blob in blobs.items() if file.startswith(TOMBSTONES)
        }
        self.files = {
            file: blob
            for file, blob in sorted(blobs.items())
            if file.startswith(REMOVABLE) and TOMBSTONES + file not in blobs
        }

    def read(self, file: str) -> bytes:
        return self._store.read(self.files.get(file) or self.tombstones[file])

    def read_json(self, file: str) -> dict[str, Any]:
        return parse_object(self.read(file))

    def search(self, phrases: Iterable[str], among: Iterable[str]) -> list[str]:
        """Return the files that hold any of the phrases."""
        needles = {spelling for phrase in phrases for spelling in list_spellings(phrase)}
        if not needles:
            return []
        contents = ((file, self.read(file)) for file in among)
        return [file for file, content in contents if any(needle in content for needle in needles)]


def _list_files(store: Store, target: RecordRef, remote: str) -> Iterator[tuple[str, str]]:
    """Yield the files of the clone's own ref, and then those that differ in the fetched one."""
    previous_tip = None
    for tip in (store.ref(target.ref), store.ref(target.tracking_ref(remote))):
        if tip is None:
            continue
        for file, _, blob in diff_commits(store, previous_tip, tip):
            is_on_right_ref = file.startswith(TRANSCRIPTS.folder) == (target is TRANSCRIPTS)
            if blob and is_on_right_ref:
                yield file, blob
        previous_tip = tip


def match_files(name: str, files: Collection[str]) -> list[str]:
    """Return the files that a path, an id or a short id may mean."""
    if name in files:
        return [name]
    if len(name) < SHORTEST_ID:
        return []
    return [file for file in files if name in file and _is_short_for(name, file)]


def _is_short_for(short_id: str, file: str) -> bool:
    if file.startswith((BLOBS, TRANSCRIPTS.folder)):
        return extract_id(file).startswith(short_id)  # It is a hash.
    # A record's id starts with its time, so it is shortened to its end.
    return extract_id(file).endswith(short_id)


def list_spellings(text: str) -> set[bytes]:
    """Return a text as it stands, as JSON has it, and as JSON has a quotation of that."""
    in_json = json.dumps(text, ensure_ascii=False)[1:-1]
    in_ascii_json = json.dumps(text)[1:-1]
    quoted_again = json.dumps(in_json)[1:-1]
    spellings = (text, in_json, in_ascii_json, quoted_again)
    return {spelling.encode(errors="replace") for spelling in spellings}


def parse_object(content: bytes) -> dict[str, Any]:
    """Parse a JSON object. Anything else counts as an empty one."""
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def extract_phrases(values: Iterable[dict[str, Any]]) -> list[str]:
    """Return what to look for elsewhere: words of free text that look like keys, then its lines."""
    texts = [text for value in values for text in _find_free_text(value)]
    lines = {line.strip() for text in texts for line in text.split("\n")}
    long_words = {word for line in lines for word in _LONG_WORD.findall(line)}
    keys = {word for word in long_words if any(map(str.isdigit, word))}
    phrases = sorted(keys) + sorted(lines - keys - {"[masked]"})
    return [phrase for phrase in phrases if len(phrase) >= _SHORTEST_PHRASE][:_MOST_PHRASES]


def _find_free_text(value: dict[str, Any]) -> Iterator[str]:
    waiting: list[tuple[Any, bool]] = [(value, False)]
    while waiting:
        inner, is_free = waiting.pop()
        if isinstance(inner, dict):
            waiting += [(item, is_free or key in _FREE_TEXT_KEYS) for key, item in inner.items()]
        elif isinstance(inner, list):
            waiting += [(item, is_free) for item in inner]
        elif is_free and isinstance(inner, str | int):
            yield str(inner)
