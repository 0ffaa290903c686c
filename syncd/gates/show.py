"""An old evaluation, exactly as it was judged. All of it comes from the records, so it outlives its commits."""

import json

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.replies.core import Shown
from syncd.repo.checkout import Checkout
from syncd.storage.records.transcripts import Transcripts, file_in

_SHORTEST_ID = 6


def show_evaluation(checkout: Checkout, name: str) -> Shown:
    """By its id, or the end of that."""
    records = checkout.records()
    found = records.chains.evaluations_named(name.lower()) if len(name) >= _SHORTEST_ID else []
    if len(found) != 1:
        hint = "`syncd log CHAIN/CONTRACT` and the table contract_evaluations have the ids"
        raise Refusal(Code.NOT_FOUND, f"there is no evaluation `{name}`", hint)
    [record] = found
    directives = json.loads(records.blob(record["snapshot"]) or b"{}").get("directives", {})
    shown = Shown(
        kind="evaluation",
        name=record["id"],
        description=record["summary"],
        file="",
        definition=record | {"directive_snapshot": directives.get(record["specification"])},
        used_by=[],
    )
    file = file_in(record["deliverables"]["transcript"] or "")
    if made := Transcripts(checkout.store, checkout.remote()).read(file) if file else None:
        shown["content"] = made["output"]
    else:
        checkout.warn(
            "this clone lacks the text of its deliverables; the clone that ran it shares that with records.push: all"
        )
    return shown
