"""Commits each suite's results beside it, so that they stand in the diff on any forge."""

import os
from collections.abc import Sequence

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal
from syncd.base.wording import some
from syncd.core.definitions.layout import FOLDERS, Layout
from syncd.core.definitions.source import under
from syncd.repo.checkout import Checkout
from syncd.review.scorecard_markdown import MARK, scorecard
from syncd.review.suites import SuiteOutcome
from syncd.storage.git import program
from syncd.storage.git.commit import cannot_commit
from syncd.storage.git.sources import Committed

_SUFFIX = ".results.md"
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def commit_scorecards(
    checkout: Checkout, layout: Layout, suites: Sequence[SuiteOutcome]
) -> str | None:
    """The new commit, or None if the scorecards were current."""
    location, head = checkout.location, checkout.store.head()
    if head.branch is None or any(
        os.path.exists(os.path.join(location.git_dir, one)) for one in _UNDER_WAY
    ):
        message = "a scorecard goes on a branch, with no merge or rebase under way"
        raise Refusal(Code.NOT_ON_A_BRANCH, message, "finish that, or run `git switch BRANCH`")
    folder, committed = under(layout.root, FOLDERS["suite"]), Committed(checkout.store, head.commit)
    wanted: dict[str, bytes | None] = {
        file: None
        for file in committed.files(folder)
        if file.endswith(_SUFFIX) and MARK.encode() in committed.read(file)
    }
    for one in suites:
        file = under(folder, one.review["suite"] + _SUFFIX)
        # A scorecard that is there must not go on showing results that no longer hold.
        if one.review["after"] or file in wanted:
            wanted[file] = scorecard(one.review, one.runs).encode()
    if stale := [
        one.review["suite"] for one in suites if one.review["stale"] and one.review["affected"]
    ]:
        checkout.warn(f"the results of {some(stale)} are stale; run `syncd eval`, then this again")
    changes = {file: content for file, content in wanted.items() if committed.read(file) != content}
    if changes:
        _commit(checkout, changes)
    return checkout.store.head().commit if changes else None


def _commit(checkout: Checkout, changes: dict[str, bytes | None]) -> None:
    location = checkout.location
    before = {}
    for file in changes:
        before[file] = content = files.read(files.inside(location.top, file))
        if os.path.islink(os.path.join(location.top, file)) or (
            content and MARK.encode() not in content
        ):
            raise Refusal(
                Code.NOT_A_SCORECARD,
                f"{file} was not written by syncd",
                "move it away, and try again",
            )
    named = [f":(literal){file}" for file in changes]
    try:
        _put(location.top, changes)
        if new := [name for name, content in zip(named, changes.values(), strict=True) if content]:
            program.output(location, "add", "--force", "--", *new)
        # --only leaves the rest of the staging area as it is, and with no hook nothing else can be slipped in.
        arguments = (
            "commit",
            "--quiet",
            "--only",
            "--no-verify",
            "-m",
            "Update the eval scorecards",
            "--",
            *named,
        )
        if (
            done := program.attempt(location, *arguments, extra=program.users_authorship())
        ).returncode:
            raise cannot_commit(done.stderr)
    except Fault:
        program.attempt(location, "reset", "--quiet", "--", *named)
        _put(location.top, before)
        raise


def _put(top: str, contents: dict[str, bytes | None]) -> None:
    for file, content in contents.items():
        path = files.inside(top, file)
        if content is not None:
            files.replace(path, content)
        elif os.path.exists(path):
            os.unlink(path)
