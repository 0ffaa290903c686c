"""A new repository for an agent to work in."""

import os

from syncd.base.location import Location
from syncd.storage.git import program

# The user's own hooks and signing key have no part in it, and a CI machine may have no identity.
_SETTINGS = """\
[user]
\tname = syncd eval
\temail = eval@syncd.invalid
[commit]
\tgpgsign = false
[core]
\thooksPath = .git/hooks
\tautocrlf = false
\tfsmonitor = false
[gc]
\tauto = 0
[maintenance]
\tauto = false
"""


def create_repository(folder: str) -> None:
    """Make a folder a repository, with all that it holds in one commit on `main`."""
    location = _locate(folder)
    program.output(location, "init", "--quiet", "--template=", is_isolated=True)
    with open(os.path.join(location.git_dir, "config"), "a", encoding="utf-8") as stream:
        stream.write(_SETTINGS)
    for arguments in (
        ["symbolic-ref", "HEAD", "refs/heads/main"],
        ["add", "--all", "--force"],
        ["commit", "--quiet", "--no-verify", "--allow-empty", "--message=Add the project"],
    ):
        program.output(location, *arguments, is_isolated=True)


def read_git_state(folder: str) -> list[str | None]:
    """Return something that changes with the refs, the current branch and the staged files."""
    questions = (["for-each-ref"], ["symbolic-ref", "HEAD"], ["ls-files", "--stage"])
    # The agent could write the repository's settings, and this one names a program.
    options = program.config_options("core.fsmonitor=false")
    return [program.answer(_locate(folder), *options, *question) for question in questions]


def _locate(folder: str) -> Location:
    git_dir = os.path.join(folder, ".git")
    return Location(folder, git_dir, git_dir)
