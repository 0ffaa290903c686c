"""Reads the files on the records ref. Any clone may have written them, so nothing is assumed."""

import json
import math
from typing import Any

from syncd.base.canonical import digest
from syncd.core.formats.schema import is_valid, iter_schema_errors
from syncd.storage.records.layout import FORMAT, REMOVABLE, TOMBSTONES, blob_file

LOGBOOK_TYPES = ("iteration", "attempt", "feedback")
CHAIN_TYPES = ("chain", "contract", "evaluation")
_TYPES_WITH_OWN_SCHEMA = (*LOGBOOK_TYPES, *CHAIN_TYPES, "waiver")
_MAX_DEPTH = 200


def _parse_finite(number: str) -> float:
    value = float(number)
    if not math.isfinite(value):
        raise ValueError(number)
    return value


# msgspec would make a rebuild a fifth quicker, but every `done` would wait for it to load.
_DECODER = json.JSONDecoder(parse_float=_parse_finite, parse_constant=_parse_finite)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)


class NotUnderstood(Exception):
    """A file that this release cannot read. It is kept, and skipped. The message says why."""


def read_record(content: bytes) -> dict[str, Any]:
    record = _read_json(content)
    _require_record(record)
    return record


def read_tombstone(file: str, content: bytes) -> dict[str, Any]:
    tombstone = _read_json(content)
    require_shape("logbook#tombstone", tombstone)
    removed_file = tombstone["file"]
    if file != TOMBSTONES + removed_file or not removed_file.startswith(REMOVABLE):
        raise NotUnderstood("it does not lie at the path of a record, a snapshot or a transcript")
    stand_in = tombstone["stand_in"]
    if stand_in is not None:
        _require_record(stand_in)
        if not removed_file.endswith(f"/{stand_in['id']}.json"):
            raise NotUnderstood("it stands in for another record than it removes")
    return tombstone


def read_snapshot(file: str, content: bytes) -> dict[str, Any]:
    if file != blob_file(digest(content)):
        raise NotUnderstood("its content does not match its name")
    return _read_json(content)


def encode_body(record: dict[str, Any]) -> str:
    """Encode a record compactly, as the index keeps it."""
    return _ENCODER.encode(record)


def require_shape(schema: str, value: dict[str, Any]) -> None:
    if is_valid(schema, value):
        return
    for error in iter_schema_errors(schema, value):
        if list(error.absolute_path) == ["type"]:
            raise NotUnderstood(f"its type, {value['type']!r:.60}, is unknown to this release")
        raise NotUnderstood(f"it is malformed at {error.json_path}")


def _require_record(record: dict[str, Any]) -> None:
    if record.get("type") in _TYPES_WITH_OWN_SCHEMA:
        require_shape(f"logbook#{record['type']}", record)
    else:
        require_shape("record", record)


def _read_json(content: bytes) -> dict[str, Any]:
    try:
        value = _DECODER.decode(content.decode())
        if b"\\u" in content:
            encode_body(value).encode()  # Refuses half a surrogate pair, which SQLite cannot hold.
    except (ValueError, RecursionError):
        raise NotUnderstood("it is not valid JSON") from None
    may_be_too_deep = content.count(b"{") + content.count(b"[") > _MAX_DEPTH
    if may_be_too_deep and _is_too_deep(value):
        raise NotUnderstood("it is not valid JSON")
    if not isinstance(value, dict):
        raise NotUnderstood("it is not a JSON object")
    if value.get("format") != FORMAT:
        raise NotUnderstood(
            f"it is in format {value.get('format')!r:.20}, and this release reads format {FORMAT}"
        )
    return value


def _is_too_deep(value: object) -> bool:
    """Count the levels. What overflows the stack depends on the caller, so clones would differ."""
    level = [value]
    for _ in range(_MAX_DEPTH):
        next_level: list[object] = []
        for member in level:
            if isinstance(member, dict):
                next_level += member.values()
            elif isinstance(member, list):
                next_level += member
        if not next_level:
            return False
        level = next_level
    return True
