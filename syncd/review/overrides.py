"""What people did by hand on a branch: the sign-offs that a path planned, and the overrides."""

from collections.abc import Iterator

from syncd.base.actor import could_be_same
from syncd.base.replies.reviews import Override
from syncd.core.definitions.conditions.model import list_condition_keys
from syncd.core.definitions.paths.model import Path
from syncd.storage.index.records.by_branch import BranchRecords
from syncd.storage.index.records.queries import Records
from syncd.storage.records.chain_records import ContractRecord
from syncd.storage.records.project_record import ProjectRecord, Walk
from syncd.storage.records.record import Record

_VERB_BY_DECISION = {"accept": "accepted", "reject": "rejected", "retry": "gave new tries to"}
_VERB_BY_SIGN_OFF = {"accept": "approved", "reject": "declined to approve"}


def list_overrides(records: Records, branch: BranchRecords) -> list[Override]:
    """List what a reviewer should hear of. A planned sign-off has the kind `approval`."""
    overrides: list[Override] = []
    for stored in branch.select("resolve", "contract"):
        if stored["type"] == "contract":
            overrides += _describe_contract_decision(branch, ContractRecord.from_json(stored))
        else:
            overrides += _describe_step_decision(branch, ProjectRecord.from_json(stored))
    for stored in branch.select("stop", "state"):
        overrides += _describe_changed_walk(records, ProjectRecord.from_json(stored))
    # To redact a failed attempt lets its case run again.
    for stored in branch.select("tombstone"):
        what = f"redacted {stored['file']}"
        overrides.append(_describe("redact", what, stored["reason"], Record.from_json(stored)))
    return overrides


def _describe_contract_decision(
    branch: BranchRecords, record: ContractRecord
) -> Iterator[Override]:
    if record.event not in _VERB_BY_DECISION:
        return
    stored = branch.find(record.previous)
    before = ContractRecord.from_json(stored) if stored else None
    request = before if before and before.status == "waiting" else None
    yield _describe_decision(record.event, record.label, record.note, record, request)


def _describe_step_decision(branch: BranchRecords, record: ProjectRecord) -> Iterator[Override]:
    if record.decision not in _VERB_BY_DECISION:
        return
    label = f"{record.walk.path if record.walk else None}/{record.step}"
    request = _find_request(branch, record)
    yield _describe_decision(record.decision, label, record.reason or record.note, record, request)


def _find_request(branch: BranchRecords, decision: ProjectRecord) -> ProjectRecord | None:
    """Return the record that asked for this verdict, if the decision is one and nothing more."""
    record = decision
    while True:
        stored = branch.find(record.previous)
        if stored is None or stored.get("sequence", record.sequence) >= record.sequence:
            return None
        record = ProjectRecord.from_json(stored)
        if record.walk is None or not record.walk.awaits_verdict:
            return None
        if record.type == "submit":
            is_report_changed = decision.report and record.report not in (None, decision.report)
            return None if is_report_changed else record


def _describe_decision(
    decision: str, label: str, reason: str | None, record: Record, request: Record | None
) -> Override:
    """`request` is the record that handed the work in for a person's verdict, if one did."""
    what = f"{_VERB_BY_DECISION[decision]} {label}"
    if request is None or decision not in _VERB_BY_SIGN_OFF:
        return _describe("resolve", what, reason, record)
    if decision == "accept" and _is_same_agent(record, request):
        return _describe("resolve", f"{what} as {record.actor}, who did it", reason, record)
    return _describe("approval", f"{_VERB_BY_SIGN_OFF[decision]} {label}", reason, record)


def _describe_changed_walk(records: Records, record: ProjectRecord) -> Iterator[Override]:
    """Describe a walk that was left unfinished, or the state that was set during one."""
    walk = record.walk
    if walk is None:
        return
    place = f"{walk.path} in {record.project}"
    if record.type == "stop":
        what = f"left {walk.path} unfinished in {record.project}"
        yield _describe("stop", what, record.reason, record)
    elif walk.ended in (None, record.time):
        granted = _list_granted_keys(records, record, walk)
        others = [key for key in record.change.keys if key not in granted]
        if granted:
            what = f"set the awaited {', '.join(granted)} during {place}"
            yield _describe("approval", what, None, record)
        if others:
            what = f"changed {', '.join(others)} by hand during {place}"
            yield _describe("state", what, None, record)


def _list_granted_keys(records: Records, record: ProjectRecord, walk: Walk) -> list[str]:
    snapshot = records.snapshot(walk.snapshot)
    awaited = _list_keys_for_a_person(snapshot.path) if snapshot else set()
    granted = [key for key in record.change.set if key in awaited]
    if not granted:
        return []
    reports = [other for other in records.list_walk(walk.id) if other.type in ("done", "submit")]
    return [] if any(_is_same_agent(record, report) for report in reports) else granted


def _list_keys_for_a_person(path: Path) -> set[str]:
    """List the keys that a path waits for, and that none of its steps sets."""
    steps = path.steps.values()
    awaited = {key for step in steps for key in list_condition_keys(step.waits_for)}
    return awaited - {
        key for step in steps for key in (*step.directive.produces, *step.directive.reports)
    }


def _is_same_agent(sign_off: Record, work: Record) -> bool:
    """A git user may be a person and their agent both, so only a named actor is known to be one."""
    is_named = sign_off.acted_by != sign_off.author
    return is_named and could_be_same(sign_off.acted_by, work.acted_by)


def _describe(kind: str, what: str, reason: str | None, record: Record) -> Override:
    return Override(kind=kind, what=what, reason=reason, author=record.author, time=record.time)
