"""Lists an iteration's failing runs, with what it takes to mend them."""

import os
from typing import NamedTuple

from syncd.base import files
from syncd.base.canonical import digest
from syncd.base.replies.evals import Comment, Failure, Failures, Run
from syncd.base.wording import clipped
from syncd.core.definitions.source import OutsideRepository, resolve
from syncd.core.formats.text import decode_loosely
from syncd.evals.logbook.lookup import History
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive
from syncd.storage.records.transcripts import Transcripts, decode_transcript, parse_reference

_LONGEST_OUTPUT = 2_000
_FAILING = ("failed", "error")


class RunOutput(NamedTuple):
    """A run's output, as far as this clone has it."""

    file: str | None = None  # Its transcript, where any tool can read it.
    text: str | None = None


def list_failures(
    checkout: Checkout,
    suite: str,
    *,
    iteration: str | int | None = None,
    limit: int = 50,
    offset: int = 0,
) -> Failures:
    """List the runs that fail or ended in an error, the worst first.

    Each comes with its evidence, its feedback and its transcript. `commented` has the other runs
    that have feedback.
    """
    require_positive("limit", limit)
    require_positive("offset", offset, 0)
    history = History(checkout, suite)
    shown = history.resolve_iteration(iteration)
    is_current = history.is_current(shown)
    history.warn_if_incomplete(shown)
    runs = history.logbook.runs(shown["id"])
    transcripts = Transcripts(checkout.store, checkout.remote())
    comments = history.feedback(shown)
    failing = rank_failing_runs(runs)
    commented = rank_commented_runs(runs, comments)

    def describe(run: Run) -> Failure:
        output = _read_output(checkout, transcripts, run["transcript_ref"])
        return Failure(
            **run,
            feedback=comments.get(run["case"], []),
            transcript=output.file,
            output=None if output.text is None else clipped(output.text, _LONGEST_OUTPUT),
        )

    end = offset + limit
    return {
        "suite": history.suite,
        "iteration": shown,
        "current": is_current,
        "total": len(failing),
        "failures": [describe(run) for run in failing[offset:end]],
        "total_commented": len(commented),
        "commented": [describe(run) for run in commented[offset:end]],
        "next_offset": end if end < max(len(failing), len(commented)) else None,
    }


def rank_failing_runs(runs: list[Run]) -> list[Run]:
    """Return the runs that failed, the worst first, and then those that ended in an error."""
    failing = [run for run in runs if run["status"] in _FAILING]
    return sorted(failing, key=lambda run: 1 if run["pass_rate"] is None else run["pass_rate"])


def rank_commented_runs(runs: list[Run], comments: dict[str, list[Comment]]) -> list[Run]:
    """Return the runs that have feedback and are no failures, the latest feedback first."""
    commented = [run for run in runs if run["status"] not in _FAILING and run["case"] in comments]
    return sorted(commented, key=lambda run: comments[run["case"]][-1]["id"], reverse=True)


def read_imported_output(checkout: Checkout, reference: str) -> RunOutput:
    """Read an imported run's transcript, which is a file in the work tree."""
    # Through git's view of the work tree, so that a record cannot name an ignored or outside file.
    source = checkout.cached_definitions(worktree=True).source()
    try:
        target, node = resolve(source, reference)
    except OutsideRepository:
        return RunOutput()
    if node is None or node.kind != "file":
        return RunOutput()
    file = os.path.join(checkout.location.top, target)
    return RunOutput(file, decode_loosely(source.read(target)))


def _read_output(checkout: Checkout, transcripts: Transcripts, reference: str | None) -> RunOutput:
    if reference is None:
        return RunOutput()
    stored_file = parse_reference(reference)
    if stored_file is None:
        return read_imported_output(checkout, reference)
    content = transcripts.read_bytes(stored_file) or b""
    transcript = decode_transcript(content)
    if transcript is None:
        return RunOutput()
    copy = checkout.location.clone_path("index", "transcripts", f"{digest(content)[:16]}.json")
    try:
        if not os.path.exists(copy):
            files.create(copy, content)
    except OSError:
        return RunOutput(text=transcript.output)
    return RunOutput(copy, transcript.output)
