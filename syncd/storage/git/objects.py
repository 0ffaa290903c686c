"""The formats of git's trees, commits and ids."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

FOLDER = 0o040000
FILE = 0o100644
LINK = 0o120000
SUBMODULE = 0o160000

_OBJECT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_TREE_ENTRY_BY_ID_LENGTH = {
    40: re.compile(rb"(\d+) ([^\0]*)\0(.{20})", re.DOTALL),  # SHA-1
    64: re.compile(rb"(\d+) ([^\0]*)\0(.{32})", re.DOTALL),  # SHA-256
}


class Item(NamedTuple):
    """An entry of a tree."""

    mode: int
    id: str

    @property
    def is_file(self) -> bool:
        """Whether it is a plain file, executable or not."""
        return self.mode >> 12 == FILE >> 12


def is_object_id(text: str) -> bool:
    return _OBJECT_ID.fullmatch(text) is not None


def decode_tree(tree: str, content: bytes) -> dict[str, Item]:
    entries = _TREE_ENTRY_BY_ID_LENGTH[len(tree)].findall(content)
    return {os.fsdecode(name): Item(int(mode, 8), raw_id.hex()) for mode, name, raw_id in entries}


def encode_tree(items: Mapping[str, Item]) -> bytes:
    entries = []
    for name, item in items.items():
        raw_name = os.fsencode(name)
        # git sorts a folder as if its name ended in a slash.
        sort_key = raw_name + b"/" if item.mode == FOLDER else raw_name
        entries.append((sort_key, b"%o %s\0%s" % (item.mode, raw_name, bytes.fromhex(item.id))))
    return b"".join(entry for _, entry in sorted(entries))


def encode_commit(
    tree: str, parents: Sequence[str], message: str, author: tuple[str, str]
) -> bytes:
    name, email = (re.sub(r"[<>\n\0]", "", part) for part in author)
    seconds = max(int(time.time()), 0)
    signature = f"{name} <{email}> {seconds} {time.strftime('%z')}"
    lines = [
        f"tree {tree}",
        *(f"parent {parent}" for parent in parents),
        f"author {signature}",
        f"committer {signature}",
        "",
        message.replace("\0", " "),
    ]
    return "\n".join(lines).encode(errors="replace")
