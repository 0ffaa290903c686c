"""Transcripts: what a subject was asked and what it made. Their ref stays local by default."""

import json
from typing import Any

from syncd.base.canonical import canonical, digest
from syncd.storage.git.sources import Committed
from syncd.storage.git.store import Store
from syncd.storage.records.layout import FORMAT, TRANSCRIPTS
from syncd.storage.records.tombstones import known_tombstones

Transcript = dict[str, Any]

_PREFIX = TRANSCRIPTS.ref + ":"


def encode_transcript(key: str, fields: Transcript) -> tuple[str, str, bytes]:
    """Its id, its file and its content. The file is named after `key`, so it can be found with no record of it."""
    name = digest(canonical([key, fields]))[:16]
    text = json.dumps({"format": FORMAT, "id": name, **fields}, indent=1, ensure_ascii=False) + "\n"
    return name, f"{_folder(key)}/{key[:32]}-{name}.json", text.encode()


def reference_to(file: str) -> str:
    """As `git show` takes it."""
    return _PREFIX + file


def file_in(reference: str) -> str | None:
    """None for an imported transcript, which lies in the work tree."""
    return reference.removeprefix(_PREFIX) if reference.startswith(_PREFIX) else None


class Transcripts:
    """Those that the clone has now, of its own or fetched. A tombstone hides one before any sync removes it."""

    def __init__(self, store: Store, remote: str) -> None:
        tips = (store.ref(TRANSCRIPTS.ref), store.ref(TRANSCRIPTS.tracking_ref(remote)))
        self._sources = [Committed(store, tip) for tip in tips if tip]
        self._tombstones = known_tombstones(store, remote)
        self._listed: dict[str, list[str]] = {}

    def files_for(self, key: str) -> list[str]:
        folder = _folder(key)
        if folder not in self._listed:
            self._listed[folder] = sorted(
                {file for source in self._sources for file in source.files(folder)}
            )
        files = (file for file in self._listed[folder] if file.startswith(f"{folder}/{key[:32]}-"))
        return [file for file in files if not self._tombstones.name(file)]

    def content(self, file: str) -> bytes | None:
        if self._tombstones.name(file):
            return None
        return next((source.read(file) for source in self._sources if source.node(file)), None)

    def read(self, file: str) -> Transcript | None:
        """None if it is absent, or not as syncd wrote it."""
        try:
            transcript = json.loads(self.content(file) or b"")
            canonical(transcript)
        except (ValueError, RecursionError):
            return None
        is_sound = isinstance(transcript, dict) and transcript.get("format") == FORMAT
        return (
            transcript
            if is_sound and all(isinstance(transcript.get(key), str) for key in ("id", "output"))
            else None
        )


def _folder(key: str) -> str:
    return f"{TRANSCRIPTS.folder}{key[:2]}"
