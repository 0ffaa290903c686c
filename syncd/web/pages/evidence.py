"""One run of a gate with the work that it judged, and one conversation of an agent."""

from starlette.responses import PlainTextResponse, Response

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import clipped
from syncd.core.render.turns import Conversation
from syncd.report.listing import ROWS_IN_A_PAGE
from syncd.web.request import PageRequest, Route
from syncd.web.walking.evidence import Evidence

_TURNS_IN_A_PAGE = 100


def show_evaluation(request: PageRequest) -> Response:
    name = request.params["id"]
    evaluation = request.checkout.records().chains.find_evaluation(name)
    if evaluation is None:
        hint = "If another clone ran the gate, `syncd sync` fetches its records."
        raise Refusal(Code.NOT_FOUND, f"This clone has no evaluation `{clipped(name, 60)}`.", hint)
    listing = Evidence(request.checkout).load_deliverables(evaluation)
    paging = request.paging(len(listing.rows) if listing else 0, ROWS_IN_A_PAGE)
    return request.render("evaluation.html", evaluation=evaluation, listing=listing, paging=paging)


def show_conversation(request: PageRequest) -> Response:
    conversation = _load_conversation(request)
    paging = request.paging(len(conversation.turns), _TURNS_IN_A_PAGE)
    return request.render("conversation.html", conversation=conversation, paging=paging)


def show_whole_turn(request: PageRequest) -> Response:
    """Give one message or tool call uncut, as plain text."""
    turns = _load_conversation(request).turns
    number = request.number("turn", 1)
    if not 1 <= number <= len(turns):
        raise Refusal(Code.NOT_FOUND, f"This conversation has no part {number}.")
    turn = turns[number - 1]
    text = "\n\n".join(filter(None, [turn.speaker, turn.text, turn.result]))
    return PlainTextResponse(text.encode(errors="replace"))


def _load_conversation(request: PageRequest) -> Conversation:
    conversation = Evidence(request.checkout).load_conversation(request.params["name"])
    if conversation is None:
        hint = (
            "It is kept once it ends, in the clone that ran it, which shares it if "
            "`records.push` is `all`. It may also have been redacted."
        )
        raise Refusal(Code.NOT_FOUND, "This clone does not have that conversation.", hint)
    return conversation


ROUTES = [
    Route("GET", "/evaluations/{id}", show_evaluation),
    Route("GET", "/conversations/{name}", show_conversation),
    Route("GET", "/conversations/{name}/{turn}", show_whole_turn),
]
