"""Renders a gate's evaluation."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from syncd.base.wording import some
from syncd.cli.output.style import bold, concat, paint

if TYPE_CHECKING:
    from syncd.base.replies.chains import Evaluation
    from syncd.base.replies.core import Shown

_MARKS = {
    True: paint("pass", fg="green"),
    False: paint("fail", fg="red"),
    None: paint("open", fg="yellow"),
}


def render_evaluation(step: str, evaluation: Evaluation, *, in_full: bool = False) -> Iterator[str]:
    """Render each criterion, with the feedback on those that failed, or on all if `in_full`."""
    title = f"Evaluation {evaluation['number']} of {step} ({evaluation['id'][-10:]})"
    yield concat(bold(title), f": {evaluation['summary']}")
    for result in evaluation["criteria_results"]:
        criterion = f"{result['criterion_id']}: {result['criterion_text'].strip()}"
        yield concat("  ", _MARKS[result["passed"]], f" {criterion}")
        if in_full or result["passed"] is False:
            for line in result["feedback"].splitlines():
                yield f"       {line}"
            for quote in result["evidence"]:
                yield f'       "{quote}"'


def render_evaluation_record(shown: Shown) -> Iterator[str]:
    """Render an evaluation with all that it was made from."""
    from syncd.core.formats.yaml.write import format_yaml

    record: Any = shown["definition"]
    deliverables = record["deliverables"]
    yield from render_evaluation(f"{record['path']}/{record['step']}", record, in_full=True)
    yield f"\nAt {record['time']}, by {record['author']}, on commit {deliverables['commit']}."
    if record["model"]:
        yield f"The judge was {record['model']}."
    if record["directive_snapshot"]:
        yield bold(f"\n{record['specification']}, as it was then:")
        yield format_yaml(record["directive_snapshot"]).rstrip("\n")
    files = some(list(deliverables["files"]), 20)
    yield bold(f"\nDeliverables: {files or 'none'}")
    yield shown.get("content", "").rstrip("\n")
