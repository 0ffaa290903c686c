"""What an export returns. This is the JSON of `--json`, key for key."""

from typing import Literal, TypedDict


class DriftedFile(TypedDict):
    file: str
    state: Literal["missing", "stale", "orphaned", "edited", "blocked"]
    message: str
    hint: str


class ExportNote(TypedDict):
    client: str
    name: str  # of the directive or the path
    source: str  # the file that holds it
    message: str  # what the client cannot be given, to follow the client's name


class Exported(TypedDict):
    clients: list[str]
    written: list[str]
    removed: list[str]  # also the files that only lost their generated section
    unchanged: list[str]
    drifted: list[DriftedFile]  # what still differs from the sources
    notes: list[ExportNote]
