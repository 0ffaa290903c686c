"""One chain with its contracts, and one contract with the decision that it waits for."""

from typing import NamedTuple

from starlette.responses import Response

from syncd.chains.resolve import STATUSES_OPEN_TO
from syncd.chains.status import LoadedChain, load_chain
from syncd.core.definitions.chains.model import Contract
from syncd.core.engine.chain import NEEDS_A_PERSON
from syncd.core.engine.graph import build_chain_graph
from syncd.core.render.phrases import author_name
from syncd.operations import registry
from syncd.report.graph_layout import Drawing
from syncd.report.path_view import MAX_CONTRACTS, Marks, lay_out_chain
from syncd.storage.index.walks.pages import WalkPages
from syncd.storage.records.chain_records import ContractRecord
from syncd.web.paging import Paging
from syncd.web.request import PageRequest, Route
from syncd.web.walking import decisions
from syncd.web.walking.evidence import Evidence
from syncd.web.walking.timeline import Entry, build_timeline


class ContractRow(NamedTuple):
    contract: Contract
    head: ContractRecord
    status: str
    why: str
    holder: str | None


def show_chain(request: PageRequest) -> Response:
    chain = load_chain(request.checkout, request.params["name"])
    if request.query.get("view") == "timeline":
        entries, paging = _read_timeline(request, chain.name)
        return request.render("chain_page.html", chain=chain, entries=entries, paging=paging)

    statuses = chain.state.statuses
    names = sorted(statuses, key=lambda name: statuses[name] not in NEEDS_A_PERSON)
    paging = request.paging(len(names))
    return request.render(
        "chain_page.html",
        chain=chain,
        entries=None,
        rows=[_describe_contract(request, chain, name) for name in names[paging.rows]],
        drawing=_draw_chain(request, chain),
        paging=paging,
    )


def show_contract(request: PageRequest) -> Response:
    checkout = request.checkout
    records = checkout.records()
    chain = load_chain(checkout, request.params["name"])
    contract = chain.require_contract(request.params["contract"])
    row = _describe_contract(request, chain, contract.id)
    status = chain.state.statuses[contract.id]
    choices = [choice for choice, open_to in STATUSES_OPEN_TO.items() if status in open_to]
    needs_person = status in NEEDS_A_PERSON and not contract.spawns
    evaluation = records.chains.find_evaluation(row.head.evaluation) if needs_person else None
    entries, paging = _read_timeline(request, f"{chain.name}/{contract.id}")
    return request.render(
        "contract.html",
        chain=chain,
        row=row,
        choices=[] if contract.spawns else choices,
        needs_person=needs_person,
        evaluation=evaluation,
        deliverables=Evidence(checkout).load_deliverables(evaluation) if evaluation else None,
        walks=WalkPages(records.database).list_contracts_walks(row.head, contract.path),
        entries=entries,
        paging=paging,
    )


def decide_contract(request: PageRequest) -> Response:
    decision, reason = decisions.read_decision(request)
    chain = request.params["name"]
    contract = request.params["contract"]
    seen = request.form.get("after", "")
    with decisions.reword_refusals("contract"):
        request.call(registry.resolve, f"{chain}/{contract}", decision, reason, after=seen)
    notice = decisions.word_notice(request, f"{decisions.PAST_TENSE[decision]} {contract}.")
    return request.redirect("chains", chain, contract, notice=notice)


def _read_timeline(request: PageRequest, line: str) -> tuple[list[Entry], Paging]:
    chains = request.checkout.records().chains
    paging = request.paging(chains.count_records(line))
    records = chains.list_records(line, paging.size, paging.offset)
    return build_timeline(request.checkout, records), paging


def _describe_contract(request: PageRequest, chain: LoadedChain, name: str) -> ContractRow:
    return ContractRow(
        contract=chain.definition.contracts[name],
        head=request.checkout.records().chains.contract_head(chain.name, name),
        status=_label_status(chain, name),
        why=chain.state.why(name),
        holder=_name_holder(chain, name),
    )


def _label_status(chain: LoadedChain, name: str) -> str:
    status = chain.state.statuses[name]
    if status != "pending":
        return status
    if name in chain.state.held:
        return "claimed"
    return "ready" if name in chain.state.ready else "pending"


def _name_holder(chain: LoadedChain, name: str) -> str | None:
    claim = chain.state.held.get(name)
    return author_name(claim.agent) if claim and claim.agent else None


def _draw_chain(request: PageRequest, chain: LoadedChain) -> Drawing | None:
    if len(chain.definition.contracts) > MAX_CONTRACTS:
        return None
    marks = {}
    for name in chain.definition.contracts:
        status = _label_status(chain, name)
        holder = _name_holder(chain, name)
        facts = [f"held by {holder}"] if holder else []
        marks[name] = Marks(facts, status, request.url("chains", chain.name, name), tag=status)
    return lay_out_chain(build_chain_graph(chain.definition, {}, chain.state.unavailable), marks)


ROUTES = [
    Route("GET", "/chains/{name}", show_chain),
    Route("GET", "/chains/{name}/{contract}", show_contract),
    Route("POST", "/chains/{name}/{contract}/resolve", decide_contract),
]
