"""Renders the replies of `sync` and `redact`."""

from collections.abc import Iterator

from syncd.base.replies.core import Synced
from syncd.base.replies.redactions import Redaction, ShelvedFile
from syncd.base.wording import counted
from syncd.core.render.phrases import more_line

_MOST_REMAINING = 20


def render_synced(synced: Synced) -> Iterator[str]:
    received = f"Received {counted(synced['received'], 'record')} from {synced['remote']}"
    if synced["push"] == "none":
        yield f"{received}. This clone sends none; see records.push."
    else:
        yield f"{received}, and sent {synced['sent']:,}."
    if synced["received"] and synced["conflicts"]:
        conflicts = counted(len(synced["conflicts"]), "conflict")
        yield f"`syncd status` shows {conflicts}, where two clones went on from the same record."


def render_redaction(redaction: Redaction, *, by_text: bool, is_search: bool) -> Iterator[str]:
    """Render what was or would be redacted. `is_search` is for --find without --all."""
    files = redaction["files"]
    if files:
        yield f"{_choose_lead(redaction, is_search=is_search)} {counted(len(files), 'file')}:"
        yield from map(_format_file, files)
    elif redaction["remaining"]:
        yield "No file in this clone holds the whole text."
    else:
        yield "This clone has nothing to redact."

    if redaction["remaining"]:
        yield from _render_remaining(redaction["remaining"], by_text=by_text)
    if redaction["redacted"]:
        yield "`syncd sync` sends the tombstones to the other clones."
    elif files and is_search:
        yield "With --all, these are redacted."
    yield redaction["notice"]


def _choose_lead(redaction: Redaction, *, is_search: bool) -> str:
    if redaction["redacted"]:
        return "Redacted"
    return "Found it in" if is_search else "Would redact"


def _render_remaining(files: list[ShelvedFile], *, by_text: bool) -> Iterator[str]:
    lead = "Its start or its end is also" if by_text else "Some of the same words remain"
    yield f"{lead} in {counted(len(files), 'file')}:"
    yield from map(_format_file, files[:_MOST_REMAINING])
    yield from more_line(files, _MOST_REMAINING, "  and {} more; --json lists them all")
    if by_text:
        yield "A quotation may have cut the text short. `syncd redact ID...` removes these too."
    else:
        yield "`syncd redact --find TEXT` lists all that hold what leaked."


def _format_file(file: ShelvedFile) -> str:
    facts = [file["id"], file["kind"], file["about"], file["time"]]
    return "  " + "  ".join(fact for fact in facts if fact)
