"""What release 0.1 did in `format-1/`."""

import time
from contextlib import contextmanager

from tests.exchange.skill_samples import grading


@contextmanager
def earlier(repo, name, now, before):
    """An older wording of a file, in the work tree."""
    content = (repo.path / name).read_bytes()
    repo.write({name: content.replace(now.encode(), before.encode())})
    repo.syncd("trust", "--yes")
    yield
    repo.write({name: content})
    repo.syncd("trust", "--yes")


def walks(repo):
    def walk(project, *commands, code=0):
        for command in commands:
            repo.syncd(*command.split(), "--project", project, code=code)

    walk(
        "finished",
        "state set project.language=en",
        "start publish --set page.words=200",
        "done draft",
    )
    walk(
        "finished",
        "done proofread --set page.typos=2 --note Spelling",
        "done draft --set page.tone=formal",
    )
    walk("finished", "done proofread --set page.typos=0", "done illustrate --outcome skip")
    walk("finished", "state set page.approved=true", "state unset page.words")
    repo.commit({"site/page.md": "No title\n"})
    walk("finished", "done release", code=1)
    repo.commit({"site/page.md": "# Café\n"})
    walk("finished", "done release", "resolve release --accept --reason Clear")

    walk("stopped", "start publish", "stop --reason Postponed")
    walk(
        "escalated", "start publish", "done draft --outcome failure", "done draft --outcome failure"
    )
    with earlier(repo, "directives/proofread.yaml", "Count the typos.", "Look for typos."):
        walk("open", "start publish --worktree", "done draft")
    walk("open", "start --refresh")


def chain(repo):
    def claim(contract, *options):
        repo.syncd("claim", f"build_site/{contract}", "--agent", "first", *options)

    def hand_in(contract, text, code=0):
        claim(contract)
        repo.commit({f"site/{contract}.md": text})
        repo.syncd("done", f"build_site/{contract}", "--agent", "first", code=code)

    hand_in("home", "Hello, reader.\n", code=1)
    hand_in("home", "# Home\nHello, reader.\n")
    hand_in("about", "# About\n")
    repo.syncd("resolve", "build_site/about", "--accept", "--reason", "Clear")
    repo.syncd("stop", "--project", "build_site", "--reason", "Postponed")
    repo.syncd("start", "build_site")
    claim("contact")
    claim("contact", "--release")
    # A lease that has run out reads the same on every later day.
    claim("contact", "--lease", "1")
    time.sleep(1.1)


def imported_iteration(repo):
    past = "greet-workspace/iteration-1"
    totals = {"eval_id": 1, "configuration": "without_skill", "result": {"passed": 0, "total": 2}}
    benchmark = {"metadata": {"timestamp": "2026-03-01T12:00:00Z"}, "runs": [totals]}
    files = {
        f"skills/{past}/eval-1/with_skill/grading.json": grading(True, False),
        f"skills/{past}/benchmark.json": benchmark,
    }
    repo.write(files)
    repo.syncd("import", "skill", "skills/greet")
    repo.write(dict.fromkeys(files))


def evals(repo):
    with earlier(repo, "notes/style.md", "Hello, reader.", "a title."):
        repo.syncd("eval", "pages", "--note", "No greeting yet")
    repo.syncd("eval")
    repo.syncd("eval", "walks", "--force")
    repo.syncd("feedback", "pages/hours", "The hours are missing.")
    repo.syncd("feedback", "greet/1", "Too long.", "--verdict", "fail", "--assertion", "2")
    repo.syncd("feedback", "greet/1", "It does.", "--verdict", "pass", "--assertion", "1")


def firing(repo):
    repo.syncd("activate", "chime")
    repo.syncd("emit", "door_opened", "--set", "room=hall")


def redaction(repo):
    for command in ("start publish", "done draft --note hunter2", "state set project.language=en"):
        repo.syncd(*command.split(), "--project", "leaked")
    repo.syncd("redact", "--find", "hunter2", "--all", "--reason", "A password")


SCENES = (walks, chain, imported_iteration, evals, firing, redaction)
