"""The files that go along with a skill, and the list that tells them from a person's."""

import hashlib
import json
import posixpath
from collections.abc import Collection, Iterator, Mapping

from syncd.core.definitions.instructions.generated import COPIES_FILE, mark_file
from syncd.core.export.formats.skills import add_policy
from syncd.core.export.items import Item
from syncd.core.export.outputs import Output
from syncd.core.export.relocate import Relocation


def map_skill_files(item: Item, skill_file: str) -> dict[str, str]:
    """Return the new path of each of a skill's files and folders, by its real one."""
    folder = posixpath.dirname(skill_file)
    paths = {item.file: skill_file}
    for name, real in item.skill_files.items():
        paths[real] = f"{folder}/{name}"
        is_in_subfolder = "/" in name and real.endswith(name)
        if is_in_subfolder:
            paths[posixpath.dirname(real)] = posixpath.dirname(paths[real])
    return paths


def list_copies(
    item: Item, relocation: Relocation, skill: str, *, needs_policy: bool
) -> Iterator[tuple[str, Output]]:
    """Yield what goes in the folder `skill` beside its SKILL.md, by real path."""
    copies = {name: _copy_file(real, relocation) for name, real in item.skill_files.items()}
    if needs_policy:
        add_policy(copies)
    copies.pop(COPIES_FILE, None)
    for name, content in copies.items():
        real = item.skill_files.get(name)
        is_executable = real is not None and relocation.tree.nodes[real].is_executable
        yield f"{skill}/{name}", Output("copy", content, real or item.file, skill, is_executable)
    if copies:
        listing = format_copies(copies, item.file, relocation.readers).encode(errors="replace")
        yield f"{skill}/{COPIES_FILE}", Output("file", listing, item.file, skill)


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


def _copy_file(real: str, relocation: Relocation) -> bytes:
    content = relocation.tree.source.read(real)
    if not real.endswith(".md"):
        return content
    text = content.decode(errors="surrogateescape")
    rewritten = relocation._replace(destination=relocation.copies[real]).rewrite_links(text, real)
    return rewritten.encode(errors="surrogateescape")
