"""One path: its graph with the walks on it, how its steps go, and what the proof found."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from starlette.responses import Response

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.graphs import Graph
from syncd.base.wording import counted, percent
from syncd.core.definitions.state import describe_state
from syncd.core.engine.graph import build_graph
from syncd.core.proof.describe import describe_event
from syncd.core.render.phrases import format_duration
from syncd.operations.graph import load_path_documents
from syncd.report.path_view import Marks, lay_out_steps
from syncd.storage.git.status import list_uncommitted
from syncd.storage.index.definitions.problems import FoundProblem, list_problems
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.index.walks.pages import WalkPages
from syncd.storage.index.walks.visits import StepRate, rate_steps
from syncd.storage.records.project_record import ProjectRecord
from syncd.web.request import PageRequest, Route

# Recent walks say how a path goes today, and a page must not slow down as walks add up.
_WALKS_RATED = 200
_WALKS_LISTED = 10
_MOST_URGENT_FIRST = ("escalated", "blocked", "waiting", "active")


class PathVersion(NamedTuple):
    """A path as HEAD or the work tree has it. One that is not served has no graph."""

    file: str
    graph: Graph | None
    left_out: str | None
    problems: list[FoundProblem]
    is_firing: bool = False
    sources: Sequence[str] = ()  # Its file, and those of all that it uses.
    faulty_callees: Sequence[str] = ()  # Their errors are reported in their own files.

    @property
    def errors(self) -> int:
        return sum(problem.severity == "error" for problem in self.problems)


def show_path(request: PageRequest) -> Response:
    request.follow_edits()
    checkout = request.checkout
    name = request.params["name"]
    with checkout.without_warnings():  # The page says what is wrong with this path.
        at_head = checkout.definitions()
    records = checkout.records()
    is_started_chain = records.chains.pinned_snapshot(name) is not None
    if (at_head.is_chain(name) or is_started_chain) and "worktree" not in request.query:
        return request.redirect("chains", name)

    pages = WalkPages(records.database)
    total = pages.count_walks(name)
    committed = _load_version(at_head, name)
    edited = _load_edited_version(request, name, committed)
    if not (committed or edited or total):
        raise Refusal(Code.NOT_FOUND, f"There is no path `{name}`.", "Paths lists all there are.")
    is_work_tree = edited is not None and (committed is None or "worktree" in request.query)
    version = edited if is_work_tree else committed

    walk_ids = pages.list_walk_ids(name, _WALKS_RATED)
    rates = rate_steps(records.database, walk_ids)
    places = pages.count_unfinished(name)
    unfinished = pages.list_unfinished(name, _WALKS_LISTED)
    recent = [pages.find_ends(walk) for walk in walk_ids[:_WALKS_LISTED]]
    drawn = _choose_counterexample(request, version)
    drawing = None
    if version and version.graph:
        marks = _mark_steps(request, version.graph, rates, places, is_firing=version.is_firing)
        drawing = lay_out_steps(version.graph, marks, drawn.trace if drawn else ())
    return request.render(
        "path_page.html",
        name=name,
        shown=version,
        committed=committed,
        edited=edited,
        is_work_tree=is_work_tree,
        drawing=drawing,
        drawn=drawn,
        rates=_order_rates(rates, version),
        rated=len(walk_ids),
        total=total,
        unfinished=unfinished,
        total_unfinished=sum(sum(statuses.values()) for statuses in places.values()),
        finished=_keep_finished([ends.last for ends in recent if ends]),
        describe_event=describe_event,
        describe_state=describe_state,
    )


def _load_version(definitions: Definitions, name: str) -> PathVersion | None:
    for row in definitions.left_out(name):
        if row["kind"] == "path":
            problems = list_problems(definitions.database, row["file"])
            return PathVersion(row["file"], None, row["reason"], problems)
    try:
        name, document, directives = load_path_documents(definitions, name)
    except Refusal:
        return None
    is_firing = "firing" in document
    kind = "directive" if is_firing else "path"
    file = _find_file(definitions, kind, name)
    graph = build_graph(name, document, directives, {})
    callees = {
        call["path"]: _find_file(definitions, "path", call["path"]) for call in graph["calls"]
    }
    used = [_find_file(definitions, "directive", directive) for directive in directives]
    faulty_callees = [
        callee
        for callee, source in callees.items()
        if any(each.severity == "error" for each in list_problems(definitions.database, source))
    ]
    sources = list(filter(None, [file, *callees.values(), *used]))
    problems = list_problems(definitions.database, file)
    return PathVersion(file, graph, None, problems, is_firing, sources, faulty_callees)


def _load_edited_version(
    request: PageRequest, name: str, committed: PathVersion | None
) -> PathVersion | None:
    """Load the work tree's version if it may differ. That reads every definition's file."""
    checkout = request.checkout
    may_skip = committed and committed.sources and "worktree" not in request.query
    if committed and may_skip and not list_uncommitted(checkout.location, committed.sources):
        return None
    with checkout.without_warnings():
        return _load_version(checkout.definitions(worktree=True), name)


def _find_file(definitions: Definitions, kind: str, name: str) -> str:
    """Return a definition's file. The steps of a firing have none."""
    return next((match["file"] for match in definitions.named(name) if match["kind"] == kind), "")


def _choose_counterexample(
    request: PageRequest, version: PathVersion | None
) -> FoundProblem | None:
    """Return the problem that the URL numbers, or else the first error that has a trace."""
    problems = version.problems if version else []
    number = request.number("problem", 0)
    if 1 <= number <= len(problems) and problems[number - 1].trace:
        return problems[number - 1]
    return next((each for each in problems if each.trace and each.severity == "error"), None)


def _mark_steps(
    request: PageRequest,
    graph: Graph,
    rates: Mapping[str, StepRate],
    places: Mapping[str, Counter[str]],
    *,
    is_firing: bool,
) -> dict[str, Marks]:
    marks = {call["id"]: Marks(link=request.url("paths", call["path"])) for call in graph["calls"]}
    if graph["is_chain"]:
        return marks
    for step in graph["steps"]:
        rate = rates.get(step["id"])
        here = places.get(step["id"], Counter())
        marks[step["id"]] = Marks(
            facts=_describe_rate(rate) if rate else (),
            status=next((status for status in _MOST_URGENT_FIRST if here[status]), None),
            link=request.url("directives", graph["path"] if is_firing else step["directive"]),
            tag=f"{counted(here.total(), 'walk')} here" if here else None,
            failure_rate=rate.failure_rate if rate else None,
        )
    return marks


def _describe_rate(rate: StepRate) -> list[str]:
    facts = [counted(rate.visits, "visit")]
    if rate.failures:
        facts.append(f"{percent(rate.failure_rate)} fail")
    if rate.median_seconds is not None:
        facts.append(f"median {format_duration(rate.median_seconds)}")
    return facts


def _order_rates(
    rates: Mapping[str, StepRate], version: PathVersion | None
) -> list[tuple[str, StepRate]]:
    """Put the steps in the path's order, and last those that it no longer has."""
    steps = version.graph["steps"] if version and version.graph else []
    names = dict.fromkeys([*(step["id"] for step in steps), *rates])
    return [(name, rates[name]) for name in names if name in rates]


def _keep_finished(records: Sequence[ProjectRecord]) -> list[ProjectRecord]:
    return [record for record in records if record.walk and record.walk.has_ended]


ROUTES = [Route("GET", "/paths/{name}", show_path)]
