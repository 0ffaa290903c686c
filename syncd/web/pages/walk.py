"""One walk: its timeline, the files that it changed, and the decision that it waits for."""

from typing import NamedTuple

from starlette.responses import Response

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import clipped, some
from syncd.core.engine.walk_state import HELD
from syncd.operations import registry
from syncd.report.listing import ROWS_IN_A_PAGE
from syncd.storage.index.walks.pages import WalkEnds, WalkPages
from syncd.storage.records.project_record import Walk
from syncd.storage.records.snapshots import Snapshot
from syncd.walks.log import require_latest
from syncd.web.request import PageRequest, Route
from syncd.web.walking import decisions
from syncd.web.walking.evidence import Evidence
from syncd.web.walking.timeline import build_timeline

_FILES_IN_A_PAGE = 200


class StepRow(NamedTuple):
    id: str
    directive: str
    status: str | None
    visits: int


def show_walk(request: PageRequest) -> Response:
    checkout = request.checkout
    records = checkout.records()
    pages = WalkPages(records.database)
    (first, last), walk = _load_walk(request)
    snapshot = records.snapshot(walk.snapshot)
    is_lost = pages.is_lost(last.id)
    is_open = not (walk.has_ended or is_lost)
    can_move = is_open and snapshot is not None and walk.step in snapshot.path.steps

    needs_verdict = can_move and (walk.awaits_verdict or walk.status == "escalated")
    is_held = can_move and walk.status in HELD and not needs_verdict
    fields = []
    evaluation = None
    if snapshot and needs_verdict:
        fields = decisions.list_report_fields(snapshot.path, walk)
        if walk.last and walk.last.step == walk.step:
            evaluation = records.chains.find_evaluation(walk.last.evaluation_id)
    elif snapshot and is_held:
        fields = decisions.list_awaited_fields(snapshot.path, walk, last.state)

    paging = request.paging(pages.count_records(walk.id))
    return request.render(
        "walk.html",
        walk=walk,
        first=first,
        last=last,
        is_lost=is_lost,
        lacks_snapshot=is_open and not can_move,
        is_outdated=is_open and _is_outdated(request, walk, snapshot),
        needs_verdict=needs_verdict,
        is_held=is_held,
        fields=fields,
        evaluation=evaluation,
        deliverables=Evidence(checkout).load_deliverables(evaluation) if evaluation else None,
        contract=pages.find_contract(last.project, walk),
        steps=_list_steps(walk, snapshot),
        work=pages.sum_work(walk.id),
        state=walk.final_state or last.state,
        entries=build_timeline(checkout, pages.list_records(walk.id, paging.size, paging.offset)),
        paging=paging,
    )


def show_files(request: PageRequest) -> Response:
    """Show the files that a walk changed, or with `file`, the diff of one."""
    _, walk = _load_walk(request)
    work = WalkPages(request.checkout.records().database).sum_work(walk.id)
    file = request.query.get("file")
    if file is None:
        paging = request.paging(len(work.changes), _FILES_IN_A_PAGE)
        return request.render("walk_files.html", walk=walk, work=work, file=None, paging=paging)
    if file not in work.changes:
        raise Refusal(Code.NOT_FOUND, f"This walk did not change `{clipped(file, 200)}`.")
    listing = Evidence(request.checkout).load_change(file, work.changes[file])
    paging = request.paging(len(listing.rows) if listing else 0, ROWS_IN_A_PAGE)
    return request.render(
        "walk_files.html", walk=walk, work=work, file=file, listing=listing, paging=paging
    )


def decide_step(request: PageRequest) -> Response:
    decision, reason = decisions.read_decision(request)
    (_, last), walk = _load_walk(request)
    seen = request.form.get("after", "")
    with decisions.reword_refusals("walk"):
        # The step is taken from this record, and the operation checks it again under the lock.
        require_latest(last, seen)
        step = walk.step or ""
        given = decisions.read_fields(request.form) if decision == "accept" else {}
        request.call(
            registry.resolve, step, decision, reason, set=given, project=last.project, after=seen
        )
    notice = decisions.word_notice(request, f"{decisions.PAST_TENSE[decision]} {step}.")
    return request.redirect("walks", walk.id, notice=notice)


def set_awaited_keys(request: PageRequest) -> Response:
    given = decisions.read_fields(request.form)
    if not given:
        raise UsageError(Code.USAGE, "No value was given.", "Give at least one key a value.")
    (_, last), walk = _load_walk(request)
    seen = request.form.get("after", "")
    with decisions.reword_refusals("walk"):
        require_latest(last, seen)
        reply = request.call(registry.set_state, given, project=last.project, after=seen)
    done = f"Set {some(list(given))}."
    if reply["step"] == walk.step and reply["unmet"]:
        done += f" The walk is still {reply['status']}."
    return request.redirect("walks", walk.id, notice=decisions.word_notice(request, done))


def _load_walk(request: PageRequest) -> tuple[WalkEnds, Walk]:
    name = request.params["id"]
    ends = WalkPages(request.checkout.records().database).find_ends(name)
    if ends is None or ends.last.walk is None:
        hint = "If another clone made it, `syncd sync` fetches its records."
        raise Refusal(Code.NOT_FOUND, f"This clone has no walk `{clipped(name, 60)}`.", hint)
    return ends, ends.last.walk


def _is_outdated(request: PageRequest, walk: Walk, snapshot: Snapshot | None) -> bool:
    if snapshot is None or snapshot.is_firing:
        return False
    return request.checkout.definitions().path_snapshot(walk.path) != walk.snapshot


def _list_steps(walk: Walk, snapshot: Snapshot | None) -> list[StepRow]:
    if snapshot is None:
        return []
    statuses = walk.step_statuses
    progress = walk.progress
    rows = []
    for step in snapshot.path.steps.values():
        visits = progress[step.id].total_visits if step.id in progress else 0
        directive = walk.path if snapshot.is_firing else step.directive.name
        rows.append(StepRow(step.id, directive, statuses.get(step.id), visits))
    return rows


ROUTES = [
    Route("GET", "/walks/{id}", show_walk),
    Route("GET", "/walks/{id}/files", show_files),
    Route("POST", "/walks/{id}/resolve", decide_step),
    Route("POST", "/walks/{id}/state", set_awaited_keys),
]
