"""Show an old evaluation as it was judged. It comes from the records, so outlives its commits."""

import json

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Shown
from syncd.repo.checkout import Checkout
from syncd.storage.records.chain_records import EvaluationRecord
from syncd.storage.records.transcripts import Transcripts, parse_reference

_SHORTEST_ID = 6


def show_evaluation(checkout: Checkout, name: str) -> Shown:
    """Show the evaluation whose id is `name`, or ends in it."""
    records = checkout.records()
    evaluation = records.chains.find_evaluation_by_suffix(name.lower())
    if evaluation is None or len(name) < _SHORTEST_ID:
        log = Call("log", "CHAIN/CONTRACT")
        hint = Hint(log, " and the table contract_evaluations have the ids")
        raise Refusal(Code.NOT_FOUND, f"there is no evaluation `{name}`", hint)

    snapshot = json.loads(records.blob(evaluation.snapshot) or b"{}")
    specification = snapshot.get("directives", {}).get(evaluation.specification)
    shown = Shown(
        kind="evaluation",
        name=evaluation.id,
        description=evaluation.summary,
        file="",
        definition=evaluation.to_json() | {"directive_snapshot": specification},
        used_by=[],
    )
    text = _read_deliverables(checkout, evaluation)
    if evaluation.deliverables.transcript is None:
        checkout.warn("its deliverables were too many or too large, so only their ids were kept")
    elif text is None:
        checkout.warn(
            "this clone lacks the text of its deliverables; "
            "the clone that ran it shares that with records.push: all"
        )
    else:
        shown["content"] = text
    return shown


def _read_deliverables(checkout: Checkout, evaluation: EvaluationRecord) -> str | None:
    file = parse_reference(evaluation.deliverables.transcript or "")
    if not file:
        return None
    transcript = Transcripts(checkout.store, checkout.remote()).load(file)
    return transcript.output if transcript else None
