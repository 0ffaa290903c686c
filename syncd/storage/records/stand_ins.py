"""What a tombstone keeps of a record, so that its line holds together.

Nothing can remove a tombstone, so keys are listed to be kept and never to be dropped, and none holds free text.
"""

from collections.abc import Mapping
from typing import Any

Record = dict[str, Any]

GONE = "[redacted]"

_HEADER = "format id type time author branch commit"
_KEPT = {
    "iteration": "suite iteration content snapshot unforced_snapshot version number ran_at parent",
    "chain": "chain previous sequence snapshot stopped",
    "contract": "chain contract previous sequence event status passes failures agent worktree lease expires visit "
    "claimed base work criteria evaluation rework_started_at original_completion_at",
    "evaluation": "path step project walk number replaces status score threshold model snapshot specification "
    "started_at",
}
_OF_A_PROJECT = "project previous sequence step outcome visit skipped decision evaluation"


def stand_in_for(record: Record) -> Record | None:
    """None where no other record depends on it."""
    kind = record["type"]
    if kind in ("attempt", "feedback"):
        return None
    kept = _only(record, f"{_HEADER} {_KEPT.get(kind, _OF_A_PROJECT)}")
    if kind == "contract":
        return kept | {"note": None, "feedback": record["feedback"] and GONE}
    if kind == "evaluation":
        return kept | _of_an_evaluation(record)
    return kept if kind in _KEPT else kept | _of_a_project(record)


def state_after(stand_in: Record, before: Mapping[str, Any]) -> dict[str, Any]:
    """Values are carried on from the record before, where they can still be redacted."""
    change = stand_in["change"]
    return {
        key: value
        for key, value in {**before, **change["set"]}.items()
        if key not in change["unset"]
    }


def _of_a_project(record: Record) -> Record:
    change, flags = record["change"], _flags(record["change"]["set"])
    unset = [*change["unset"], *(key for key in change["set"] if key not in flags)]
    return {
        "change": {"set": flags, "unset": unset},
        "state": {},
        "walk": record["walk"] and _of_a_walk(record["walk"]),
    }


def _of_a_walk(walk: Record) -> Record:
    kept = _only(walk, "id path snapshot status step visit started ended commit") | {
        "why": GONE,
        "unmet": [],
    }
    kept["last"] = walk["last"] and _only(walk["last"], "step outcome evaluation") | {"note": None}
    kept["steps"] = {
        step: _only(one, "visits failures outcome") for step, one in walk["steps"].items()
    }
    return kept | {
        key: _flags(walk[key]) for key in ("final_state", "handed_in") if walk.get(key) is not None
    }


def _of_an_evaluation(record: Record) -> Record:
    blank = {"criterion_text": GONE, "feedback": GONE, "evidence": []}
    return {
        "summary": GONE,
        "rework_instructions": record["rework_instructions"] and GONE,
        "criteria_results": [
            _only(one, "criterion_id method required weight passed score") | blank
            for one in record["criteria_results"]
        ],
        "deliverables": _only(record["deliverables"], "base commit files transcript"),
    }


def _flags(values: Mapping[str, Any]) -> dict[str, bool]:
    """A number can be a secret too."""
    return {key: value for key, value in values.items() if isinstance(value, bool)}


def _only(value: Record, keys: str) -> Record:
    return {key: value[key] for key in keys.split() if key in value}
