"""What each git hook does. Only the check before a commit can stop git."""

import os
import re
import sys
from collections.abc import Sequence

from syncd.base.codes import Code
from syncd.base.errors import SyncdError, UsageError
from syncd.cli.console import Console
from syncd.operations import registry

# The pre-commit framework keeps git's arguments to itself, and sets these.
_PRE_COMMIT_VARIABLES = ("PRE_COMMIT_REMOTE_NAME", "PRE_COMMIT_REMOTE_URL")
# With this process's own start, a commit is held for about 2 s.
_WAIT_SECONDS = 1.8


def check_staged(console: Console) -> None:
    from syncd.cli.output.diagnostics import render_findings, summarise_findings

    findings = console.call(registry.check, staged=True)
    console.emit(findings, render_findings)
    if findings["errors"]:
        summary = summarise_findings(findings)
        console.tell(f"{summary} syncd refused this commit; mend the files and `git add` them.")
        console.exit_code = 1


def start_evals(console: Console) -> None:
    """Evaluate the new commit in a detached process, and show its output if it ends soon."""
    from syncd.effects.detach import run_in_background
    from syncd.storage.git import history, program

    location = console.location
    commit = program.answer(location, "rev-parse", "--verify", "--quiet", "HEAD")
    if commit and not _is_inside_an_eval() and not history.is_replaying(location):
        arguments = ["hooks", "run", "post-commit", "--commit", commit]
        evals = run_in_background(location, arguments, _read_wait_seconds())
        if evals.is_finished:
            console.tell(*evals.output.splitlines())
        else:
            log = os.path.relpath(evals.log)
            console.tell(f"syncd: the evals go on in the background, and report to {log}")
    console.emit_lines(None)


def run_evals(console: Console, moment: str, commit: str) -> None:
    from syncd.cli.interrupts import interruptible
    from syncd.cli.output.evals import render_for_hook
    from syncd.cli.progress import show_progress

    with interruptible(console), show_progress(console) as listener:
        result = console.call(
            registry.eval_for_hook, moment=moment, commit=commit, _listener=listener
        )
        console.tell(*render_for_hook(result))


def prepare_push(console: Console, arguments: Sequence[str]) -> None:
    """Evaluate the commits that are being pushed, and sync the records with the same remote."""
    from syncd.cli.output.sync import render_synced
    from syncd.storage.git import pushes

    target = _find_push_target(arguments)
    updates = _read_stdin()
    if pushes.is_dry_run():
        console.emit_lines(None)
        return
    if not _is_inside_an_eval():
        for commit in _list_pushed_commits(updates):
            try:
                run_evals(console, "push", commit)
            except SyncdError as error:
                console.warn(f"the evals did not run: {error}")
    synced = console.call(registry.sync_with_push, target=target, updates=updates)
    for commit in _list_pushed_commits(updates):
        _tell_unwalked(console, commit)
    console.emit_lines(synced)
    if synced and (synced["sent"] or synced["received"]):
        console.tell(*(f"syncd: {line}" for line in render_synced(synced)))


def _tell_unwalked(console: Console, commit: str) -> None:
    from syncd.cli.output.status import render_unwalked

    try:
        unwalked = console.call(registry.unwalked, commit)
    except SyncdError as error:
        console.warn(f"it is not known whether walks cover this push: {error}")
        return
    if unwalked:
        lead = "syncd: no walk covers these files, so the review of this branch will fail:"
        console.tell(lead, *render_unwalked(unwalked))


def _find_push_target(arguments: Sequence[str]) -> list[str]:
    """Return the remote's name and URL, as far as they are given."""
    if arguments:
        return list(arguments)
    target = [os.environ[name] for name in _PRE_COMMIT_VARIABLES if os.environ.get(name)]
    if not target:
        raise UsageError(
            Code.USAGE, "pre-push needs the remote's name", 'pass git\'s arguments on, with "$@"'
        )
    return target


def _read_stdin() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    return sys.stdin.buffer.read().decode(errors="replace")


def _list_pushed_commits(updates: str) -> list[str]:
    from syncd.storage.git.pushes import read_updates

    if not updates:  # A shared hook is given no list, and neither is a push with nothing to send.
        return ["HEAD"]
    commits = [update.commit for update in read_updates(updates) if update.is_branch]
    return [commit for commit in dict.fromkeys(commits) if commit]


def _read_wait_seconds() -> float:
    setting = os.environ.get("SYNCD_HOOK_WAIT", "")
    return int(setting) if re.fullmatch(r"[0-9]{1,6}", setting) else _WAIT_SECONDS


def _is_inside_an_eval() -> bool:
    # A subject that commits in a repository with these hooks would start evals without end.
    return "SYNCD_COMMAND_ID" in os.environ
