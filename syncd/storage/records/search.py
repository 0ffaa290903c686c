"""Finds files on both shelves, by id or by what they say. It reads git, since the index lacks what it skipped."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from syncd.storage.git.store import Store
from syncd.storage.git.trees import changed_files
from syncd.storage.records.layout import BLOBS, REMOVABLE, SHELVES, TOMBSTONES, TRANSCRIPTS

SHORTEST_ID = 6

# The keys under which people, agents and models write what they like.
_FREE_TEXT = {
    *(
        "state",
        "set",
        "report",
        "final_state",
        "handed_in",
        "note",
        "reason",
        "comment",
        "feedback",
        "evidence",
    ),
    *(
        "quote",
        "error",
        "rework_instructions",
        "output",
        "stderr",
        "prompt",
        "expected_output",
        "instructions",
    ),
}
_TOKEN = re.compile(r"[\w+/-]{8,}")
_SHORTEST_PHRASE = 6
_MOST_PHRASES = 200


class Shelved:
    """What the clone has, of its own or fetched."""

    def __init__(self, store: Store, remote: str) -> None:
        self._store = store
        listed: dict[str, str] = {}
        for shelf in SHELVES:
            base = None
            for tip in filter(None, (store.ref(shelf.ref), store.ref(shelf.tracking_ref(remote)))):
                for file, _, blob in changed_files(store, base, store.tree_of(tip)):
                    if blob and file.startswith(TRANSCRIPTS.folder) == (shelf is TRANSCRIPTS):
                        listed[file] = min(blob, listed.get(file, blob))
                base = store.tree_of(tip)
        self.tombstones = {
            file: blob for file, blob in listed.items() if file.startswith(TOMBSTONES)
        }
        self.files = {
            file: blob
            for file, blob in sorted(listed.items())
            if file.startswith(REMOVABLE) and TOMBSTONES + file not in listed
        }

    def content(self, file: str) -> bytes:
        return self._store.read(self.files.get(file) or self.tombstones[file])

    def holding(self, phrases: Iterable[str], among: Iterable[str]) -> list[str]:
        needles = {spelling for phrase in phrases for spelling in spellings(phrase)}
        contents = ((file, self.content(file)) for file in among if needles)
        return [file for file, content in contents if any(needle in content for needle in needles)]


def id_of(file: str) -> str:
    stem = file.rpartition("/")[2].removesuffix(".json")
    return stem.rpartition("-")[2] if file.startswith(TRANSCRIPTS.folder) else stem


def named(typed: str, files: Collection[str]) -> list[str]:
    if typed in files:
        return [typed]
    return (
        [file for file in files if typed in file and _is_short_for(typed, file)]
        if len(typed) >= SHORTEST_ID
        else []
    )


def _is_short_for(typed: str, file: str) -> bool:
    """A record's id starts with its time, so it is shortened to its end; a hash is shortened to its start."""
    is_a_hash = file.startswith((BLOBS, TRANSCRIPTS.folder))
    return id_of(file).startswith(typed) if is_a_hash else id_of(file).endswith(typed)


def spellings(text: str) -> set[bytes]:
    """As it stands, as JSON has it, and as JSON has a quotation of it."""
    once = json.dumps(text, ensure_ascii=False)[1:-1]
    return {
        one.encode(errors="replace")
        for one in (text, once, json.dumps(text)[1:-1], json.dumps(once)[1:-1])
    }


def parsed(content: bytes) -> dict[str, Any]:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def phrases_in(values: Iterable[dict[str, Any]]) -> list[str]:
    """The lines of their free text, after those of its words that look like keys."""
    lines = {
        line.strip() for value in values for text in _free_text(value) for line in text.split("\n")
    }
    tokens = {
        word for line in lines for word in _TOKEN.findall(line) if any(map(str.isdigit, word))
    }
    phrases = [*sorted(tokens), *sorted(lines - tokens - {"[masked]"})]
    return [one for one in phrases if len(one) >= _SHORTEST_PHRASE][:_MOST_PHRASES]


def _free_text(value: dict[str, Any]) -> Iterator[str]:
    waiting: list[tuple[Any, bool]] = [(value, False)]
    while waiting:
        inner, is_free = waiting.pop()
        if isinstance(inner, dict):
            waiting += [(one, is_free or key in _FREE_TEXT) for key, one in inner.items()]
        elif isinstance(inner, list):
            waiting += [(one, is_free) for one in inner]
        elif is_free and isinstance(inner, str | int):
            yield str(inner)
