"""One case, under any tool's names for its parts, in the shape that the suite schema gives it."""

import json
import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from syncd.base.codes import Code
from syncd.core.definitions.suites.cases import cells
from syncd.core.definitions.suites.cases.assertions import (
    denied,
    is_own,
    named_sentences,
    read_assertion,
)
from syncd.core.definitions.suites.cases.test_aliases import assertions_for, plain_test
from syncd.core.formats.csv import Row, as_key
from syncd.core.formats.problems import Problem, Unreadable

_FIELDS = {
    "id": ("id", "eval_id", "case_id", "test_id"),
    "category": ("category", "group"),
    "prompt": (
        *(
            "prompt",
            "user_prompt",
            "question",
            "query",
            "user_query",
            "user_message",
            "user_input",
            "instruction",
        ),
        *("input", "task", "request", "message", "messages", "scenario"),
    ),
    "expected_output": (
        *(
            "expected_output",
            "ground_truth",
            "expected",
            "expected_answer",
            "expected_response",
            "expected_result",
        ),
        *("expected_outcome", "reference", "reference_answer", "ideal", "answer", "target"),
    ),
    "files": ("files", "input_files", "fixtures", "attachments"),
    **{key: (key,) for key in ("state", "reports", "approvals", "metadata")},
}
NAMES = ("name", "eval_name", "title")
_ASSERTED = (
    *(
        "assertions",
        "assertion",
        "assert",
        "asserts",
        "expectations",
        "expectation",
        "expect",
        "checks",
        "graders",
    ),
    *(
        "expected_behavior",
        "expected_behaviors",
        "expected_behaviour",
        "expected_behaviours",
        "criteria",
        "rubric",
    ),
    *(
        "success_criteria",
        "acceptance_criteria",
        "evaluation_criteria",
        "grading_criteria",
        "pass_criteria",
    ),
    *("rubrics", "must", "should", "must_do"),
)
_DENIED = (
    *(
        "must_not",
        "should_not",
        "must_not_do",
        "forbidden",
        "forbidden_behavior",
        "forbidden_behaviors",
    ),
    "anti_patterns",
)
HEADINGS = frozenset(
    (*_FIELDS["prompt"], *_FIELDS["expected_output"][:6], *_ASSERTED[:2], "expectations", "reports")
)

_TOPICS = re.compile(r"(?:must|should)_(not_)?(include|mention)")
_TOO_COMMON = (
    "keyword",
    "keywords",
    "pattern",
    "patterns",
    "match",
    "matches",
    "include",
    "includes",
    "exact",
    "exclude",
)
_MAY_MATTER = re.compile(
    r"assert|expect|criteri|rubric|check|must|should|forbid|^(?:context|input|turns|history|conversation|system(?:_prompt)?)$"
)
# Which skill an agent picks, and what it reads on the way, is not in the output.
_OF_ROUTING = re.compile(r"expected_(?:skill|script|reference)s?|should_trigger")


