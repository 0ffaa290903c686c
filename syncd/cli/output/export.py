"""Renders what an export wrote, what it left, and what a client cannot be given."""

from collections import defaultdict
from collections.abc import Iterator

from syncd.base.replies.exports import Exported, ExportNote
from syncd.base.wording import counted, some
from syncd.core.export.drift import HANDS_OFF
from syncd.core.export.readers import EXPORT_CLIENTS


def render_export(exported: Exported, *, is_check: bool) -> Iterator[str]:
    for file in exported["written"]:
        yield f"wrote {file}"
    for file in exported["removed"]:
        yield f"removed what was generated in {file}"
    if not is_check:
        yield from _render_notes(exported["notes"])
    for drift in exported["drifted"]:
        yield f"{drift['state']}: {drift['message']}"
        if not is_check or drift["state"] in HANDS_OFF:
            yield f"   = help: {drift['hint']}"
    yield _summarise(exported, is_check=is_check)


def _render_notes(notes: list[ExportNote]) -> Iterator[str]:
    names = defaultdict(list)
    for note in notes:
        names[note["client"], note["message"]].append(note["name"])
    for (client, message), named in sorted(names.items()):
        yield f"note: {some(named, 5)}: {EXPORT_CLIENTS[client]} {message}"


def _summarise(exported: Exported, *, is_check: bool) -> str:
    clients = ", ".join(exported["clients"]) or "no client"
    drifted = counted(len(exported["drifted"]), "file")
    changed = len(exported["written"]) + len(exported["removed"])
    if exported["drifted"] and is_check:
        summary = f"{drifted} drifted, for {clients}."
        if all(drift["state"] in HANDS_OFF for drift in exported["drifted"]):
            return summary
        return f"{summary} Run `syncd export`."
    if exported["drifted"]:
        return f"Changed {counted(changed, 'file')} for {clients}, and left {drifted} alone."
    if changed:
        return f"Changed {counted(changed, 'file')} for {clients}. Nothing is committed yet."
    return f"Up to date for {clients}."
