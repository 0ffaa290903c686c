"""The assertions that code decides. Each gives its verdict and evidence, or raises EffectError."""

import glob
import json
import os
from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Any

from syncd.base.wording import clipped, some
from syncd.core.definitions.conditions.model import explain
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.effects.runtime import EffectError
from syncd.grading import json_schemas

Outcome = tuple[bool, str]
Made = Mapping[str, Any]  # a transcript

_REGEX_SECONDS = 5
_AROUND = 40


def _shown(text: str) -> str:
    return json.dumps(clipped(text.strip(), 200), ensure_ascii=False)


def _found(output: str, start: int, end: int) -> Outcome:
    if start < 0:
        return False, f"not found in {_shown(output)}"
    return True, f"found in {_shown(output[max(start - _AROUND, 0) : end + _AROUND])}"


def _equals(wanted: str, made: Made) -> Outcome:
    return made["output"].strip() == wanted.strip(), f"the output is {_shown(made['output'])}"


def _contains(wanted: str, made: Made) -> Outcome:
    at = made["output"].find(wanted)
    return _found(made["output"], at, at + len(wanted))


def _icontains(wanted: str, made: Made) -> Outcome:
    output, wanted = made["output"], wanted.casefold()
    folded = output.casefold()
    at = folded.find(wanted)
    if at > 0 and len(folded) != len(output):
        # ß folds to ss, so a place in the folded text is not that place in the output.
        ends = accumulate(len(letter.casefold()) for letter in output)
        at = next(place for place, end in enumerate(ends) if end > at)
    return _found(output, at, at + len(wanted))


def _regex(pattern: str, made: Made) -> Outcome:
    import regex

    try:
        match = regex.search(pattern, made["output"], timeout=_REGEX_SECONDS)
    except (TimeoutError, MemoryError):
        raise EffectError(
            f"the pattern ran for more than {_REGEX_SECONDS} s", "avoid nested repeats"
        ) from None
    return _found(made["output"], *(match.span() if match else (-1, -1)))


def _json_schema(schema: Any, made: Made) -> Outcome:
    try:
        json.loads(made["output"], parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        return False, f"the output is not JSON ({error}): {_shown(made['output'])}"
    passed, evidence = json_schemas.verdict(schema, made["output"])
    if passed is None:
        raise EffectError(
            evidence, "keep each $ref inside the schema, and avoid nested repeats in a `pattern`"
        )
    return passed, evidence


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no JSON number")


def _max_duration(most: float, made: Made) -> Outcome:
    return made["duration_ms"] <= most, f"it took {made['duration_ms']:,} ms"


def _max_tokens(most: int, made: Made) -> Outcome:
    if made.get("tokens") is None:
        raise EffectError(
            "the subject does not report its tokens", "max_tokens needs a model behind an API"
        )
    return made["tokens"] <= most, f"it took {made['tokens']:,} tokens"


def _visits(wanted: list[str], made: Made) -> Outcome:
    walk = made["walk"]
    visited = iter(walk["visits"])
    is_in_order = all(step in visited for step in wanted)
    ending = "" if walk["status"] == "completed" else f"; then {walk['why']}"
    return is_in_order, f"the walk visits {some(walk['visits'], 40) or 'nothing'}{ending}"


def _ends(wanted: str, made: Made) -> Outcome:
    return made["walk"][
        "status"
    ] == wanted, f"the walk ends {made['walk']['status']}: {made['walk']['why']}"


def _state(condition: Any, made: Made) -> Outcome:
    unmet = explain(parse_condition(condition), made["walk"]["state"])
    return not unmet, "the last state needs " + " and ".join(
        unmet
    ) if unmet else "it holds of the last state"


def file_exists(pattern: str, folder: str) -> Outcome:
    top = os.path.realpath(folder)
    named = [pattern, *glob.iglob(pattern, root_dir=folder, recursive=True, include_hidden=True)]
    for name in named:
        file = os.path.realpath(os.path.join(folder, name))
        if os.path.commonpath([top, file]) == top and os.path.exists(file):
            return True, f"{name} exists"
    return (
        False,
        f"there is no {pattern}; the folder has {some(sorted(os.listdir(folder))) or 'nothing'}",
    )


OF_THE_OUTPUT: dict[str, Callable[[Any, Made], Outcome]] = {
    "equals": _equals,
    "contains": _contains,
    "icontains": _icontains,
    "regex": _regex,
    "json_schema": _json_schema,
    "max_duration_ms": _max_duration,
    "max_tokens": _max_tokens,
    "visits": _visits,
    "ends": _ends,
    "state": _state,
}
