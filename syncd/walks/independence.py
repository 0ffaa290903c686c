"""Keeps whoever did one step from doing another that must be independent of it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from syncd.base.actor import could_be_same
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint
from syncd.storage.records.project_record import ProjectRecord
from syncd.storage.records.snapshots import Snapshot
from syncd.walks.project import Project


class Part(NamedTuple):
    """An actor's part in a step or a contract."""

    name: str
    actor: str


def find_own_part(parts: Iterable[Part], actor: str) -> Part | None:
    return next((part for part in parts if could_be_same(part.actor, actor)), None)


def refuse_same_agent(name: str, part: Part, remedy: Hint) -> Refusal:
    message = f"{name} must be independent of {part.name}, which {part.actor} did"
    hint = Hint(
        remedy,
        "; no retry was used. If two agents were taken for one, "
        "the user must start each with its own name in SYNCD_AGENT",
    )
    return Refusal(Code.SAME_AGENT, message, hint, step=name, did=part.name, actor=part.actor)


def require_independent(project: Project, snapshot: Snapshot, actor: str) -> None:
    """Refuse an actor who did a step that the current one must be independent of."""
    part = find_own_part(_list_rival_parts(project, snapshot), actor)
    if part and project.walk:
        step = project.walk.current_step
        raise refuse_same_agent(step, part, _suggest_handing_over(step))


def is_independent(project: Project, snapshot: Snapshot, actor: str) -> bool:
    return find_own_part(_list_rival_parts(project, snapshot), actor) is None


def warn_if_not_independent(project: Project, snapshot: Snapshot) -> None:
    """Tell the caller that the next step is another's, before it does the work in vain."""
    walk = project.walk
    if walk is None or walk.status != "active" or project.head is None:
        return
    part = find_own_part(_list_rival_parts(project, snapshot), project.head.acted_by)
    if part:
        project.checkout.warn(Hint(f"you did {part.name}, so ", _suggest_handing_over(walk.step)))


def _suggest_handing_over(step: str | None) -> Hint:
    return Hint(f"stop here, and tell the user that another agent or a person must do {step}")


def _list_rival_parts(project: Project, snapshot: Snapshot) -> list[Part]:
    """List who did the steps that the current one must be independent of."""
    walk = project.walk
    rivals = snapshot.path.steps[walk.current_step].independent_of if walk else ()
    if walk is None or not rivals:
        return []
    return [
        Part(record.step, record.acted_by)
        for record in _list_records(project, walk.id)
        if record.step in rivals and _is_work(record)
    ]


def _list_records(project: Project, walk: str) -> Iterator[ProjectRecord]:
    """Yield the records of a walk, and of the unfinished ones whose work it inherits."""
    while True:
        records = project.checkout.records().list_walk(walk)
        yield from records
        restarted = records[0].work.restarts if records and records[0].work else None
        # Any clone may have written the id, and it must not lead round in a circle.
        if restarted is None or restarted >= walk:
            return
        walk = restarted


def _is_work(record: ProjectRecord) -> bool:
    """Return whether a record is of a try at its step. A person's decision is none."""
    if record.outcome == "skip":
        return bool(record.work and record.work.changes)
    return record.type in ("done", "submit")
