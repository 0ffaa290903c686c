"""A pack file and its index, as gitformat-pack(5) has them. pygit2 can pack only what is already on disk."""

import contextlib
import hashlib
import os
import struct
import time
import zlib
from bisect import bisect_right
from collections.abc import Mapping

_PACKED_TYPES = {"commit": 1, "tree": 2, "blob": 3}
_FAR_OFFSET = 1 << 31
_KEPT_BY = b"syncd\n"
_LONGEST_KEEP_SECONDS = 3600


class Pack:
    def __init__(self, folder: str, algorithm: str) -> None:
        self._algorithm = algorithm
        self._folder = folder
        self._entries: dict[bytes, bytes] = {}
        self._keep: str | None = None

    def add(self, kind: str, content: bytes) -> str:
        name = object_id(self._algorithm, kind, content)
        header, rest = bytearray([_PACKED_TYPES[kind] << 4 | len(content) & 15]), len(content) >> 4
        while rest:
            header[-1] |= 128
            header.append(rest & 127)
            rest >>= 7
        self._entries[name] = bytes(header) + zlib.compress(content, 1)
        return name.hex()

    def save(self) -> None:
        entries = dict(sorted(self._entries.items()))
        pack = b"".join([struct.pack(">4sII", b"PACK", 2, len(entries)), *entries.values()])
        checksum = _hash(self._algorithm, pack)
        index = _encode_index(entries) + checksum
        stem = os.path.join(self._folder, f"pack-{checksum.hex()}")
        os.makedirs(self._folder, exist_ok=True)
        # Until a ref reaches these objects, `git repack -ad` would delete them. `git fetch` guards its packs so too.
        self._keep = stem + ".keep"
        with open(self._keep, "wb") as stream:
            stream.write(_KEPT_BY)
        # The index goes last, since git sees a pack as soon as it has one.
        _write_durably(stem + ".pack", pack + checksum)
        _write_durably(stem + ".idx", index + _hash(self._algorithm, index))

    def release(self) -> None:
        if self._keep:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._keep)


def release_abandoned(folder: str) -> None:
    """git would never roll up the pack of a writer that was killed."""
    for file in (
        os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(".keep")
    ):
        with contextlib.suppress(OSError):
            with open(file, "rb") as stream:
                is_ours = stream.read() == _KEPT_BY
            if is_ours and time.time() - os.path.getmtime(file) > _LONGEST_KEEP_SECONDS:
                os.unlink(file)


def _encode_index(entries: Mapping[bytes, bytes]) -> bytes:
    """The entries are in the order of their ids, and lie in the pack in that order."""
    offsets, at = [], 12
    far: list[int] = []
    for entry in entries.values():
        offsets.append(at if at < _FAR_OFFSET else 1 << 31 | len(far))
        far += [] if at < _FAR_OFFSET else [at]
        at += len(entry)
    firsts = [name[0] for name in entries]
    parts = (
        struct.pack(
            ">4sI256I", b"\xfftOc", 2, *(bisect_right(firsts, byte) for byte in range(256))
        ),
        *entries,
        struct.pack(
            f">{2 * len(entries)}I{len(far)}Q", *map(zlib.crc32, entries.values()), *offsets, *far
        ),
    )
    return b"".join(parts)


def object_id(algorithm: str, kind: str, content: bytes) -> bytes:
    return _hash(algorithm, b"%s %d\0%s" % (kind.encode(), len(content), content))


def _hash(algorithm: str, content: bytes) -> bytes:
    return hashlib.new(algorithm, content, usedforsecurity=False).digest()


def _write_durably(file: str, content: bytes) -> None:
    folder = os.path.dirname(file)
    # `git gc` clears away any tmp_ file that a crash leaves.
    draft = os.path.join(folder, f"tmp_pack_{os.urandom(8).hex()}")
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o444)) as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, file)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise
    flush_folder(folder)


def flush_folder(folder: str) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
