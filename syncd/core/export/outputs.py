"""What a plan holds: the files to write, and notes on what a client cannot be given."""

from typing import Literal, NamedTuple

Form = Literal["file", "section", "copy"]


class Output(NamedTuple):
    """A marked file, a marked section of a file, or a copy that its skill's list vouches for."""

    form: Form
    content: bytes
    origin: str
    skill: str | None = None  # The folder of the skill that it belongs to.
    is_executable: bool = False


class Note(NamedTuple):
    client: str
    name: str
    source: str
    message: str
