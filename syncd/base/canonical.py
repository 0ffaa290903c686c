"""JSON with one spelling per value, so that equal content has an equal hash."""

import hashlib
import json

_ENCODER = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
)


def canonical(value: object) -> bytes:
    return _ENCODER.encode(value).encode()


def hashed(*values: object) -> str:
    return digest(canonical(values))


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
