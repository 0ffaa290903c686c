"""The assertions that code decides. Each gives its verdict and evidence, or raises EffectError."""

import glob
import json
import os
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from syncd.base.wording import clipped, some
from syncd.core.definitions.conditions.model import explain_failure
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.effects.runtime import EffectError
from syncd.grading.json_schemas import validate_output
from syncd.grading.outcome import Outcome, TimedSearch
from syncd.storage.records.transcripts import SimulatedWalk, Transcript

_CHARACTERS_AROUND_A_MATCH = 40


def _check_equals(expected: str, transcript: Transcript) -> Outcome:
    output = transcript.output
    return Outcome(output.strip() == expected.strip(), f"the output is {_quote(output)}")


def _check_contains(expected: str, transcript: Transcript) -> Outcome:
    output = transcript.output
    start = output.find(expected)
    if start < 0:
        return _report_no_match(output)
    return _report_match(output, start, start + len(expected))


def _check_icontains(expected: str, transcript: Transcript) -> Outcome:
    output = transcript.output
    folded_output = output.casefold()
    folded_expected = expected.casefold()
    start = folded_output.find(folded_expected)
    if start < 0:
        return _report_no_match(output)
    if len(folded_output) != len(output):
        # ß folds to ss, so a place in the folded text is not that place in the output.
        letter_ends = list(accumulate(len(letter.casefold()) for letter in output))
        start = bisect_right(letter_ends, start)
    return _report_match(output, start, start + len(folded_expected))


def _check_regex(pattern: str, transcript: Transcript) -> Outcome:
    span = TimedSearch().find_span(pattern, transcript.output)
    if span is None:
        return _report_no_match(transcript.output)
    return _report_match(transcript.output, *span)


def _check_json_schema(schema: Any, transcript: Transcript) -> Outcome:
    output = transcript.output
    try:
        json.loads(output, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        return Outcome(passed=False, evidence=f"the output is not JSON ({error}): {_quote(output)}")
    passed, evidence = validate_output(schema, output)
    if passed is None:
        hint = "keep each $ref inside the schema, and avoid nested repeats in a `pattern`"
        raise EffectError(evidence, hint)
    return Outcome(passed, evidence)


def _check_max_duration(limit: float, transcript: Transcript) -> Outcome:
    duration = transcript.duration_ms
    assert isinstance(duration, int | float)  # A transcript without one is never graded.
    return Outcome(duration <= limit, f"it took {duration:,} ms")


def _check_max_tokens(limit: int, transcript: Transcript) -> Outcome:
    tokens = transcript.tokens
    if not isinstance(tokens, int | float):
        hint = "max_tokens needs a model behind an API"
        raise EffectError("the subject does not report its tokens", hint)
    return Outcome(tokens <= limit, f"it took {tokens:,} tokens")


def _check_visits(steps: list[str], transcript: Transcript) -> Outcome:
    walk = _require_walk(transcript)
    # Each `in` uses the iterator up as far as its match, so the steps must come in order.
    remaining = iter(walk.visits)
    is_in_order = all(step in remaining for step in steps)
    evidence = f"the walk visits {some(walk.visits, 40) or 'nothing'}"
    if walk.status != "completed":
        evidence += f"; then {walk.why}"
    return Outcome(is_in_order, evidence)


def _check_ends(status: str, transcript: Transcript) -> Outcome:
    walk = _require_walk(transcript)
    return Outcome(walk.status == status, f"the walk ends {walk.status}: {walk.why}")


def _check_state(condition: Any, transcript: Transcript) -> Outcome:
    unmet = explain_failure(parse_condition(condition), _require_walk(transcript).state)
    if unmet:
        return Outcome(passed=False, evidence="the last state needs " + " and ".join(unmet))
    return Outcome(passed=True, evidence="it holds of the last state")


# The checks that need only a transcript, by the key of their assertion.
TRANSCRIPT_CHECKS: dict[str, Callable[[Any, Transcript], Outcome]] = {
    "equals": _check_equals,
    "contains": _check_contains,
    "icontains": _check_icontains,
    "regex": _check_regex,
    "json_schema": _check_json_schema,
    "max_duration_ms": _check_max_duration,
    "max_tokens": _check_max_tokens,
    "visits": _check_visits,
    "ends": _check_ends,
    "state": _check_state,
}


def check_file_exists(pattern: str, folder: str) -> Outcome:
    """Look in the folder for a name, or for a match of a glob. One outside it does not count."""
    top = os.path.realpath(folder)
    matches = glob.iglob(pattern, root_dir=folder, recursive=True, include_hidden=True)
    for name in (pattern, *matches):
        file = os.path.realpath(os.path.join(folder, name))
        if os.path.commonpath([top, file]) == top and os.path.exists(file):
            return Outcome(passed=True, evidence=f"{name} exists")
    listing = some(sorted(os.listdir(folder))) or "nothing"
    return Outcome(passed=False, evidence=f"there is no {pattern}; the folder has {listing}")


def _require_walk(transcript: Transcript) -> SimulatedWalk:
    assert transcript.walk is not None  # The validator allows these assertions only for a path.
    return transcript.walk


def _report_match(output: str, start: int, end: int) -> Outcome:
    excerpt = output[max(start - _CHARACTERS_AROUND_A_MATCH, 0) : end + _CHARACTERS_AROUND_A_MATCH]
    return Outcome(passed=True, evidence=f"found in {_quote(excerpt)}")


def _report_no_match(output: str) -> Outcome:
    return Outcome(passed=False, evidence=f"not found in {_quote(output)}")


def _quote(text: str) -> str:
    return json.dumps(clipped(text.strip(), 200), ensure_ascii=False)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no JSON number")
