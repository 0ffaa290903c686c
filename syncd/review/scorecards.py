"""Commits each suite's results beside it, so that they stand in the diff on any forge."""

import os
from collections.abc import Sequence

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal
from syncd.base.hints import Hint, Run
from syncd.base.location import Location
from syncd.base.wording import some
from syncd.core.definitions.layout import FOLDERS, Layout
from syncd.core.definitions.source import join_path
from syncd.repo.checkout import Checkout
from syncd.review.scorecard_markdown import MARK, render_scorecard
from syncd.review.suites import SuiteOutcome
from syncd.storage.git import program
from syncd.storage.git.commit import commit_error
from syncd.storage.git.sources import Committed

_Contents = dict[str, bytes | None]  # By file. None stands for no file.

_SUFFIX = ".results.md"
_COMMIT_MESSAGE = "Update the eval scorecards"
# The files in which git keeps an operation that is under way.
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def commit_scorecards(
    checkout: Checkout, layout: Layout, suites: Sequence[SuiteOutcome]
) -> str | None:
    """Bring the scorecards up to date. Return the new commit, or None if they were current."""
    head = checkout.store.head()
    if head.branch is None or _is_operation_under_way(checkout.location):
        message = "a scorecard goes on a branch, with no merge or rebase under way"
        raise Refusal(Code.NOT_ON_A_BRANCH, message, "finish that, or run `git switch BRANCH`")
    stale = [suite.name for suite in suites if suite.review["stale"] and suite.review["affected"]]
    if stale:
        checkout.warn(
            Hint(f"the results of {some(stale)} are stale; ", Run("eval"), ", then this again")
        )

    committed = Committed(checkout.store, head.commit)
    wanted = _render_scorecards(committed, join_path(layout.root, FOLDERS["suite"]), suites)
    changes = {file: content for file, content in wanted.items() if committed.read(file) != content}
    if not changes:
        return None
    _commit_changes(checkout.location, changes)
    return checkout.store.head().commit


def _is_operation_under_way(location: Location) -> bool:
    return any(os.path.exists(os.path.join(location.git_dir, name)) for name in _UNDER_WAY)


def _render_scorecards(
    committed: Committed, folder: str, suites: Sequence[SuiteOutcome]
) -> _Contents:
    """Return the scorecards as they should be. That of a suite that is gone is to be removed."""
    wanted: _Contents = {
        file: None
        for file in committed.files(folder)
        if file.endswith(_SUFFIX) and MARK.encode() in committed.read(file)
    }
    for suite in suites:
        file = join_path(folder, suite.name + _SUFFIX)
        # A scorecard that is there must not go on showing results that no longer hold.
        if suite.review["after"] or file in wanted:
            wanted[file] = render_scorecard(suite.review, suite.runs).encode()
    return wanted


def _commit_changes(location: Location, changes: _Contents) -> None:
    """Write and commit these files alone. If that fails, put them back as they were."""
    before = {file: _read_scorecard(location.top, file) for file in changes}
    pathspecs = [f":(literal){file}" for file in changes]
    to_add = [f":(literal){file}" for file, content in changes.items() if content]
    try:
        _write_files(location.top, changes)
        if to_add:
            program.output(location, "add", "--force", "--", *to_add)
        # --only leaves the rest of the staging area alone, and with no hook nothing can slip in.
        command = ("commit", "--quiet", "--only", "--no-verify", "-m", _COMMIT_MESSAGE)
        authorship = program.author_environment()
        finished = program.attempt(location, *command, "--", *pathspecs, extra=authorship)
        if finished.returncode:
            raise commit_error(finished.stderr)
    except Fault:
        program.attempt(location, "reset", "--quiet", "--", *pathspecs)
        _write_files(location.top, before)
        raise


def _read_scorecard(top: str, file: str) -> bytes | None:
    """Read a file that is about to be replaced. Raises Refusal if it is a person's."""
    content = files.read(files.resolve_inside(top, file))
    if os.path.islink(os.path.join(top, file)) or (content and MARK.encode() not in content):
        message = f"{file} was not written by syncd"
        raise Refusal(Code.NOT_A_SCORECARD, message, "move it away, and try again")
    return content


def _write_files(top: str, contents: _Contents) -> None:
    for file, content in contents.items():
        path = files.resolve_inside(top, file)
        if content is not None:
            files.replace(path, content)
        elif os.path.exists(path):
            os.unlink(path)
