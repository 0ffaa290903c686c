"""Reads a file of people's verdicts, under the names that such files commonly use."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import clipped

_NAMES = {
    "assertion": ("assertion", "criterion", "criteria", "expectation", "rubric"),
    "output": ("output", "response", "answer", "completion"),
    "prompt": ("prompt", "user_message", "question", "input", "task"),
    "label": ("label", "human_label", "human", "human_verdict", "gold"),
    "verdict": ("verdict", "automated_verdict", "judge_verdict", "judge_label"),
}
_WORDS = dict.fromkeys(("pass", "passed", "yes", "y", "true", "1"), True) | dict.fromkeys(
    ("fail", "failed", "no", "n", "false", "0"), False
)


class Label(NamedTuple):
    id: str
    assertion: str | None
    output: str | None
    context: Mapping[str, str | None]
    passed: bool
    verdict: bool | None = None  # a judge's, where it is known
    evidence: str = ""


def label_from(row: Mapping[str, Any], place: str) -> Label | None:
    """None for a row that nobody has labelled. `place` names the row in errors."""
    fields = {
        "_".join(str(key).lower().replace("-", " ").split()): value for key, value in row.items()
    }
    found = {
        name: next((fields[one] for one in names if fields.get(one) is not None), None)
        for name, names in _NAMES.items()
    }
    passed, verdict = (_truth(found[name], name, place) for name in ("label", "verdict"))
    if passed is None:
        return None
    assertion, output, prompt = (
        None if found[name] is None else str(found[name])
        for name in ("assertion", "output", "prompt")
    )
    name = str(fields["id"]) if fields.get("id") not in (None, "") else place
    return Label(
        name,
        assertion,
        output,
        {"task": prompt},
        passed,
        None if fields.get("judge_error") else verdict,
    )


def _truth(value: object, name: str, place: str) -> bool | None:
    word = "" if value is None else str(value).strip().lower()
    if word and word not in _WORDS:
        raise Refusal(
            Code.BAD_LABELS,
            f"{place}: the {name} cannot be `{clipped(str(value), 60)}`",
            "write pass or fail",
        )
    return _WORDS.get(word)
