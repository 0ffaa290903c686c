"""Checksums for the values that are recorded or judged by. They show damage that a seal cannot."""

import zlib

from syncd.storage.index.errors import Unusable


def compute_checksum(*values: object) -> int:
    return zlib.crc32(" ".join(map(str, values)).encode(errors="surrogatepass"))


def require_checksum(checksum: object, *values: object) -> None:
    if checksum != compute_checksum(*values):
        raise Unusable("a value does not match its checksum")
