"""Reads a whole shelf of files. git does its part on another core, and without a round trip for each."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence

from syncd.storage.git import program
from syncd.storage.git.sizes import LARGEST_OBJECT
from syncd.storage.git.store import Store
from syncd.storage.git.trees import DEEPEST, changed_files

_FEWEST = 200
# git would otherwise keep as much of the packs in memory as it had read.
_FRUGAL = ("core.packedGitLimit=16m", "core.packedGitWindowSize=4m", "core.deltaBaseCacheLimit=16m")
_OPTIONS = ("--no-replace-objects", *(part for one in _FRUGAL for part in ("-c", one)))


def all_files(store: Store, tree: str) -> Iterator[tuple[str, str]]:
    """Each file with its id, as `changed_files` would give them."""
    # A partial clone must see each folder, to fetch its files together.
    done = (
        None
        if store.is_partial
        else program.attempt(store.location, *_OPTIONS, "ls-tree", "-rz", "--full-tree", tree)
    )
    if done is None or done.returncode:
        yield from ((file, blob) for file, _, blob in changed_files(store, None, tree) if blob)
        return
    for line in program.fields(done.stdout):
        heading, _, file = line.partition("\t")
        if heading.startswith("10") and file.count("/") <= DEEPEST:
            yield file, heading.rpartition(" ")[2]


def contents(store: Store, blobs: Sequence[str]) -> Iterator[bytes | None]:
    """In order. None is for one that the store must be asked for, which says what is wrong with it."""
    done = 0
    if len(blobs) >= _FEWEST and not store.is_partial:
        try:
            for content in _streamed(store, blobs):
                done += 1
                yield content
        except OSError:
            pass  # As with no room for a temporary file.
    yield from (None for _ in blobs[done:])


def _streamed(store: Store, blobs: Sequence[str]) -> Iterator[bytes]:
    """Stops at the first trouble."""
    command = program.git_command(store.location, *_OPTIONS, "cat-file", "--batch", "--buffer")
    with tempfile.TemporaryFile() as wanted:
        wanted.writelines(f"{blob}\n".encode() for blob in blobs)
        wanted.seek(0)
        with subprocess.Popen(
            command,
            2**16,
            stdin=wanted,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=program.git_environment(),
        ) as child:
            assert child.stdout
            try:
                while (
                    len(heading := child.stdout.readline().split()) == 3
                    and int(heading[2]) <= LARGEST_OBJECT
                ):
                    content = child.stdout.read(int(heading[2]))
                    if child.stdout.read(1) != b"\n":
                        return
                    yield content
            finally:
                child.kill()
