"""A record in one line, for its commit's message and for `syncd log`."""

from typing import Any

from syncd.base.wording import clipped
from syncd.core.definitions.state import describe
from syncd.core.engine.walk import PAST

_LONGEST = 200


def summarise(record: dict[str, Any]) -> str:
    text = _of_a_chain(record) if record["type"] in ("chain", "contract") else _of_a_walk(record)
    text = f"(redacted) {text}" if record.get("redacted") else text
    return "".join(sign if sign.isprintable() else " " for sign in clipped(text, _LONGEST))


def _of_a_chain(record: dict[str, Any]) -> str:
    if record["type"] == "chain" and record.get("stopped"):
        return "stop" + (f": {record['reason']}" if record.get("reason") else "")
    if record["type"] == "chain":
        return "start again" if record["previous"] else "start"
    event = record["event"]
    who = f" by {record['agent']}" if event in ("claim", "renew", "release", "submit") else ""
    if event in ("claim", "renew"):
        return f"{event} {record['contract']}{who}{', for rework' if record['status'] == 'rework' else ''}"
    why = (
        f": {record['note']}"
        if event in ("accept", "reject", "retry", "fail") and record["note"]
        else ""
    )
    return f"{event} {record['contract']}{who} -> {record['status']}{_evaluated(record) if event == 'evaluate' else why}"


def _evaluated(record: dict[str, Any]) -> str:
    return f" (evaluation:{record['evaluation'][-10:]})" if record.get("evaluation") else ""


def _of_a_walk(record: dict[str, Any]) -> str:
    walk, change = record["walk"] or {}, record["change"]
    if record["type"] == "state" and record.get("redacted"):
        text = f"change {', '.join([*change['set'], *change['unset']])}"
    elif record["type"] == "state":
        parts = [f"set {describe(change['set'])}"] if change["set"] else []
        text = "; ".join(
            parts + ([f"unset {', '.join(change['unset'])}"] if change["unset"] else [])
        )
    elif record["type"] == "stop":
        text = f"stop {walk.get('path')}" + (
            f": {record['reason']}" if record.get("reason") else ""
        )
    else:
        is_done = record["type"] == "done"
        what = f"{record.get('step')} {PAST[record.get('outcome', 'success')]}" if is_done else None
        if record["type"] in ("submit", "resolve"):
            what = f"{record.get('decision', 'submit')} {record.get('step')}"
        where = walk.get("step") if walk.get("status") == "active" else walk.get("status")
        at = f" at {walk['step']}" if walk.get("step") and walk["status"] != "active" else ""
        text = f"{what or record['type'] + ' ' + str(walk.get('path'))} -> {where}{at}{_evaluated(record)}"
    return text
