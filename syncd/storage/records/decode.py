"""Reads the files on a records ref. Any clone may have written them, so nothing about them is assumed."""

from typing import Any

import msgspec

from syncd.base.canonical import digest
from syncd.core.formats import schema as schemas
from syncd.storage.records.layout import FORMAT, REMOVABLE, TOMBSTONES, blob_file

LOGBOOK_TYPES = ("iteration", "attempt", "feedback")
CHAIN_TYPES = ("chain", "contract", "evaluation")
_DEEPEST = 200


class NotUnderstood(Exception):
    """The file is kept, and skipped."""


def read_record(content: bytes) -> dict[str, Any]:
    return _as_record(_read_json(content))


def read_tombstone(file: str, content: bytes) -> dict[str, Any]:
    tombstone = _read_json(content)
    require_shape("logbook#tombstone", tombstone)
    target = tombstone["file"]
    if file != TOMBSTONES + target or not target.startswith(REMOVABLE):
        raise NotUnderstood("it does not lie at the path of a record, a snapshot or a transcript")
    if (kept := tombstone["stand_in"]) is not None and not target.endswith(
        f"/{_as_record(kept)['id']}.json"
    ):
        raise NotUnderstood("it stands in for another record than it removes")
    return tombstone


def _as_record(record: dict[str, Any]) -> dict[str, Any]:
    require_shape(
        f"logbook#{record['type']}"
        if record.get("type") in (*LOGBOOK_TYPES, *CHAIN_TYPES)
        else "record",
        record,
    )
    return record


def body_of(record: dict[str, Any]) -> str:
    return msgspec.json.encode(record).decode()


def require_shape(schema: str, value: dict[str, Any]) -> None:
    if not schemas.is_valid(schema, value):
        for error in schemas.schema_errors(schema, value):
            if list(error.absolute_path) == ["type"]:
                raise NotUnderstood(f"its type, {value['type']!r:.60}, is unknown to this release")
            raise NotUnderstood(f"it is malformed at {error.json_path}")


def read_snapshot(file: str, content: bytes) -> dict[str, Any]:
    if file != blob_file(digest(content)):
        raise NotUnderstood("its content does not match its name")
    return _read_json(content)


def _is_too_deep(value: object) -> bool:
    """Counted, since what overflows the stack would depend on the caller, and clones would then disagree."""
    level = [value]
    for _ in range(_DEEPEST):
        inner = (
            one.values() if isinstance(one, dict) else one
            for one in level
            if isinstance(one, dict | list)
        )
        if not (level := [one for values in inner for one in values]):
            return False
    return True


def _read_json(content: bytes) -> dict[str, Any]:
    try:
        # Unlike `json`, it refuses NaN and half a surrogate pair, which SQLite cannot hold.
        value = msgspec.json.decode(content)
        if content.count(b"{") + content.count(b"[") > _DEEPEST and _is_too_deep(value):
            raise RecursionError
    except (msgspec.MsgspecError, ValueError, RecursionError):
        raise NotUnderstood("it is not valid JSON") from None
    if not isinstance(value, dict):
        raise NotUnderstood("it is not a JSON object")
    if value.get("format") != FORMAT:
        raise NotUnderstood(
            f"it is in format {value.get('format')!r:.20}, and this release reads format {FORMAT}"
        )
    return value
