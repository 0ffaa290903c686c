"""Writes a pack file and its index, as gitformat-pack(5) has them.

pygit2 can pack only what is already on disk.
"""

import contextlib
import hashlib
import os
import struct
import sys
import time
import zlib
from bisect import bisect_right
from collections.abc import Mapping

_TYPE_NUMBERS = {"commit": 1, "tree": 2, "blob": 3}
_PACK_HEADER = struct.Struct(">4sII")
_INDEX_HEADER_SIZE = 8 + 256 * 4  # It ends with the number of objects. Their ids follow.
_FAR_OFFSET = 1 << 31  # From here on, offsets go in a table of 64-bit numbers.
_FAR_FLAG = 1 << 31
_KEEP_MARK = b"syncd\n"
_DRAFT_PREFIX = "syncd-draft-"  # `git prune` deletes any tmp_ file, even one being written.
_LONGEST_KEEP_SECONDS = 3600


class Pack:
    """Objects that are gathered in memory and saved together. git keeps them until `release`."""

    def __init__(self, folder: str, algorithm: str) -> None:
        self._algorithm = algorithm
        self._folder = folder
        self._entries: dict[bytes, bytes] = {}
        self._keep_file: str | None = None
        self.checksum: str | None = None  # Once it is saved. The files are named by it.

    def add(self, kind: str, content: bytes) -> str:
        raw_id = hash_object(self._algorithm, kind, content)
        self._entries[raw_id] = _encode_header(kind, len(content)) + zlib.compress(content, 1)
        return raw_id.hex()

    def save(self) -> None:
        entries = dict(sorted(self._entries.items()))
        pack = b"".join([_PACK_HEADER.pack(b"PACK", 2, len(entries)), *entries.values()])
        checksum = _hash(self._algorithm, pack)
        index = _encode_index(entries) + checksum
        stem = os.path.join(self._folder, f"pack-{checksum.hex()}")
        os.makedirs(self._folder, exist_ok=True)
        # Until a ref reaches these objects, `git repack -ad` would delete them. `git fetch`
        # guards its packs in the same way.
        self._keep_file = stem + ".keep"
        with open(self._keep_file, "wb") as stream:
            stream.write(_KEEP_MARK)
        _write_durably(stem + ".pack", pack + checksum)
        # The index goes last, since git sees a pack as soon as it has one.
        _write_durably(stem + ".idx", index + _hash(self._algorithm, index))
        flush_folder(self._folder)
        self.checksum = checksum.hex()

    def release(self) -> None:
        if self._keep_file:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._keep_file)


def release_abandoned_packs(folder: str) -> None:
    """Release the packs of writers that were killed, which git would never roll up.

    Their drafts go too.
    """
    for name in os.listdir(folder):
        file = os.path.join(folder, name)
        with contextlib.suppress(OSError):
            is_ours = name.startswith(_DRAFT_PREFIX)
            if name.endswith(".keep"):
                with open(file, "rb") as stream:
                    is_ours = stream.read() == _KEEP_MARK
            if is_ours and time.time() - os.path.getmtime(file) > _LONGEST_KEEP_SECONDS:
                os.unlink(file)


def list_object_ids(index: bytes, id_size: int) -> list[str]:
    """List the objects that a pack's index names."""
    count = int.from_bytes(index[_INDEX_HEADER_SIZE - 4 : _INDEX_HEADER_SIZE])
    starts = range(_INDEX_HEADER_SIZE, _INDEX_HEADER_SIZE + count * id_size, id_size)
    return [index[start : start + id_size].hex() for start in starts]


def hash_object(algorithm: str, kind: str, content: bytes) -> bytes:
    return _hash(algorithm, b"%s %d\0%s" % (kind.encode(), len(content), content))


def flush_file(descriptor: int) -> None:
    if sys.platform == "darwin":  # There, `fsync` leaves the data in the drive's cache.
        import fcntl

        with contextlib.suppress(OSError):  # Not every file system has this.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def flush_folder(folder: str) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _encode_header(kind: str, size: int) -> bytes:
    """Encode an entry's type and size: four bits of the size first, and then seven to a byte."""
    header = bytearray([_TYPE_NUMBERS[kind] << 4 | size & 0x0F])
    size >>= 4
    while size:
        header[-1] |= 0x80  # Another byte follows.
        header.append(size & 0x7F)
        size >>= 7
    return bytes(header)


def _encode_index(entries: Mapping[bytes, bytes]) -> bytes:
    """Encode the index of entries that are sorted by id, and lie in the pack in that order."""
    offsets: list[int] = []
    far_offsets: list[int] = []
    position = _PACK_HEADER.size
    for entry in entries.values():
        if position < _FAR_OFFSET:
            offsets.append(position)
        else:
            offsets.append(_FAR_FLAG | len(far_offsets))
            far_offsets.append(position)
        position += len(entry)

    first_bytes = [raw_id[0] for raw_id in entries]
    fan_out = [bisect_right(first_bytes, byte) for byte in range(256)]
    checksums = map(zlib.crc32, entries.values())
    parts = (
        struct.pack(">4sI", b"\xfftOc", 2),
        struct.pack(">256I", *fan_out),
        *entries,
        struct.pack(f">{len(entries)}I", *checksums),
        struct.pack(f">{len(offsets)}I", *offsets),
        struct.pack(f">{len(far_offsets)}Q", *far_offsets),
    )
    return b"".join(parts)


def _hash(algorithm: str, content: bytes) -> bytes:
    return hashlib.new(algorithm, content, usedforsecurity=False).digest()


def _write_durably(file: str, content: bytes) -> None:
    folder = os.path.dirname(file)
    draft = os.path.join(folder, _DRAFT_PREFIX + os.urandom(8).hex())
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o444)) as stream:
            stream.write(content)
            stream.flush()
            flush_file(stream.fileno())
        # Whoever may read the folder must be able to read this, as in a shared repository.
        with contextlib.suppress(PermissionError):  # Some file systems have no modes.
            os.chmod(draft, os.stat(folder).st_mode & 0o444)
        os.replace(draft, file)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise
