"""One past attempt, from whatever a grader or a benchmark wrote about it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from syncd.core.formats.csv import normalize_key
from syncd.exchange.skills.fields import LARGEST_NUMBER, Fields, as_object, find_number, find_text

_SETUP = re.compile(
    r"(?:(?P<before>.+?)_)??"
    r"(?P<role>with_skill|new_skill|without_skill|no_skill|old_skill|baseline)"
    r"(?:_(?P<after>.+))?"
)
# A role, as it is spelt at the end of a file's or a run's name.
ROLE_PATTERN = r"(?:with|without|old|new|no)[-_]skill|baseline"

_VERDICT_LIST_KEYS = (
    "expectations",
    "assertions",
    "assertion_results",
    "results",
    "grades",
    "checks",
    "criteria",
)
_TEXT_KEYS = ("text", "expectation", "assertion", "criterion", "description", "check", "name", "id")
_PASSED_KEYS = ("passed", "pass", "met", "verdict", "result", "status")
_EVIDENCE_KEYS = ("evidence", "reason", "reasoning", "explanation", "details", "notes")
_SECONDS_KEYS = ("total_duration_seconds", "time_seconds", "duration_seconds", "elapsed_seconds")
_PASSED_COUNT_KEYS = ("passed", "pass_count", "passed_count", "assertions_passed")
_TOTAL_COUNT_KEYS = ("total", "total_count", "assertions_total")
# All that this module reads.
RESULT_KEYS = frozenset[str]().union(
    _VERDICT_LIST_KEYS,
    _TEXT_KEYS,
    _PASSED_KEYS,
    _EVIDENCE_KEYS,
    _SECONDS_KEYS,
    _PASSED_COUNT_KEYS,
    _TOTAL_COUNT_KEYS,
    (
        "failed",
        "duration_ms",
        "elapsed_ms",
        "input_tokens",
        "output_tokens",
        "total_tokens",
        "tokens",
    ),
)
_PASSED_BY_WORD = {
    **dict.fromkeys(("true", "pass", "passed", "yes", "1"), True),
    **dict.fromkeys(("false", "fail", "failed", "no", "0"), False),
}


# Setup, Verdict and Totals are hashed as lists into the ids of imported iterations.
# Their fields must keep their number and order.
class Setup(NamedTuple):
    """What a result was made with, as in `claude_without_skill`."""

    model: str = ""
    role: str = "with_skill"

    @property
    def is_baseline(self) -> bool:
        return self.role not in ("with_skill", "new_skill")

    def __str__(self) -> str:
        return f"{self.model}_{self.role}".lstrip("_")


class Verdict(NamedTuple):
    text: str
    passed: bool | None
    evidence: str


class Totals(NamedTuple):
    passed: int
    total: int


@dataclass
class Result:
    """How one attempt at a case was graded."""

    case: str
    setup: Setup
    repeat: int
    verdicts: list[Verdict]
    totals: Totals | None  # only where there are no verdicts
    figures: dict[str, int]  # its time and tokens, as far as they were measured
    metadata: Fields = field(default_factory=dict)  # the case and the model, as they were then
    labels: list[str] = field(default_factory=list)  # the workspace's other names for the case
    transcript: Path | None = None

    @property
    def is_graded(self) -> bool:
        return bool(self.verdicts or self.totals)


def parse_setup(name: str) -> Setup | None:
    match = _SETUP.fullmatch(normalize_key(name))
    if not match:
        return None
    return Setup(model=match["before"] or match["after"] or "", role=match["role"])


def read_verdicts(grading: Any) -> list[Verdict]:
    """Return the verdicts in a grading, which is a list of them or an object that has one."""
    if isinstance(grading, list):
        return _read_verdict_list(grading)
    for key in _VERDICT_LIST_KEYS:
        verdicts = _read_verdict_list(as_object(grading).get(key))
        if verdicts:
            return verdicts
    return []


def _read_verdict_list(items: object) -> list[Verdict]:
    if isinstance(items, dict):
        items = [
            {"text": text} | (as_object(value) or {"passed": value})
            for text, value in items.items()
        ]
    if not isinstance(items, list) or not any(isinstance(item, dict) for item in items):
        return []
    return [_read_verdict(as_object(item), number) for number, item in enumerate(items, 1)]


def _read_verdict(fields: Fields, number: int) -> Verdict:
    outcome = next((fields[key] for key in _PASSED_KEYS if key in fields), None)
    return Verdict(
        text=find_text(fields, *_TEXT_KEYS) or f"assertion {number}",
        passed=_PASSED_BY_WORD.get(str(outcome).strip().lower()),
        evidence=find_text(fields, *_EVIDENCE_KEYS) or "",
    )


def read_totals(fields: Fields) -> Totals | None:
    passed = find_number(fields, *_PASSED_COUNT_KEYS)
    if passed is None:
        return None
    total = find_number(fields, *_TOTAL_COUNT_KEYS)
    failed = find_number(fields, "failed")
    if total is None and failed is not None:
        total = passed + failed
    if not total or not passed <= total < LARGEST_NUMBER:
        return None
    if passed != int(passed) or total != int(total):
        return None
    return Totals(int(passed), int(total))


def read_figures(fields: Fields) -> dict[str, int]:
    """Return a run's time and tokens. A 0 is left out: benchmarks write it for "not measured"."""
    seconds = find_number(fields, *_SECONDS_KEYS) or 0
    input_tokens = find_number(fields, "input_tokens")
    output_tokens = find_number(fields, "output_tokens")
    tokens = find_number(fields, "total_tokens", "tokens")
    if not tokens and input_tokens and output_tokens:
        tokens = input_tokens + output_tokens
    figures = {
        "duration_ms": find_number(fields, "duration_ms", "elapsed_ms") or seconds * 1000,
        "input_tokens": input_tokens,
        "output_tokens": output_tokens,
        "tokens": tokens,
    }
    return {key: round(value) for key, value in figures.items() if value and value < LARGEST_NUMBER}
