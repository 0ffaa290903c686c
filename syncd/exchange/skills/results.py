"""One past attempt, from whatever a grader or a benchmark wrote about it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from syncd.core.formats.csv import as_key
from syncd.exchange.skills.notes import as_map, text_in

_SETUP = re.compile(
    r"(?:(.+?)_)??(with_skill|new_skill|without_skill|no_skill|old_skill|baseline)(?:_(.+))?"
)
_LISTS = (
    "expectations",
    "assertions",
    "assertion_results",
    "results",
    "grades",
    "checks",
    "criteria",
)
_VERDICTS = dict.fromkeys(("true", "pass", "passed", "yes", "1"), True) | dict.fromkeys(
    ("false", "fail", "failed", "no", "0"), False
)
_LARGEST = 10**15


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


@dataclass
class Result:
    case: str
    setup: Setup
    repeat: int
    verdicts: list[Verdict]
    totals: tuple[int, int] | None  # passed and all, only where there are no verdicts
    figures: dict[str, int]
    about: dict[str, Any] = field(default_factory=dict)  # the case and the model, as they were then
    labels: tuple[str, ...] = ()  # other names that the workspace has for the case
    transcript: Path | None = None

    @property
    def is_read(self) -> bool:
        return bool(self.verdicts or self.totals)


def setup_named(name: str) -> Setup | None:
    match = _SETUP.fullmatch(as_key(name))
    return Setup(match.group(1) or match.group(3) or "", match.group(2)) if match else None


def verdicts_in(grading: Any) -> list[Verdict]:
    lists = [grading] if isinstance(grading, list) else [as_map(grading).get(key) for key in _LISTS]
    for listed in lists:
        if isinstance(listed, dict):
            listed = [
                {"text": key} | (as_map(one) or {"passed": one}) for key, one in listed.items()
            ]
        if isinstance(listed, list) and any(isinstance(item, dict) for item in listed):
            return [_verdict(as_map(item), number) for number, item in enumerate(listed, 1)]
    return []


def _verdict(item: dict[str, Any], number: int) -> Verdict:
    text = text_in(
        item, "text", "expectation", "assertion", "criterion", "description", "check", "name", "id"
    )
    said = next(
        (
            item[key]
            for key in ("passed", "pass", "met", "verdict", "result", "status")
            if key in item
        ),
        None,
    )
    evidence = text_in(item, "evidence", "reason", "reasoning", "explanation", "details", "notes")
    return Verdict(
        text or f"assertion {number}", _VERDICTS.get(str(said).strip().lower()), evidence or ""
    )


def totals_in(fields: dict[str, Any]) -> tuple[int, int] | None:
    passed = _number(fields, "passed", "pass_count", "passed_count", "assertions_passed")
    total, failed = (
        _number(fields, "total", "total_count", "assertions_total"),
        _number(fields, "failed"),
    )
    if total is None and passed is not None and failed is not None:
        total = passed + failed
    is_sound = (
        passed is not None and total and passed <= total < _LARGEST and passed % 1 == total % 1 == 0
    )
    return (int(passed or 0), int(total or 0)) if is_sound else None


def figures_in(fields: dict[str, Any]) -> dict[str, int]:
    """Benchmarks write 0 for what they did not measure."""
    seconds = _number(
        fields, "total_duration_seconds", "time_seconds", "duration_seconds", "elapsed_seconds"
    )
    read, written = _number(fields, "input_tokens"), _number(fields, "output_tokens")
    found = {
        "duration_ms": _number(fields, "duration_ms", "elapsed_ms") or (seconds or 0) * 1000,
        "input_tokens": read,
        "output_tokens": written,
        "tokens": _number(fields, "total_tokens", "tokens")
        or (read and written and read + written),
    }
    return {key: round(value) for key, value in found.items() if value and value < _LARGEST}


def _number(fields: dict[str, Any], *keys: str) -> float | None:
    found = (fields[key] for key in keys if type(fields.get(key)) in (int, float))
    return next((value for value in found if 0 <= value < _LARGEST), None)
