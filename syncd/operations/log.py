"""The operation that says what happened to a definition, or in a project or a chain."""

from collections.abc import Sequence

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Event
from syncd.core.definitions.constants import KINDS
from syncd.core.definitions.layout import NAME, Layout
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import look_up, read_document, require_positive, split_kind
from syncd.storage.git.history import log_deleted_file, log_files
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.records.summaries import LoggedRecord, find_transcript, summarise


def log(checkout: Checkout, name: str, *, limit: int = 50) -> list[Event]:
    """List the commits that changed a definition, or the records of a project, newest first.

    Write `project:NAME` for a project or a chain, and CHAIN/CONTRACT for one contract.
    """
    require_positive("limit", limit)
    definitions = checkout.definitions()
    kind, bare_name = split_kind(name, (*KINDS, "project"))
    if kind == "project":
        return _log_project(checkout, bare_name, limit)
    if "/" in bare_name:
        contract_records = checkout.records().chains.list_records(bare_name, limit)
        if contract_records:
            return _describe_records(contract_records)

    is_defined = bool(definitions.named(bare_name))
    broken = [row["file"] for row in definitions.left_out(bare_name) if kind in (None, row["kind"])]
    if broken and (kind or not is_defined):
        return log_files(checkout.location, broken, limit)
    if not is_defined:
        records = [] if kind else checkout.records().list_history(bare_name, limit)
        events = _describe_records(records) or _log_removed(checkout, definitions, bare_name, limit)
        if events:
            return events
    return _log_definition(checkout, definitions, name, limit)


def _log_project(checkout: Checkout, name: str, limit: int) -> list[Event]:
    index = checkout.records()
    records = index.chains.list_records(name, limit) or index.list_history(name, limit)
    if not records:
        hint = Hint(Call("list", "projects"), " shows those that do")
        raise Refusal(Code.NOT_FOUND, f"the project `{name}` has no records", hint)
    return _describe_records(records)


def _log_removed(
    checkout: Checkout, definitions: Definitions, name: str, limit: int
) -> list[Event]:
    """List the commits of a definition that HEAD has lost."""
    if not (definitions.commit and NAME.fullmatch(name)):
        return []
    folders = Layout(definitions.config or {}).folders()
    commits = log_deleted_file(checkout.location, folders, name, limit)
    if commits:
        checkout.warn(f"`{name}` is no longer defined at HEAD")
    return commits


def _log_definition(
    checkout: Checkout, definitions: Definitions, name: str, limit: int
) -> list[Event]:
    match = look_up(definitions, name)
    document = read_document(definitions, match)
    attached = [document[key] for key in ("instructions_file", "skill") if key in document]
    return log_files(checkout.location, [match["file"], *attached], limit)


def _describe_records(records: Sequence[LoggedRecord]) -> list[Event]:
    return list(map(_describe_record, records))


def _describe_record(record: LoggedRecord) -> Event:
    event = Event(id=record.id, time=record.time, author=record.author, summary=summarise(record))
    transcript = find_transcript(record)
    if transcript:
        event["transcript"] = transcript
    return event
