"""Home: what waits for a person, the walks under way, and each suite's trend."""

from typing import NamedTuple

from starlette.responses import Response

from syncd.base.replies.chains import ChainSummary
from syncd.chains.summary import summarise_chains
from syncd.core.engine.chain import NEEDS_A_PERSON
from syncd.storage.index.walks.pages import WalkPages
from syncd.storage.records.project_record import ProjectRecord
from syncd.web.request import PageRequest, Route
from syncd.web.suite_rows import build_suite_row, list_suite_names

_MOST_LISTED = 8
_MOST_WAITING = 20
_MOST_ENDED = 5


class Waiting(NamedTuple):
    """A step or a contract that cannot go on without a person."""

    time: str
    link: str
    title: str
    place: str
    status: str
    why: str


def show_home(request: PageRequest) -> Response:
    checkout = request.checkout
    records = checkout.records()
    unfinished = sorted(records.list_unfinished(), key=lambda record: record.time, reverse=True)
    chains = list(summarise_chains(checkout))
    waiting = sorted(_list_waiting_walks(request, unfinished) + _list_contracts(request, chains))
    paging = request.paging(len(waiting), _MOST_WAITING)
    active = [record for record in unfinished if record.walk and record.walk.status == "active"]
    latest = WalkPages(records.database).list_last_records(None, _MOST_ENDED + _MOST_WAITING)
    suites = list_suite_names(checkout)
    return request.render(
        "home.html",
        waiting=waiting[paging.rows],
        paging=paging,
        active=active[:_MOST_LISTED],
        active_count=len(active),
        chains=[chain for chain in chains if chain["passed"] < chain["total"]],
        ended=[record for record in latest if record.walk and record.walk.has_ended][:_MOST_ENDED],
        suites=[build_suite_row(checkout, name) for name in suites[:_MOST_LISTED]],
        suite_count=len(suites),
        has_paths=bool(checkout.definitions().names("path")),
    )


def _list_waiting_walks(request: PageRequest, unfinished: list[ProjectRecord]) -> list[Waiting]:
    return [
        Waiting(
            time=record.time,
            link=request.url("walks", record.walk.id),
            title=record.walk.current_step,
            place=f"{record.walk.path} in {record.project}",
            status=record.walk.status,
            why=record.walk.why,
        )
        for record in unfinished
        if record.walk and record.walk.status != "active"
    ]


def _list_contracts(request: PageRequest, chains: list[ChainSummary]) -> list[Waiting]:
    index = request.checkout.records().chains
    return [
        Waiting(
            time=index.contract_head(chain["chain"], contract["id"]).time,
            link=request.url("chains", chain["chain"], contract["id"]),
            title=contract["id"],
            place=f"a contract of {chain['chain']}",
            status=contract["status"],
            why=contract["why"] or "",
        )
        for chain in chains
        for contract in chain["contracts"]
        if contract["status"] in NEEDS_A_PERSON
    ]


ROUTES = [Route("GET", "/", show_home)]
