"""JSON with one spelling per value, so that equal content has an equal hash."""

import json

_ENCODER = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
)


def canonical(value: object) -> bytes:
    return _ENCODER.encode(value).encode()


def hash_values(*values: object) -> str:
    """Hash JSON values together, in order."""
    return digest(canonical(values))


def digest(content: bytes) -> str:
    import hashlib  # It loads OpenSSL, and `next` hashes nothing.

    return hashlib.sha256(content).hexdigest()