class CaseReader:
    def __init__(self, line_of: Callable[[object], int | None], has_cells: bool = False) -> None:
        self.problems: list[Problem] = []
        self._line_of = line_of
        self._has_cells = has_cells
        self._doubted: set[str] = set()
        self._line = 1

    def read(self, row: Row, position: int) -> tuple[dict[str, Any], list[int]]:
        """The case, and the line of each of its assertions."""
        self._line = row.line or 1
        rest = {key: value for key, value in row.fields.items() if value not in (None, "", [], {})}
        placed = [
            one
            for key in list(rest)
            if self._asserts(key, rest[key])
            for one in self._under(key, rest.pop(key))
        ]
        keys = {as_key(key): key for key in reversed(rest)}
        case = {}
        for field, names in _FIELDS.items():
            if key := next((keys[name] for name in names if name in keys), None):
                try:
                    case[field] = self._field(field, rest.pop(key))
                except Unreadable as error:
                    self._report(error.problem, self._line)
        name = next((rest[keys[name]] for name in NAMES if name in keys), None)
        case = {
            "id": " ".join(name.split())[:200] if isinstance(name, str) else str(position)
        } | case
        for key in rest:
            self._doubt(key)
        if rest:
            own = case.get("metadata", {})
            case["metadata"] = rest | (own if isinstance(own, dict) else {"metadata": own})
        return case | ({"assertions": [one for one, _ in placed]} if placed else {}), [
            line for _, line in placed
        ]

    def _field(self, field: str, value: Any) -> Any:
        if field == "files":
            value = (
                (cells.names_in(value) if self._has_cells else [value])
                if isinstance(value, str)
                else value
            )
            return [_only(one, "path") for one in value] if isinstance(value, list) else value
        if field in ("state", "reports", "approvals", "metadata"):
            is_text = field == "metadata" and not str(value).startswith("{")
            return cells.value_in(value) if self._has_cells and not is_text else value
        if field == "prompt" and isinstance(value, list) and len(value) == 1:
            value = value[0]
        if field == "prompt" and isinstance(value, dict):
            value = (
                value.get("content", value)
                if value.get("role") == "user"
                else _only(value, *_FIELDS["prompt"])
            )
        if field == "id" and isinstance(value, str | float):
            # A spreadsheet or a data frame may save 12 as 12.0.
            return re.sub(r"^(\d+)\.0$", r"\1", str(value).strip())
        if isinstance(value, int | float) or (
            field == "expected_output" and not isinstance(value, str)
        ):
            return json.dumps(value, ensure_ascii=False)
        return value

    def _asserts(self, written: str, value: Any) -> bool:
        key = _unnumbered(written)
        if key in (*_ASSERTED, *_DENIED) or _TOPICS.fullmatch(key):
            return True
        if key == "expected" and isinstance(value, dict):
            return any(self._asserts(*item) for item in value.items())
        test = plain_test(key)
        # Beside a prompt, a limit is a setting of the model, or a measurement.
        return test is not None and key not in _TOO_COMMON and not test.kind.startswith("max_")

    def _under(self, written: str, value: Any) -> list[tuple[Any, int]]:
        key, topic = _unnumbered(written), _TOPICS.fullmatch(_unnumbered(written))
        test = None if topic else plain_test(key)
        if self._has_cells and isinstance(value, str):
            try:
                value = self._cell(value, test.kind if test else None)
            except Unreadable as error:
                self._report(error.problem, self._line)
                return []
        if test and value is not False and (plain := assertions_for(test, value)):
            return [(one, self._line) for one in plain]
        if test:
            return self._one({written: value})
        if (
            isinstance(value, dict)
            and not is_own(value)
            and any(self._asserts(*item) for item in value.items())
        ):
            is_grouped = not value.keys() & {"type", "text", "description", "name"}
            value = [value] if not is_grouped or key in _DENIED else value
            if isinstance(value, dict):
                return [
                    one
                    for name, inner in value.items()
                    if inner not in (None, "", [])
                    for one in (
                        self._under(name, inner)
                        if self._asserts(name, inner)
                        else self._one({name: inner})
                    )
                ]
        items: Any = (named_sentences(value) or value) if isinstance(value, dict) else value
        placed = [
            one
            for item in (items if isinstance(items, list) else [items])
            for one in self._one(item)
        ]
        if topic:
            # These hold topics as often as exact words, and a judge can decide both.
            lead = f"The response must {'not ' * bool(topic[1])}{topic[2]}: "
            return [
                (lead + one if isinstance(one, str) else _denial(one) if topic[1] else one, at)
                for one, at in placed
            ]
        return [(_denial(one), line) for one, line in placed] if key in _DENIED else placed

    def _cell(self, cell: str, kind: str | None) -> Any:
        if kind is None:
            return cells.assertions_in(cell)
        if kind == "json_schema" or (cell.startswith('["') and kind != "regex"):
            return cells.value_in(cell)
        return (
            cell
            if kind == "equals"
            else [line.strip() for line in cell.split("\n") if line.strip()]
        )

    def _one(self, written: Any) -> list[tuple[Any, int]]:
        line = self._line_of(written) or self._line
        return [
            (one, line)
            for one in read_assertion(written, lambda problem: self._report(problem, line))
        ]

    def _doubt(self, written: str) -> None:
        key = as_key(written)
        if key not in self._doubted and not _OF_ROUTING.fullmatch(key):
            self._doubted.add(key)
            if _MAY_MATTER.search(key) or get_close_matches(
                key, ["assertions", "expectations"], cutoff=0.85
            ):
                hint = "put it in `assertions` or `prompt` if it should count, and in `metadata` if not"
                message = f"`{written}` is kept as metadata: it is neither sent nor tested"
                self._report(Problem(Code.NOT_READ, message, hint, severity="warning"), self._line)

    def _report(self, problem: Problem, line: int) -> None:
        self.problems.append(problem._replace(place=(line, 1, 0)))


def _unnumbered(key: str) -> str:
    return re.sub(r"_?(?<!\d)\d++$", "", as_key(key))


def _denial(assertion: Any) -> Any:
    return denied(assertion) if isinstance(assertion, str) else {"not": assertion}


def _only(value: Any, *keys: str) -> Any:
    """What a map holds, if it holds just one of these."""
    return (
        next(iter(value.values()))
        if isinstance(value, dict) and len(value) == 1 and value.keys() & keys
        else value
    )
