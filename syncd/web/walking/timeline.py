"""The records of a walk or a chain, as who did what and when."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from syncd.base.replies.core import Value
from syncd.core.render.phrases import author_name
from syncd.core.render.turns import Conversation
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import ChainRecord, ContractRecord, EvaluationRecord
from syncd.storage.records.project_record import ProjectRecord
from syncd.storage.records.record import Record
from syncd.storage.records.summaries import LoggedRecord
from syncd.web.walking.evidence import Evidence, name_conversation

# A conversation may be megabytes long, so older ones are only linked to.
_MOST_CONVERSATIONS_READ = 10


class Action(NamedTuple):
    verb: str
    tone: str = "plain"  # A status, which the stylesheet has a colour for.


_OUTCOMES = {
    "success": Action("finished", "passed"),
    "failure": Action("failed", "failed"),
    "skip": Action("skipped"),
}
_EVENTS = {
    "start": Action("started", "active"),
    "refresh": Action("took up the latest definitions of"),
    "stop": Action("stopped"),
    "submit": Action("handed in", "waiting"),
    "accept": Action("approved", "passed"),
    "reject": Action("rejected", "failed"),
    "retry": Action("asked for another try at", "active"),
    "claim": Action("claimed", "active"),
    "renew": Action("renewed the claim on"),
    "release": Action("let go of"),
    "abort": Action("got no verdict on"),
    "pass": Action("finished", "passed"),
    "fail": Action("failed", "failed"),
    "reopen": Action("reopened"),
}
_VERDICTS = {
    "passed": Action("passed the gate of", "passed"),
    "waiting": Action("asked for a verdict on", "waiting"),
}
_FAILED_GATE = Action("failed the gate of", "failed")
_EVENTS_WITH_NOTES = ("accept", "reject", "retry", "evaluate", "pass", "fail", "release")
_EVENTS_WITH_VERDICTS = ("evaluate", "accept", "reject")


class Entry(NamedTuple):
    record: Record
    action: Action
    subject: str = ""  # The step, the contract or the path that was acted on.
    note: str | None = None
    consequence: str = ""
    reported: Mapping[str, Value] = {}
    unset: Sequence[str] = ()
    files: Sequence[str] = ()
    evaluation_id: str | None = None
    transcript: str | None = None
    walk: str | None = None
    evaluation: EvaluationRecord | None = None
    conversation: Conversation | None = None
    is_conversation_missing: bool = False

    @property
    def who(self) -> str:
        return author_name(self.record.acted_by)

    @property
    def conversation_name(self) -> str:
        return name_conversation(self.transcript or "")


def build_timeline(checkout: Checkout, records: Sequence[LoggedRecord]) -> list[Entry]:
    """Describe records that come newest first, with their gates and conversations."""
    evidence = Evidence(checkout)
    chains = checkout.records().chains
    conversations_left = _MOST_CONVERSATIONS_READ
    entries = []
    for record in records:
        entry = _describe(record)
        evaluation = chains.find_evaluation(entry.evaluation_id) if entry.evaluation_id else None
        entry = entry._replace(evaluation=evaluation)
        if entry.transcript and conversations_left:
            conversations_left -= 1
            found = evidence.load_conversation(entry.conversation_name)
            entry = entry._replace(conversation=found, is_conversation_missing=found is None)
        entries.append(entry)
    return entries


def _describe(record: LoggedRecord) -> Entry:
    if isinstance(record, ChainRecord):
        return _describe_chain_record(record)
    if isinstance(record, ContractRecord):
        return _describe_contract_record(record)
    return _describe_walk_record(record)


def _describe_chain_record(record: ChainRecord) -> Entry:
    if record.stopped:
        return Entry(record, Action("stopped the chain"), note=record.reason)
    if record.task:
        return Entry(record, Action("gave the chain a task"), note=record.task)
    verb = "started the chain again" if record.previous else "started the chain"
    return Entry(record, Action(verb, "active"))


def _describe_contract_record(record: ContractRecord) -> Entry:
    """A contract's record carries on all that earlier ones said, so only some of it is news."""
    event = record.event
    action = _EVENTS.get(event, Action(event))
    if event == "evaluate":
        action = _VERDICTS.get(record.status, _FAILED_GATE)
    entry = Entry(record, action, record.contract)
    if event == "claim":
        entry = entry._replace(transcript=record.transcript, walk=record.walk)
    if event in _EVENTS_WITH_NOTES:
        entry = entry._replace(note=record.note)
    if event in _EVENTS_WITH_VERDICTS:
        entry = entry._replace(evaluation_id=record.evaluation)
    if record.status == "escalated":
        entry = entry._replace(consequence="It has no retries left, and needs a person.")
    return entry


def _describe_walk_record(record: ProjectRecord) -> Entry:
    assert record.walk is not None
    is_about_path = record.type in ("start", "refresh", "stop")
    is_plain_change = record.type == "state" and not (record.task or record.transcript)
    values = record.report or {}
    if record.type == "start" or is_plain_change:
        values = record.change.set
    return Entry(
        record,
        _name_action(record),
        subject=record.walk.path if is_about_path else record.step or "",
        note=record.reason or record.note or record.task,
        consequence=_describe_consequence(record),
        reported=values,
        unset=record.change.unset if is_plain_change else (),
        files=list(record.work.changes) if record.work and record.type != "start" else (),
        evaluation_id=record.evaluation,
        transcript=record.transcript,
    )


def _name_action(record: ProjectRecord) -> Action:
    if record.type == "done":
        return _OUTCOMES[record.outcome or "success"]
    if record.type != "state":
        event = record.decision or record.type
        return _EVENTS.get(event, Action(event))
    if record.task:
        return Action("gave the walk a task")
    if record.transcript:
        return Action("ended without a report of", "waiting")
    return Action("changed the state")


def _describe_consequence(record: ProjectRecord) -> str:
    """Say where the walk went, if that is more than on to a step."""
    walk = record.walk
    if walk is None or record.type in ("state", "stop", "submit"):
        return ""
    if walk.status == "completed":
        return "The walk is complete."
    if walk.status != "active" or record.skipped:
        return walk.why
    if record.outcome == "failure":
        return "It is tried again." if walk.step == record.step else f"It goes to {walk.step}."
    return ""
