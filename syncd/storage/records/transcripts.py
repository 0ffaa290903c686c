"""Transcripts: what a subject was asked and what it made. Their ref stays local by default.

The transcript of an agent's conversation is a file of plain ATIF, so that other tools can read it.
"""

import json
from bisect import bisect_left, bisect_right
from typing import Any, NamedTuple

from msgspec.structs import replace

from syncd.base.canonical import canonical, digest, hash_values
from syncd.core.formats.atif import Trajectory, decode_trajectory
from syncd.storage.git.sources import Committed
from syncd.storage.git.store import Store
from syncd.storage.records.layout import FORMAT, TRANSCRIPTS
from syncd.storage.records.record import encode_readably
from syncd.storage.records.stored import UNSET, Stored, Unset, WrongShape
from syncd.storage.records.tombstones import load_tombstones

# A duration or a number of tokens. It is null where the subject's API did not report it, and unset
# where the subject has no such thing. Other clones may write a whole number as 1.0.
Count = int | float | None | Unset

_REFERENCE_PREFIX = TRANSCRIPTS.ref + ":"
_TEXT_KEYS = ("id", "instructions", "prompt", "thinking", "output", "stderr")


class WrittenFile(Stored):
    """A file that a subject wrote: its text, its bytes in base64, or why it was omitted."""

    text: str | None = None
    base64: str | None = None
    omitted: str | None = None
    executable: bool = False
    link: str | None = None  # Where it leads, if it is a link.
    clutter: bool = False  # It is no part of the subject's own work, so the judge need not read it.


class SimulatedWalk(Stored):
    """How a path subject's walk went."""

    status: str
    why: str
    visits: list[str]
    state: dict[str, Any]


class RecordedWalk(Stored):
    """A walk that an agent made in its scratch repository, as the records there have it."""

    path: str
    status: str


class Transcript(Stored):
    """An output, with whatever else is known of how it was made."""

    id: str = ""  # Given when it is stored.
    suite: str | None = None
    case: str | None = None
    subject: str | None = None
    baseline: bool | None = None
    instructions: str | None = None
    prompt: str | None = None
    thinking: str | None = None  # It is kept to be read, and never graded.
    output: str
    stderr: str | None = None
    duration_ms: Count = UNSET
    input_tokens: Count = UNSET
    output_tokens: Count = UNSET
    tokens: Count = UNSET
    files: dict[str, WrittenFile] | None = None
    removed: list[str] | None = None
    walk: SimulatedWalk | None = None
    walks: list[RecordedWalk] | None = None  # None unless it had a repository to walk in.
    changed_git: bool = False  # It staged, committed or recorded something, which is not kept.
    masked: bool = False  # A secret was masked in the output or in a file.
    passed: bool | None = None  # For `calibrate`: a judge's verdict, whose evidence is the output.
    trajectory: dict[str, Any] | None = None  # In ATIF.

    @property
    def written_files(self) -> dict[str, WrittenFile]:
        return self.files or {}


class TranscriptFile(NamedTuple):
    """A transcript that is ready to commit."""

    id: str
    file: str
    content: bytes


def encode_transcript(key: str, transcript: Transcript) -> TranscriptFile:
    """Encode a transcript. Its file is named after `key`, so it can be found with no record."""
    fields = transcript.to_json()
    transcript_id = digest(canonical([key, fields]))[:16]
    stored = {"format": FORMAT, "id": transcript_id, **fields}
    file = f"{_file_prefix(key)}{transcript_id}.json"
    return TranscriptFile(transcript_id, file, encode_readably(stored))


def encode_conversation(actor: str, trajectory: Trajectory) -> TranscriptFile:
    """Encode the conversation of NAME/CONVERSATION, at the place that a record may already name."""
    transcript_id, file = _locate_conversation(actor)
    extra = {**(trajectory.extra or {}), "actor": actor}
    stored = replace(trajectory, trajectory_id=transcript_id, extra=extra).to_json()
    return TranscriptFile(transcript_id, file, encode_readably(stored))


