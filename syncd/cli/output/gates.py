"""Evaluations and claims, as text."""

from collections.abc import Iterator
from typing import Any

from syncd.base.replies.chains import Evaluation
from syncd.base.replies.core import Position, Shown
from syncd.base.wording import some
from syncd.cli.console import joined, paint

_MARKS = {True: ("pass", "green"), False: ("fail", "red"), None: ("open", "yellow")}


def render_evaluation(step: str, evaluation: Evaluation, in_full: bool = False) -> Iterator[str]:
    title = f"Evaluation {evaluation['number']} of {step} ({evaluation['id'][-10:]})"
    yield joined(paint(title, bold=True), f": {evaluation['summary']}")
    for one in evaluation["criteria_results"]:
        word, colour = _MARKS[one["passed"]]
        yield joined(
            "  ", paint(word, fg=colour), f" {one['criterion_id']}: {one['criterion_text'].strip()}"
        )
        if in_full or one["passed"] is False:
            lines = [*one["feedback"].splitlines(), *(f'"{quote}"' for quote in one["evidence"])]
            yield from (f"       {line}" for line in lines)


def render_judged(shown: Shown) -> Iterator[str]:
    """An evaluation with all that it was made from."""
    from syncd.core.formats.yaml.write import as_yaml

    record: Any = shown["definition"]
    yield from render_evaluation(f"{record['path']}/{record['step']}", record, in_full=True)
    yield f"\nAt {record['time']}, by {record['author']}, on commit {record['deliverables']['commit']}."
    yield from [f"The judge was {record['model']}."] * bool(record["model"])
    if record["directive_snapshot"]:
        yield paint(f"\n{record['specification']}, as it was then:", bold=True)
        yield as_yaml(record["directive_snapshot"]).rstrip("\n")
    yield paint(
        f"\nDeliverables: {some(list(record['deliverables']['files']), 20) or 'none'}", bold=True
    )
    yield shown.get("content", "").rstrip("\n")


def render_criteria(directive: dict[str, Any]) -> Iterator[str]:
    for key, title in (
        ("requirements", "Requirements"),
        ("constraints", "Constraints"),
        ("acceptance_criteria", "Acceptance criteria"),
    ):
        yield from [f"\n{title}:"] * bool(directive.get(key))
        for row in directive.get(key, ()):
            words = ": ".join(filter(None, (row.get("title"), row.get("description", "").strip())))
            notes = [row.get("priority"), "check" in row and _check_in_words(row["check"])]
            yield f"  {row['id']} {words}" + "".join(f" ({note})" for note in notes if note)
    if deliverables := directive.get("deliverables"):
        yield f"\nDeliverables: {', '.join(deliverables)}"


def _check_in_words(check: Any) -> str:
    from syncd.core.definitions.suites.assertions import in_words, spelt_out

    return in_words(spelt_out(check))


def render_ways_on(reply: Position) -> Iterator[str]:
    """For a chain."""
    chain, contract = reply["path"], reply["contract"]
    name = f"{chain}/{contract['id']}" if contract else chain
    if contract and reply["directive"]:
        yield from ["\nIt builds on:"] * bool(contract["builds_on"])
        for one in contract["builds_on"]:
            advice = "not in this clone; fetch its branch and merge it, unless it was squashed into yours"
            if one["present"]:
                advice = "this worktree has it"
            elif one["fetched"]:
                advice = f"not in this worktree; `git merge {one['commit'][:10]}` brings it in"
            whose = "its last try" if one["contract"] == contract["id"] else one["contract"]
            yield f"  {whose} at {one['commit'][:10]}: {advice}"
        yield f"\nCommit the work, then:  syncd done {name}"
        yield f"If you cannot do it:    syncd done {name} --outcome failure --note TEXT"
    elif contract and contract["status"] in ("escalated", "waiting"):
        yield f"\nA person decides: syncd resolve {name} --accept|--reject|--retry --reason TEXT"
    elif reply["status"] == "stopped":
        yield f"\nA person can let it go on with `syncd start {chain}`."
    elif contract and contract["status"] == "failed":
        yield f"\n`syncd claim {name}` takes up the rework."
    elif reply["ready"] and reply["status"] != "waiting":
        yield f"\nReady: {some(reply['ready'], 10)}. `syncd claim {chain}` takes one (with --sync, across clones)."
