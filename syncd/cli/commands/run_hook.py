"""What each hook does. Only the check before a commit can stop git."""

import os
import sys
from collections.abc import Iterator, Sequence

from syncd.base.codes import Code
from syncd.base.errors import SyncdError, UsageError
from syncd.base.replies.evals import Evaluated, SuiteResult
from syncd.cli.console import Console
from syncd.storage.git import history, program

_PRE_COMMIT_TARGET = ("PRE_COMMIT_REMOTE_NAME", "PRE_COMMIT_REMOTE_URL")
# With this process's own start, a commit is held for about 2 s.
_PATIENCE_SECONDS = 1.8


def before_commit(console: Console) -> None:
    from syncd.cli.output.diagnostics import render_findings, summary

    findings = console.call("check", staged=True)
    console.emit(findings, render_findings)
    if findings["errors"]:
        console.tell(
            f"{summary(findings)} syncd refused this commit; mend the files and `git add` them."
        )
        console.exit_code = 1


def after_commit(console: Console) -> None:
    from syncd.effects.detach import run_for_a_while

    location = console.location
    commit = program.answer(location, "rev-parse", "--verify", "--quiet", "HEAD")
    if commit and not _is_inside_an_eval() and not history.is_replaying(location):
        waited = run_for_a_while(
            location, ["hooks", "run", "post-commit", "--commit", commit], _patience()
        )
        going_on = (
            f"syncd: the evals go on in the background, and report to {os.path.relpath(waited.log)}"
        )
        console.tell(*(waited.said.splitlines() if waited.is_finished else [going_on]))
    console.emit(None, lambda _: [])


def evaluate(console: Console, moment: str, commit: str) -> None:
    from syncd.cli.interrupts import interruptible
    from syncd.cli.output.progress import progress_bar

    with interruptible(console), progress_bar(console) as progress:
        console.tell(
            *_render(
                console.call("eval_for_hook", moment=moment, commit=commit, _progress=progress)
            )
        )


def before_push(console: Console, arguments: Sequence[str]) -> None:
    from syncd.cli.commands.sync import render_synced
    from syncd.storage.git import pushes

    # The pre-commit framework keeps git's arguments to itself, and sets these.
    target = list(arguments) or list(filter(None, map(os.environ.get, _PRE_COMMIT_TARGET)))
    if not target:
        raise UsageError(
            Code.USAGE, "pre-push needs the remote's name", 'pass git\'s arguments on, with "$@"'
        )
    said = (
        ""
        if sys.stdin is None or sys.stdin.isatty()
        else sys.stdin.buffer.read().decode(errors="replace")
    )
    result = None
    if not pushes.is_dry_run():
        # A shared hook is given no list, and neither is a push with nothing to send.
        pushed = [
            one.commit for one in pushes.read_updates(said) if one.commit and one.is_of_a_branch
        ]
        for commit in () if _is_inside_an_eval() else dict.fromkeys(pushed if said else ["HEAD"]):
            try:
                evaluate(console, "push", commit)
            except SyncdError as error:
                console.warn(f"the evals did not run: {error}")
        result = console.call("sync_with_push", target=target, updates=said)
    console.emit(result, lambda _: [])
    if result and (result["sent"] or result["received"]):
        console.tell(*(f"syncd: {line}" for line in render_synced(result)))


def _patience() -> float:
    given = os.environ.get("SYNCD_HOOK_WAIT", "")
    return (
        int(given) if given.isascii() and given.isdigit() and len(given) < 7 else _PATIENCE_SECONDS
    )


def _is_inside_an_eval() -> bool:
    """A subject that commits in a repository with these hooks would otherwise start evals without end."""
    return "SYNCD_COMMAND_ID" in os.environ


def _has_moved(suite: SuiteResult) -> bool:
    """After a revert nothing is stale, and yet the commit changed the results."""
    comparison = suite["comparison"]
    return bool(
        comparison and (comparison["regressed"] or comparison["improved"] or comparison["slipped"])
    )


def _render(result: Evaluated) -> Iterator[str]:
    from syncd.base.wording import counted
    from syncd.cli.output.evals import render_suite

    ran = [
        suite for suite in result["suites"] if suite["stale"] or suite["error"] or _has_moved(suite)
    ]
    clean = [
        suite
        for suite in ran
        if not suite["error"] and all(run["status"] == "passed" for run in suite["runs"])
        if not (suite["comparison"] and suite["comparison"]["improved"])
    ]
    for suite in ran:
        if suite not in clean:
            yield from render_suite(suite)
    if clean:
        cases = counted(sum(len(suite["runs"]) for suite in clean), "case")
        yield f"syncd: {cases} passed in {clean[0]['suite'] if len(clean) == 1 else counted(len(clean), 'suite')}."
