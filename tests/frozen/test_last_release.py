"""A clone on the last release and a clone on this one share records through a remote."""

import subprocess
import sys

import pytest

from tests.frozen.thawing import FROZEN_0_3, thaw
from tests.repos import PROJECT, Ran, Repo

LAST_RELEASE = "4bff960b260217ba24c5d5a418f36714ef3145e8"
RECORDS = "refs/syncd/records"
PLAIN = {
    "directives/draft.yaml": {"description": "Draft it."},
    "directives/polish.yaml": {"description": "Polish it."},
    "paths/write.yaml": {"steps": ["draft", "polish", {"directive": "polish", "id": "again"}]},
    "paths/site.yaml": {"contracts": [{"id": "home"}, {"id": "about"}]},
}


class OldClone(Repo):
    """A clone whose commands the last release runs. None may end in a traceback."""

    def __init__(self, clone, source):
        super().__init__(clone.path)
        self.source = source

    def run(self, *arguments):
        # `-m` looks in the current folder first, and so finds the old package.
        command = [sys.executable, "-m", "syncd", "-C", self.path, *arguments]
        done = subprocess.run(command, cwd=self.source, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        return Ran(done.returncode, done.stdout, done.stderr)


@pytest.fixture(scope="session")
def old_source(tmp_path_factory):
    command = ["git", "archive", LAST_RELEASE, "syncd", "schemas", "hooks"]
    archive = subprocess.run(command, cwd=PROJECT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the last release's commit, which a shallow clone or an sdist lacks")
    folder = tmp_path_factory.mktemp("last-release")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture
def old(repo, remote, old_source):
    """Another clone of `repo`'s remote. It stays on definitions that both releases read."""
    repo.commit(PLAIN)
    repo.git("push", "-q", "origin", "main")
    return OldClone(remote.clone("old"), old_source)


def hand_over(giver, taker):
    giver.syncd("sync")
    taker.syncd("sync")


def list_files(repo):
    """Return the name and blob id of every record, snapshot and tombstone."""
    return set(repo.git("ls-tree", "-r", RECORDS).splitlines())


def test_the_old_clone_runs_the_last_release(old):
    assert old.syncd("--version") == {"version": "0.1.0"}


def test_a_walk_is_taken_in_turns(repo, old):
    repo.syncd("start", "write", "--project", "shared", "--set", "page.words=1")
    repo.syncd("done", "draft", "--project", "shared")
    hand_over(repo, old)
    old.syncd("done", "polish", "--project", "shared")
    hand_over(old, repo)
    repo.syncd("done", "again", "--project", "shared")
    hand_over(repo, old)
    for clone in (repo, old):
        assert clone.syncd("next", "--project", "shared")["status"] == "completed"


def test_a_chain_is_delivered_by_both(repo, old):
    for clone, other, contract in ((old, repo, "home"), (repo, old, "about")):
        clone.syncd("claim", f"site/{contract}")
        clone.commit({f"{contract}.md": "Text\n"})
        clone.syncd("done", f"site/{contract}")
        hand_over(clone, other)
    for clone in (repo, old):
        assert clone.syncd("next", "--project", "site")["status"] == "completed"


@pytest.fixture
def carrier(tmp_path, old_source):
    """This release's frozen records, an old clone that has merged them, and their remote."""
    new = thaw(tmp_path / "new", FROZEN_0_3)
    remote = Repo.create(tmp_path / "remote.git", "--bare")
    old = OldClone(Repo.create(tmp_path / "old"), old_source)
    old.commit({".syncd.yaml": "format: 1\nrecords: {push: all}\n", **PLAIN})
    for clone in (new, old):
        clone.git("remote", "add", "origin", remote.path)
    old.git("push", "-q", "origin", "main")
    old.syncd("start", "write", "--project", "own")
    hand_over(new, old)
    return new, old, remote


def test_the_old_clone_carries_what_it_does_not_understand(carrier):
    new, old, remote = carrier
    expected = list_files(new)
    transcripts = new.git("rev-parse", "refs/syncd/transcripts^{tree}")
    remote.git("branch", "-D", "syncd-records", "syncd-transcripts")
    old.syncd("sync")
    assert set(remote.git("ls-tree", "-r", "syncd-records").splitlines()) > expected
    assert remote.git("rev-parse", "syncd-transcripts^{tree}") == transcripts


def test_no_new_record_breaks_the_old_clone(carrier):
    _, old, _ = carrier
    questions = ["status", "list walks", "log project:shipped", "log extras/about"]
    questions += ["next --project open", "compare greetings 1 2", "failures titles"]
    for question in questions:
        ran = old.run(*question.split())
        assert ran.code in (0, 1), (question, ran)
    assert old.syncd("done", "draft", "--project", "own")["step"] == "polish"


@pytest.mark.parametrize(
    ("files", "step"),
    [
        ({"paths/job.yaml": {"steps": [{"path": "write"}]}}, "write.draft"),
        ({"paths/job.yaml": {"steps": [{"directive": "draft", "edits": []}]}}, "draft"),
        (
            {
                "paths/job.yaml": {"steps": ["draft"]},
                "directives/draft.yaml": {"description": "Draft it.", "edits": []},
            },
            "draft",
        ),
        (
            {
                "paths/job.yaml": {
                    "steps": ["draft", {"directive": "polish", "independent_of": ["draft"]}]
                }
            },
            "draft",
        ),
    ],
    ids=["call", "step's edits", "directive's edits", "independence"],
)
def test_the_old_clone_cannot_go_on_with_a_walk_whose_rules_it_lacks(repo, old, files, step):
    repo.commit(files)
    repo.syncd("start", "job", "--project", "shared")
    hand_over(repo, old)
    before = list_files(old)
    ran = old.run("done", step, "--project", "shared")
    assert (ran.code, list_files(old)) == (1, before), ran


@pytest.mark.parametrize("rule", [{"path": "write"}, {"independent_of": ["home"]}], ids=str)
def test_the_old_clone_cannot_hand_in_a_contract_whose_rules_it_lacks(repo, old, rule):
    contracts = [{"id": "home"}, {"id": "about", "depends_on": ["home"], **rule}]
    repo.commit({"paths/job.yaml": {"contracts": contracts}})
    repo.syncd("claim", "job/home")
    repo.commit({"home.md": "Text\n"})
    repo.syncd("done", "job/home")
    hand_over(repo, old)
    before = list_files(old)
    claimed = old.run("claim", "job/about")
    old.commit({"about.md": "Text\n"})
    handed_in = old.run("done", "job/about")
    assert list_files(old) == before, (claimed, handed_in)


@pytest.mark.parametrize("redactor", ["old", "repo"])
def test_a_redaction_by_either_reaches_both(repo, old, request, redactor):
    repo.syncd("start", "write", "--project", "shared")
    repo.syncd("done", "draft", "--project", "shared", "--note", "hunter2")
    hand_over(repo, old)
    first = request.getfixturevalue(redactor)
    first.syncd("redact", "--find", "hunter2", "--all")
    hand_over(first, repo if first is old else old)
    for clone in (repo, old):
        assert clone.try_git("grep", "hunter2", RECORDS) == (1, "", "")
        assert clone.syncd("next", "--project", "shared")["step"] == "polish"


def test_a_new_key_in_the_config_keeps_the_old_clones_records_until_it_upgrades(repo, old):
    old.syncd("start", "write", "--project", "shared")
    old.commit({".syncd.yaml": "format: 1\ninclude: [AGENTS.md]\n"})
    old.run("sync")
    repo.syncd("sync")
    assert repo.syncd("list", "walks") == []
    hand_over(Repo(old.path), repo)
    assert repo.syncd("next", "--project", "shared")["step"] == "draft"
