"""Marks a file that syncd writes with its own checksum, which shows whether anyone edited it."""

import re
import zlib

# The checksum is taken with the seal left blank.
_SEAL = re.compile(rb"Seal: ([0-9a-f]{8})")
_BLANK_SEAL = b"Seal: @SEAL@"


def add_seal(unsealed: bytes) -> bytes:
    return unsealed.replace(_BLANK_SEAL, b"Seal: %08x" % zlib.crc32(unsealed), 1)


def has_intact_seal(content: bytes) -> bool:
    seal = _SEAL.search(content)
    if seal is None:
        return False
    unsealed = _SEAL.sub(_BLANK_SEAL, content, count=1)
    return int(seal[1], 16) == zlib.crc32(unsealed)
