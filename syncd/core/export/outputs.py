"""What a plan holds: the files to write, and notes on what a client cannot be given."""

import hashlib
import json
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from syncd.core.definitions.instructions.generated import mark_file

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


def digest_copy(content: bytes) -> str:
    """Hash a copied file. A checkout may change the line endings of text."""
    if b"\0" not in content:
        content = content.replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()[:16]


def format_copies(copies: Mapping[str, bytes], origin: str, clients: Collection[str]) -> str:
    """Write the list of a skill's copied files."""
    lines = [f"{digest_copy(copies[name])} {json.dumps(name)}\n" for name in sorted(copies)]
    return mark_file("", "".join(lines), origin, clients, is_markdown=False)


def parse_copies(text: str) -> dict[str, str]:
    """Return the digest of each file in such a list, by its name."""
    digests = {}
    for line in text.splitlines():
        digest, _, quoted = line.partition(" ")
        try:
            name = json.loads(quoted)
        except ValueError:
            continue
        digests[str(name)] = digest
    return digests
