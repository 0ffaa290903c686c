"""Stand-ins: what a tombstone keeps of a redacted record, so that later records still make sense.

Nothing can remove a tombstone. So this module lists the keys to keep, never those to drop, and none
of them holds free text. It works on JSON, since a typed record would carry unknown keys along.
"""

from collections.abc import Mapping
from typing import Any

JsonObject = dict[str, Any]

GONE = "[redacted]"

_HEADER_KEYS = "format id type time author actor branch commit"
_PROJECT_KEYS = """
    project previous sequence step outcome visit skipped decision evaluation transcript"""
_WALK_KEYS = "id path snapshot status step visit started ended commit"
_PROGRESS_KEYS = "visits failures outcome earlier_visits earlier_failures"
_CHANGE_KEYS = "before after fingerprint lines merged loose"
_CHAIN_KEYS = "chain previous sequence snapshot stopped"
_CONTRACT_KEYS = """
    chain contract previous sequence event status passes failures agent worktree lease expires visit
    claimed base work criteria evaluation rework_started_at original_completion_at transcript
    walk synced"""
_EVALUATION_KEYS = """
    path step project walk number replaces status score threshold model snapshot specification
    started_at"""
_CRITERION_KEYS = "criterion_id method required weight passed score"
_ITERATION_KEYS = "suite iteration content snapshot unforced_snapshot version number ran_at parent"


def make_stand_in(record: JsonObject) -> JsonObject | None:
    """Return the stand-in for a record, or None if no other record depends on it."""
    header = _pick(record, _HEADER_KEYS)
    match record["type"]:
        case "attempt" | "feedback" | "waiver":
            return None
        case "iteration":
            return header | _redact_iteration(record)
        case "chain":
            return header | _pick(record, _CHAIN_KEYS)
        case "contract":
            return header | _redact_contract(record)
        case "evaluation":
            return header | _redact_evaluation(record)
        case _:
            return header | _redact_project_record(record)


def derive_state(stand_in: JsonObject, before: Mapping[str, Any]) -> JsonObject:
    """Work out the state after a stand-in, from the state of the record before it.

    A stand-in has no values of its own, so they stay where they can still be redacted.
    """
    change = stand_in["change"]
    state = {**before, **change["set"]}
    return {key: value for key, value in state.items() if key not in change["unset"]}


def _redact_project_record(record: JsonObject) -> JsonObject:
    change = record["change"]
    flags = _pick_booleans(change["set"])
    removed = [key for key in change["set"] if key not in flags]
    kept = _pick(record, _PROJECT_KEYS)
    if "work" in record:
        kept["work"] = _redact_work(record["work"])
    return kept | {
        "change": {"set": flags, "unset": change["unset"] + removed},
        "state": {},
        "walk": record["walk"] and _redact_walk(record["walk"]),
    }


def _redact_work(work: JsonObject) -> JsonObject:
    changes = {
        file: _pick(change, _CHANGE_KEYS) for file, change in work.get("changes", {}).items()
    }
    return _pick(work, "strays scripts base restarts") | {"changes": changes}


def _redact_walk(walk: JsonObject) -> JsonObject:
    kept: JsonObject = _pick(walk, _WALK_KEYS) | {"why": GONE, "unmet": [], "last": None}
    if walk["last"]:
        kept["last"] = _pick(walk["last"], "step outcome evaluation") | {"note": None}
    kept["steps"] = {
        step: _pick(progress, _PROGRESS_KEYS) for step, progress in walk["steps"].items()
    }
    for key in ("final_state", "handed_in"):
        if walk.get(key) is not None:
            kept[key] = _pick_booleans(walk[key])
    return kept


def _redact_iteration(record: JsonObject) -> JsonObject:
    kept = _pick(record, _ITERATION_KEYS)
    if "confirmation" in record:
        confirmation = record["confirmation"]
        cases = [_pick(entry, "case before after") for entry in confirmation["cases"]]
        kept["confirmation"] = _pick(confirmation, "against repeats among") | {"cases": cases}
    return kept


def _redact_contract(record: JsonObject) -> JsonObject:
    return _pick(record, _CONTRACT_KEYS) | {"note": None, "feedback": record["feedback"] and GONE}


def _redact_evaluation(record: JsonObject) -> JsonObject:
    blanks = {"criterion_text": GONE, "feedback": GONE, "evidence": []}
    results = [_pick(result, _CRITERION_KEYS) | blanks for result in record["criteria_results"]]
    return _pick(record, _EVALUATION_KEYS) | {
        "summary": GONE,
        "rework_instructions": record["rework_instructions"] and GONE,
        "criteria_results": results,
        "deliverables": _pick(record["deliverables"], "base commit files transcript"),
    }


def _pick_booleans(values: Mapping[str, Any]) -> dict[str, bool]:
    """Keep only true and false, since a number can be a secret too."""
    return {key: value for key, value in values.items() if isinstance(value, bool)}


def _pick(stored: JsonObject, keys: str) -> JsonObject:
    return {key: stored[key] for key in keys.split() if key in stored}
