"""A record in one line, for its commit's message and for `syncd log`."""

from typing import Any

from syncd.base.wording import clipped
from syncd.core.definitions.state import describe_state
from syncd.core.engine.walk_state import PAST_TENSE
from syncd.storage.records.chain_records import ChainRecord, ContractRecord
from syncd.storage.records.layout import extract_id
from syncd.storage.records.project_record import ProjectRecord, Walk

LoggedRecord = ProjectRecord | ChainRecord | ContractRecord

_MAX_LENGTH = 200
_SHORT_ID_LENGTH = 10


def summarise(record: LoggedRecord) -> str:
    if isinstance(record, ChainRecord):
        text = _summarise_chain(record)
    elif isinstance(record, ContractRecord):
        text = _summarise_contract(record)
    else:
        text = _summarise_project(record)
    if record.is_redacted:
        text = f"(redacted) {text}"
    characters = clipped(text, _MAX_LENGTH)
    transcript = find_transcript(record)
    if transcript:
        characters += f" (transcript:{transcript[:_MAX_LENGTH]})"
    return "".join(character if character.isprintable() else " " for character in characters)


def find_transcript(record: LoggedRecord) -> str | None:
    """Return the id of the conversation that a record links to."""
    if isinstance(record, ChainRecord) or record.transcript is None:
        return None
    if isinstance(record, ContractRecord) and record.event != "claim":
        return None  # Later events only carry it on.
    return identify_transcript(record.transcript)


def identify_transcript(reference: str) -> str:
    return extract_id(reference.rpartition(":")[2])


def summarise_stored(stored: dict[str, Any]) -> str:
    """Summarise a record of a project, a chain or a contract from its JSON."""
    if stored["type"] == "chain":
        return summarise(ChainRecord.from_json(stored))
    if stored["type"] == "contract":
        return summarise(ContractRecord.from_json(stored))
    return summarise(ProjectRecord.from_json(stored))


def _summarise_chain(record: ChainRecord) -> str:
    if record.stopped:
        return _add_reason("stop", record.reason)
    if record.task:
        return f"task: {record.task}"
    return "start again" if record.previous else "start"


def _summarise_contract(record: ContractRecord) -> str:
    text = f"{record.event} {record.contract}"
    if record.event in ("claim", "renew", "release", "submit"):
        text += f" by {record.agent}"
    if record.event in ("claim", "renew"):
        return f"{text}, for rework" if record.status == "rework" else text

    text += f" -> {record.status}"
    if record.event == "evaluate":
        return _add_evaluation(text, record.evaluation)
    if record.event in ("accept", "reject", "retry", "fail"):
        return _add_reason(text, record.note)
    return text


def _summarise_project(record: ProjectRecord) -> str:
    if record.type == "state" and record.task:
        return f"task: {record.task}"
    if record.type == "state" and record.transcript:
        return _add_reason(f"no report of {record.step}", record.reason)
    if record.type == "state":
        return _summarise_state_change(record)
    path = record.walk.path if record.walk else None
    if record.type == "stop":
        return _add_reason(f"stop {path}", record.reason)

    if record.type == "done":
        action = f"{record.step} {PAST_TENSE[record.outcome or 'success']}"
    elif record.type in ("submit", "resolve"):
        action = f"{record.decision or 'submit'} {record.step}"
    else:
        action = f"{record.type} {path}"
    place = _describe_place(record.walk) if record.walk else None
    text = _add_reason(f"{action} -> {place}", record.task)
    return _add_evaluation(text, record.evaluation)


def _summarise_state_change(record: ProjectRecord) -> str:
    change = record.change
    if record.is_redacted:
        return f"change {', '.join(change.keys)}"
    parts = []
    if change.set:
        parts.append(f"set {describe_state(change.set)}")
    if change.unset:
        parts.append(f"unset {', '.join(change.unset)}")
    return "; ".join(parts)


def _describe_place(walk: Walk) -> str | None:
    if walk.status == "active":
        return walk.step
    return f"{walk.status} at {walk.step}" if walk.step else walk.status


def _add_reason(text: str, reason: str | None) -> str:
    return f"{text}: {reason}" if reason else text


def _add_evaluation(text: str, evaluation: str | None) -> str:
    return f"{text} (evaluation:{evaluation[-_SHORT_ID_LENGTH:]})" if evaluation else text
