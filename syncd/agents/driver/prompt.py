"""What a conversation is told: the task, its step, the state, the notes so far, how to report."""

import json
import shlex
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from syncd.base.assignment import Assignment
from syncd.base.replies.core import Position
from syncd.base.wording import clipped
from syncd.core.formats.yaml.write import format_yaml
from syncd.storage.records.chain_records import EvaluationRecord

_MOST_NOTES = 50
_LONGEST_OLD_NOTE = 2_000

_OPENING = """\
syncd is taking a task through {path}, one {noun} at a time, each in a conversation of its own. \
This one is for the {noun} {step} alone. Nobody is here to answer a question or to grant a \
permission, and a denied permission ends the whole run."""

_ON_A_CONTRACT = """\
This worktree is yours, and has the work that the contract depends on. You need not commit: \
`done` commits all that git does not ignore."""

_ON_A_CONTRACTS_WALK = """\
The steps of this walk deliver this contract. This worktree has the work that it depends on. You \
need not commit: after the last step, syncd commits the work and checks the contract's criteria."""

_CLOSING = """\
If you cannot do it, report the outcome `failure` with a note that says why. Later conversations \
see your note, and nothing else that you say. If you end without a report, this try has failed.

Once the report is taken, whatever its verdict, change no more files and do not go on to other \
work. Do not call `start`, `stop` or `claim`, even where the instructions say to."""


class Note(NamedTuple):
    """Something that happened earlier, such as "write_fix failed", and what was said of it."""

    event: str
    text: str | None


class History(NamedTuple):
    notes: Sequence[Note]  # The oldest first.
    last_evaluation: EvaluationRecord | None


def write_prompt(
    task: str | None, position: Position, assignment: Assignment, history: History
) -> str:
    noun = "contract" if position["contract"] else "step"
    parts = [_OPENING.format(path=position["path"], noun=noun, step=assignment.step)]
    if task:
        parts += ["# The task", task.strip()]
    parts += [f"# Your {noun}: {assignment.step}", *_describe_step(position["directive"] or {})]
    if position["state"]:
        parts += ["# The state", _format_block(position["state"])]
    if history.notes:
        parts += ["# So far", "\n".join(_list_notes(history.notes))]
    evaluation = history.last_evaluation
    if evaluation and evaluation.status == "failed":
        parts += [f"# Why {evaluation.step} failed its gate", *_describe_failure(evaluation)]
    parts += ["# How to report", *_explain_report(position, assignment), _CLOSING]
    return "\n\n".join(parts) + "\n"


def write_contract_task(
    task: str | None, label: str, brief: dict[str, Any], history: History
) -> str:
    """Write the task of a contract's walk: the run's own, and what the contract asks for."""
    parts = [task.strip()] if task else []
    parts += [f"## The contract: {label}", _ON_A_CONTRACTS_WALK, *_describe_directive(brief)]
    if history.notes:
        parts += ["## Before this walk", "\n".join(_list_notes(history.notes))]
    evaluation = history.last_evaluation
    if evaluation and evaluation.status == "failed":
        parts += ["## Why the contract failed its gate", *_describe_failure(evaluation)]
    return "\n\n".join(parts)


def _describe_directive(directive: dict[str, Any]) -> Iterator[str]:
    prose = ("description", "step_description", "instructions")
    for key in prose:
        if directive.get(key):
            yield directive[key].strip()
    details = {key: value for key, value in directive.items() if key not in ("name", *prose)}
    if details:
        yield _format_block(details)


def _describe_step(directive: dict[str, Any]) -> Iterator[str]:
    yield from _describe_directive(directive)
    if directive.get("edits") == []:
        yield "Change no file."
    elif "edits" in directive:
        yield "Change only files that match `edits`, which are patterns as in .gitignore."
    if "acceptance_criteria" in directive:
        yield "syncd checks the `acceptance_criteria` itself when you report a success."


def _list_notes(notes: Sequence[Note]) -> Iterator[str]:
    if len(notes) > _MOST_NOTES:
        yield f"- ({len(notes) - _MOST_NOTES} earlier events are left out)"
    for note in notes[-_MOST_NOTES:]:
        text = (note.text or "").strip()
        if note is not notes[-1]:
            text = clipped(text, _LONGEST_OLD_NOTE)
        line = f"- {note.event}: {text}" if text else f"- {note.event}"
        yield line.replace("\n", "\n  ")


def _describe_failure(evaluation: EvaluationRecord) -> Iterator[str]:
    yield evaluation.summary
    failed = [
        {
            "id": result.criterion_id,
            "description": result.criterion_text,
            "feedback": result.feedback,
            "evidence": [quote for quote in result.evidence if quote != result.feedback],
        }
        for result in evaluation.criteria_results
        if result.passed is False
    ]
    yield _format_block(failed)


def _explain_report(position: Position, assignment: Assignment) -> Iterator[str]:
    if position["contract"]:
        yield _ON_A_CONTRACT
    report = position["report"]
    arguments: dict[str, Any] = {"step": assignment.step, "visit": assignment.visit}
    command = ["syncd", "done", assignment.step]
    if report:
        arguments["set"] = dict.fromkeys(report, "VALUE")
        command += [word for key in report for word in ("--set", f"{key}=VALUE")]
    arguments["note"] = "TEXT"
    yield (
        f"When it is done, call the tool `done` of the MCP server syncd with "
        f"`{json.dumps(arguments, ensure_ascii=False)}`. Only if you have no such tool, "
        f"run `{shlex.join(command)} --note TEXT`."
    )
    if report:
        yield "Give a value for each of these keys:"
        yield _format_block(report)
    if not position["required"]:
        yield "This step is optional. If it does not apply, report the outcome `skip`."


def _format_block(value: object) -> str:
    text = format_yaml(value).rstrip("\n")
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}yaml\n{text}\n{fence}"
