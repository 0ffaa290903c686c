"""Reads the logbook, and adds people's feedback to it."""

import os
from typing import Any, Literal

from syncd.base import files
from syncd.base.canonical import digest
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.evals import Comment, Comparison, Failure, Failures, Run
from syncd.base.wording import clipped
from syncd.core.definitions.source import OutsideRepository, resolve
from syncd.core.engine.scores.compare import compare_runs
from syncd.core.formats.text import decode_loosely
from syncd.effects.secrets import Masker
from syncd.evals.logbook.lookup import History, find_run
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive
from syncd.storage.records.transcripts import Transcripts, file_in

_LONGEST_OUTPUT = 2_000


def compare(
    checkout: Checkout, suite: str, before: str | int | None = None, after: str | int | None = None
) -> Comparison:
    """Compares two iterations, each a number, an id or a revision. By default, the present one and the one before."""
    history = History(checkout, suite)
    new = history.by_default() if after is None else history.named(after)
    old = history.before(new) if before is None else history.named(before)
    if old is None:
        message = f"{history.suite} has no complete iteration before {new['number']}"
        raise Refusal(
            Code.NO_RESULTS,
            message,
            "name two to compare, or change something and run `syncd eval`",
        )
    for one in (old, new):
        history.warn_if_incomplete(one)
    return compare_runs(old, history.logbook.runs(old["id"]), new, history.logbook.runs(new["id"]))


def failures(
    checkout: Checkout,
    suite: str,
    *,
    iteration: str | int | None = None,
    limit: int = 50,
    offset: int = 0,
) -> Failures:
    """The runs that fail or ended in an error, the worst first, with their evidence, feedback and transcripts."""
    require_positive("limit", limit)
    require_positive("offset", offset, 0)
    history = History(checkout, suite)
    shown = history.by_default() if iteration is None else history.named(iteration)
    is_current = history.present == (shown, True)
    history.warn_if_incomplete(shown)
    runs = worst_first(history.logbook.runs(shown["id"]))
    transcripts = Transcripts(checkout.store, checkout.remote())
    found, said = [], history.feedback(shown)
    for run in runs[offset : offset + limit]:
        file, output = _transcript(checkout, transcripts, run["transcript_ref"])
        comments = said.get(run["case"], [])
        found.append(
            Failure(
                **run,
                feedback=comments,
                transcript=file,
                output=output and clipped(output, _LONGEST_OUTPUT),
            )
        )
    return {
        "suite": history.suite,
        "iteration": shown,
        "current": is_current,
        "total": len(runs),
        "failures": found,
        "next_offset": offset + limit if offset + limit < len(runs) else None,
    }


def worst_first(runs: list[Run]) -> list[Run]:
    """Those that failed, and then those that ended in an error."""
    failing = (run for run in runs if run["status"] in ("failed", "error"))
    return sorted(failing, key=lambda run: 1 if run["pass_rate"] is None else run["pass_rate"])


def _transcript(
    checkout: Checkout, transcripts: Transcripts, reference: str | None
) -> tuple[str | None, str | None]:
    """A file that any tool can read, and the output in it."""
    if reference is None:
        return None, None
    if (inside := file_in(reference)) is None:
        return imported_transcript(checkout, reference)
    made, content = transcripts.read(inside), transcripts.content(inside)
    if made is None or content is None:
        return None, None
    copy = checkout.location.of_clone("index", "transcripts", f"{digest(content)[:16]}.json")
    try:
        if not os.path.exists(copy):
            files.create(copy, content)
    except OSError:
        return None, made["output"]
    return copy, made["output"]


def imported_transcript(checkout: Checkout, reference: str) -> tuple[str | None, str | None]:
    """Read through git's view of the work tree, so that a record cannot name a file that is ignored or outside."""
    source = checkout.indexed(worktree=True).source()
    try:
        target, node = resolve(source, reference)
    except OutsideRepository:
        return None, None
    if node is None or node.kind != "file":
        return None, None
    return os.path.join(checkout.location.top, target), decode_loosely(source.read(target))


def feedback(
    checkout: Checkout,
    run: str,
    text: str,
    *,
    assertion: int | str | None = None,
    verdict: Literal["pass", "fail"] | None = None,
    repeat: int | None = None,
) -> Comment:
    """Comments on a run. With `verdict`, gives one assertion a person's verdict, in place of the recorded one."""
    comment = clean_text(text, "comment", Masker(checkout.config()))
    if not comment:
        raise UsageError(
            Code.USAGE, "the comment is empty", "say what you saw, or why the verdict is wrong"
        )
    if verdict not in ("pass", "fail") and (verdict, assertion, repeat) != (None, None, None):
        raise UsageError(
            Code.USAGE,
            "an assertion needs a verdict of pass or fail",
            "add --verdict pass, or --verdict fail",
        )
    history, iteration, found = find_run(checkout, run)
    fields: dict[str, Any] = {
        "suite": history.suite,
        "case": found["case"],
        "iteration": iteration["id"],
        "comment": comment,
    }
    if verdict:
        attempt = _attempt(history.logbook.attempts_of(found["run_id"]), repeat)
        result = _result(attempt["results"], assertion)
        named = {
            "output": attempt["output"],
            "assertion": result["assertion"],
            "text": result["text"],
        }
        fields["label"] = named | {"passed": verdict == "pass"}
    with checkout.journal() as journal:
        record = journal.draft("feedback") | fields
        journal.append(f"{history.suite}: feedback on {found['case']}", [record])
    return Comment(
        id=record["id"],
        run=found["run_id"],
        author=record["author"],
        time=record["time"],
        comment=comment,
        assertion=fields.get("label", {}).get("text"),
        verdict=verdict,
    )


def _attempt(attempts: list[dict[str, Any]], repeat: int | None) -> dict[str, Any]:
    graded = {
        one["repeat"]: one
        for one in attempts
        if not one["baseline"] and one["results"] and one["output"]
    }
    if not graded:
        raise Refusal(
            Code.NO_VERDICT,
            "this run has no verdicts to overrule",
            "leave --verdict out to only comment",
        )
    if repeat in graded or (repeat is None and len(graded) == 1):
        return graded[repeat or next(iter(graded))]
    hint = f"give --repeat, one of {', '.join(map(str, graded))}; the table `attempts` has their verdicts"
    raise Refusal(Code.NO_VERDICT, "a verdict belongs to one of the run's repeats", hint)


def _result(results: list[dict[str, Any]], typed: int | str | None) -> dict[str, Any]:
    """By its number from 1, or by words that only it holds."""
    name = "" if typed is None else str(typed).strip().casefold()
    found = [
        one
        for number, one in enumerate(results, 1)
        if name in (str(number), one["text"].casefold())
    ]
    if not name.isdecimal():
        found = found or [one for one in results if name in one["text"].casefold()]
    if len(found) != 1:
        listed = "; ".join(
            f"{number}: {clipped(one['text'], 50)}" for number, one in enumerate(results, 1)
        )
        raise Refusal(
            Code.NO_VERDICT,
            "that does not name one assertion of this run",
            f"give --assertion, one of {listed}",
        )
    if found[0]["status"] == "error":
        raise Refusal(
            Code.NO_VERDICT,
            "that assertion ended in an error, and has no verdict",
            "`syncd eval` grades it again",
        )
    return found[0]
