"""What `redact` replies."""

from typing import TypedDict


class ShelvedFile(TypedDict):
    """A record, a snapshot or a transcript. It quotes nothing of what it says."""

    id: str
    kind: str
    about: str | None
    time: str | None
    file: str


class Redaction(TypedDict):
    redacted: bool  # False if `files` were only listed
    files: list[ShelvedFile]
    remaining: list[ShelvedFile]  # others that have some of the same words
    notice: str
