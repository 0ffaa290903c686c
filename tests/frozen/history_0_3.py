"""What is done in `release-0.3/`. The scenes leave every field that `format-1/` lacks."""

import os
import time
from unittest import mock

from syncd.core.formats.thinking import SplitText
from tests.frozen.history import earlier
from tests.repos import Repo


def walk(repo, project, *commands):
    for command in commands:
        repo.syncd(*command.split(), "--project", project)


def calling_walk(repo):
    """The call escalates and is entered again. The walk is then restarted, and finished."""
    fail = "done write.draft --outcome failure"
    walk(repo, "shipped", "start ship", fail, fail, "done ask")
    repo.write({"site/page.md": "# Page\n", "site/notes.md": "Notes\n", "stray.txt": "Stray\n"})
    walk(repo, "shipped", "done write.draft", "start ship --reason Again")
    walk(repo, "shipped", "done write.draft", "done write.polish")
    with mock.patch.dict(os.environ, SYNCD_AGENT="reader"):
        walk(repo, "shipped", "done proofread")
    repo.commit({"stray.txt": None})


def conflict(repo):
    repo.git("switch", "-q", "-c", "retitle")
    repo.git("switch", "-q", "main")
    repo.commit({"site/page.md": "# Theirs\n"})
    repo.git("switch", "-q", "retitle")
    walk(repo, "merged", "start write_page")
    repo.commit({"site/page.md": "# Ours\n"})
    walk(repo, "merged", "done draft")
    repo.try_git("merge", "main")
    repo.commit({"site/page.md": "# Both\n"})
    walk(repo, "merged", "done polish")


def waiver(repo):
    repo.commit({"site/urgent.md": "# Closed today\n"})
    repo.syncd("waive", "--reason", "The shop is closed")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "retitle")


def runs(repo):
    repo.syncd("run", "tweak", "--agent", "worker", "--task", "Add a page", "--project", "run")
    repo.commit()
    repo.syncd("run", "extras", "--agent", "worker", "--task", "Add the other pages")


def evals(repo):
    # As the first release graded: with the thinking as part of the answer.
    with (
        mock.patch("syncd.evals.attempt.RULES", 1),
        mock.patch("syncd.evals.subjects.answers.split_thinking", SplitText),
    ):
        repo.syncd("eval", "capitals")
    repo.syncd("eval")
    with earlier(repo, "directives/greet.yaml", "Say hello.", "Say nothing."):
        repo.syncd("eval", "greetings", "--confirm", "main", code=1)
    repo.syncd("feedback", "titles/writes", "The page is empty.")


def redaction(repo):
    walk(repo, "leaked", "start ship", "done write.draft --note hunter2")
    repo.syncd("redact", "--find", "hunter2", "--all", "--reason", "A password")


def unfinished(repo):
    walk(repo, "open", "start ship", "done write.draft")
    remote = Repo.create(repo.path.parent / "remote.git", "--bare")
    repo.git("remote", "add", "origin", remote.path)
    repo.git("push", "-q", "origin", "main")
    # A lease that has run out reads the same on every later day.
    repo.syncd("claim", "build_site/home", "--sync", "--lease", "1")
    time.sleep(1.1)


SCENES = (calling_walk, conflict, waiver, runs, evals, redaction, unfinished)
