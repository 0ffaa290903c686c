"""Reads very many files. git does its part on another core, with no round trip for each."""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import repeat
from typing import IO

from syncd.storage.git import program
from syncd.storage.git.sizes import LARGEST_OBJECT
from syncd.storage.git.store import Store
from syncd.storage.git.trees import MAX_DEPTH, diff_trees

_FEWEST_TO_STREAM = 200
_CHUNK_BYTES = 2**16
_PLAIN_FILE_ENTRY = r"\x0010\d+ \w+ (\w+)\t([^\0]*)"  # `MODE TYPE ID`, a tab and the path
_OPTIONS = (
    "--no-replace-objects",
    # git would otherwise keep as much of the packs in memory as it had read.
    *program.config_options(
        "core.packedGitLimit=16m", "core.packedGitWindowSize=4m", "core.deltaBaseCacheLimit=16m"
    ),
)
# Files in the order of their names lie all over a pack, whose parts would be mapped over and over.
_ROOM_FOR_BLOBS = program.config_options("core.packedGitLimit=64m")


def list_files(store: Store, tree: str) -> Iterator[tuple[str, str]]:
    """Yield each file with its id, as `diff_trees` would find them. Some may come twice."""
    # A partial clone's store must see each folder, to fetch its files together.
    if not store.is_partial:
        arguments = (*_OPTIONS, "ls-tree", "-rz", "--full-tree", tree)
        with program.start(store.location, *arguments) as child:
            assert child.stdout
            rest = b""
            for chunk in iter(partial(child.stdout.read, _CHUNK_BYTES), b""):
                whole_lines, end, rest = (rest + chunk).rpartition(b"\0")
                yield from _parse_listing(whole_lines + end)
        if child.returncode == 0:
            return
    for file, _, blob in diff_trees(store, None, tree):
        if blob:
            yield file, blob


def _parse_listing(listing: bytes) -> list[tuple[str, str]]:
    entries = re.findall(_PLAIN_FILE_ENTRY, "\0" + os.fsdecode(listing))
    return [(file, blob) for blob, file in entries if file.count("/") <= MAX_DEPTH]


def read_blobs(store: Store, blobs: Sequence[str]) -> Iterator[bytes | None]:
    """Yield the content of each blob, in order.

    None means that the store must be asked for it, which says what is wrong if anything is.
    """
    count = 0
    if len(blobs) >= _FEWEST_TO_STREAM and not store.is_partial:
        # There may be no room for a temporary file.
        with contextlib.suppress(OSError):
            for content in _stream_blobs(store, blobs):
                count += 1
                yield content
    yield from repeat(None, len(blobs) - count)


def _stream_blobs(store: Store, blobs: Sequence[str]) -> Iterator[bytes]:
    import tempfile  # It is slow to load, and an append has no use for it.

    arguments = (*_OPTIONS, *_ROOM_FOR_BLOBS, "cat-file", "--batch", "--buffer")
    command = program.git_command(store.location, *arguments)
    with tempfile.TemporaryFile() as requests:
        requests.writelines(f"{blob}\n".encode() for blob in blobs)
        requests.seek(0)
        with subprocess.Popen(
            command,
            bufsize=_CHUNK_BYTES,
            stdin=requests,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=program.git_environment(),
        ) as child:
            assert child.stdout
            try:
                yield from _parse_batch(child.stdout)
            finally:
                child.kill()


def _parse_batch(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield contents up to the first object that is missing, too large or cut short."""
    while True:
        header = stream.readline().split()  # `ID TYPE SIZE`
        if len(header) != 3:
            return
        size = int(header[2])
        if size > LARGEST_OBJECT:
            return
        content = stream.read(size)
        if stream.read(1) != b"\n":
            return
        yield content
