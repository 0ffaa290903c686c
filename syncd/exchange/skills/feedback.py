"""What people wrote about an iteration's runs, in its feedback.json."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from syncd.exchange.skills.find import slug
from syncd.exchange.skills.notes import Notes, as_map, text_in
from syncd.exchange.skills.results import Result

_RUN = re.compile(
    r"(.*?)(?:[-_/]((?:with|without|old|new|no)[-_]skill|baseline))?(?:[-_/]run[-_]?\d+)?"
)


def read_feedback(file: Path, results: Sequence[Result], notes: Notes) -> Iterator[tuple[str, str]]:
    """Each case and comment. An empty comment means that the run was fine."""
    value = notes.json(file)
    listed = as_map(value).get("reviews", as_map(value).get("feedback", value))
    if isinstance(listed, dict):
        listed = [
            {"run_id": run} | (as_map(said) or {"feedback": said})
            for run, said in listed.items()
            if run != "status"
        ]
    cases = {
        slug(label): one.case
        for one in results
        for label in (*one.labels, f"eval-{one.case}", one.case)
    }
    for position, review in enumerate(
        listed if isinstance(listed, list) else [listed] * (listed is not None), 1
    ):
        fields, record = as_map(review), f"review {position}"
        run = _RUN.fullmatch(text_in(fields, "run_id", "eval_id", "eval_name", "id") or "")
        comment = text_in(fields, "feedback", "comment", "text")
        if not fields.keys() & {"feedback", "comment", "text"}:
            notes.problem(file, "it holds no comment", "give it `run_id` and `feedback`", record)
        elif comment and run and slug(run[1]) and slug(run[1]) in cases:
            is_on_baseline = run[2] and not re.match("with[-_]|new", run[2])
            yield cases[slug(run[1])], f"On the baseline: {comment}" if is_on_baseline else comment
        elif comment:
            hint = "set `run_id` to its case's folder and setup, such as eval-1-with_skill"
            notes.problem(file, "it names no run of this iteration", hint, record)
