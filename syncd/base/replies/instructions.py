"""How much of a repository's text the agents' clients load in every conversation."""

from typing import Literal, TypedDict


class LoadedFile(TypedDict):
    """A file of which a client loads the `text`, or only the name and `description`."""

    file: str
    part: Literal["text", "description"]
    characters: int


class ClientLoad(TypedDict):
    """What one client loads. The largest of its `files` comes first."""

    client: str
    characters: int
    files: list[LoadedFile]


class FileLoadChange(TypedDict):
    file: str
    before: int
    after: int


class LoadChange(TypedDict):
    """The characters that a client loads at the merge base and at HEAD, in all and by file."""

    client: str
    before: int
    after: int
    files: list[FileLoadChange]