def conversation_reference(actor: str) -> str:
    """Return how a record names the conversation of NAME/CONVERSATION, even before it is over."""
    return make_reference(_locate_conversation(actor)[1])


def decode_transcript(content: bytes) -> Transcript | None:
    """Decode a stored transcript, which may be anyone's work. Return None if it is not one."""
    try:
        stored = json.loads(content)
        canonical(stored)  # Refuses what no record could hold, such as NaN.
    except (ValueError, RecursionError):
        return None
    if not isinstance(stored, dict):
        return None
    if "schema_version" in stored:
        return _decode_conversation(stored)
    if stored.pop("format", None) != FORMAT:
        return None
    texts = {key: stored[key] for key in _TEXT_KEYS if isinstance(stored.get(key), str)}
    if "id" not in texts or "output" not in texts:
        return None
    try:
        return Transcript.from_json(stored)
    except WrongShape:
        # Its texts can still be shown. With no duration, it is never graded.
        return Transcript.from_json(texts)


def make_reference(file: str) -> str:
    """Return how a record names a transcript's file, which is also how `git show` takes it."""
    return _REFERENCE_PREFIX + file


def parse_reference(reference: str) -> str | None:
    """Return the file that a record names. None for an imported one, which is in the work tree."""
    if not reference.startswith(_REFERENCE_PREFIX):
        return None
    return reference.removeprefix(_REFERENCE_PREFIX)


class Transcripts:
    """The clone's own and fetched transcripts. A tombstone hides one before a sync removes it."""

    def __init__(self, store: Store, remote: str) -> None:
        tips = (store.ref(TRANSCRIPTS.ref), store.ref(TRANSCRIPTS.tracking_ref(remote)))
        self._sources = [Committed(store, tip) for tip in tips if tip]
        self._tombstones = load_tombstones(store, remote)
        self._listings: dict[str, list[str]] = {}

    def find_files(self, key: str) -> list[str]:
        """Return the files of the transcripts that were encoded with this key."""
        prefix = _file_prefix(key)
        files = self._list_folder(_folder(key))
        start = bisect_left(files, prefix)
        end = bisect_right(files, prefix, start, key=lambda file: file[: len(prefix)])
        return [file for file in files[start:end] if not self._tombstones.covers(file)]

    def list_files(self) -> list[str]:
        files = self._list_folder(TRANSCRIPTS.folder.removesuffix("/"))
        return [file for file in files if not self._tombstones.covers(file)]

    def has(self, file: str) -> bool:
        is_stored = any(source.node(file) for source in self._sources)
        return is_stored and not self._tombstones.covers(file)

    def read_bytes(self, file: str) -> bytes | None:
        if self._tombstones.covers(file):
            return None
        for source in self._sources:
            if source.node(file):
                return source.read_stored(file)
        return None

    def load(self, file: str) -> Transcript | None:
        """Return the transcript in a file, or None if it is absent or no transcript."""
        return decode_transcript(self.read_bytes(file) or b"")

    def _list_folder(self, folder: str) -> list[str]:
        if folder not in self._listings:
            files = {file for source in self._sources for file in source.files(folder)}
            self._listings[folder] = sorted(files)
        return self._listings[folder]


def _decode_conversation(stored: dict[str, Any]) -> Transcript | None:
    try:
        trajectory = decode_trajectory(stored)
    except ValueError:
        return None
    transcript_id = trajectory.trajectory_id or ""
    return Transcript(id=transcript_id, output=trajectory.last_words, trajectory=stored)


def _locate_conversation(actor: str) -> tuple[str, str]:
    """Return the id and the file of a conversation's transcript."""
    key = hash_values("conversation", actor)
    transcript_id = key[32:48]
    return transcript_id, f"{_file_prefix(key)}{transcript_id}.json"


def _folder(key: str) -> str:
    return f"{TRANSCRIPTS.folder}{key[:2]}"


def _file_prefix(key: str) -> str:
    return f"{_folder(key)}/{key[:32]}-"
