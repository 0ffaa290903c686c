"""Reads what people wrote about an iteration's runs, in its feedback.json."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from syncd.exchange.skills.fields import Fields, as_object, find_text, slugify
from syncd.exchange.skills.reporter import Reporter, load_json
from syncd.exchange.skills.results import ROLE_PATTERN, Result, Setup, parse_setup

_RUN_ID = re.compile(rf"(?P<case>.*?)(?:[-_/](?P<role>{ROLE_PATTERN}))?(?:[-_/]run[-_]?\d+)?")
_COMMENT_KEYS = ("feedback", "comment", "text")


class Feedback(NamedTuple):
    case: str
    comment: str


def read_feedback(file: Path, results: Sequence[Result], reporter: Reporter) -> Iterator[Feedback]:
    cases_by_label = {
        slugify(label): result.case
        for result in results
        for label in (*result.labels, f"eval-{result.case}", result.case)
    }
    for position, review in enumerate(_list_reviews(load_json(file, reporter)), 1):
        record = f"review {position}"
        if not any(key in review for key in _COMMENT_KEYS):
            hint = "give it `run_id` and `feedback`"
            reporter.add_problem(file, "it holds no comment", hint, record)
            continue
        comment = find_text(review, *_COMMENT_KEYS)
        if not comment:
            continue  # An empty comment means that the run was fine.
        feedback = _assign_comment(comment, review, cases_by_label)
        if feedback:
            yield feedback
        else:
            hint = "set `run_id` to its case's folder and setup, such as eval-1-with_skill"
            reporter.add_problem(file, "it names no run of this iteration", hint, record)


def _list_reviews(document: Any) -> list[Fields]:
    reviews = document
    if isinstance(document, dict):
        reviews = document.get("reviews", document.get("feedback", document))
    if reviews is None:
        return []
    if isinstance(reviews, list):
        return [as_object(review) for review in reviews]
    if isinstance(reviews, dict):
        return [
            {"run_id": run_id} | (as_object(review) or {"feedback": review})
            for run_id, review in reviews.items()
            if run_id != "status"
        ]
    return [{}]  # It is reported as a review that holds no comment.


def _assign_comment(
    comment: str, review: Fields, cases_by_label: dict[str, str]
) -> Feedback | None:
    """Return a comment with the case that its review names, or None if there is no such case."""
    run = _RUN_ID.fullmatch(find_text(review, "run_id", "eval_id", "eval_name", "id") or "")
    if not run:
        return None
    label = slugify(run["case"])
    if not label or label not in cases_by_label:
        return None
    setup = parse_setup(run["role"] or "") or Setup()
    if setup.is_baseline:
        comment = f"On the baseline: {comment}"
    return Feedback(cases_by_label[label], comment)
