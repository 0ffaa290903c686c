"""What must hold after any fault."""

import shutil

from syncd.storage.records.layout import RECORDS

LIBRARY = {
    "directives/a.yaml": "description: A\n",
    "directives/b.yaml": "description: B\n",
    "paths/p.yaml": "steps: [a, b]\n",
}
SUITE = {
    "evals/s.yaml": {
        "directives": ["a"],
        "subject": {"command": ["cat"]},
        "cases": [
            {"id": name, "prompt": name, "assertions": [{"contains": name}]} for name in ("x", "y")
        ],
    }
}


def commit_suite(repo, instructions):
    """Commit the suite, with these instructions for its directive. Return the commit."""
    directive = {"description": "A", "instructions": instructions}
    return repo.commit(SUITE | {"directives/a.yaml": directive})


def count_commits(repo):
    return int(repo.git("rev-list", "--count", RECORDS.ref))


def assert_fsck_is_clean(repo):
    ran = repo.try_git("fsck", "--strict", "--no-dangling")
    assert ran.code == 0, ran
    assert ran.out == "", ran
    assert "error" not in ran.err, ran


def assert_sound(repo, acknowledged=()):
    """Assert that git is whole, that a write works, and that no acknowledged key is lost."""
    assert_fsck_is_clean(repo)
    state = repo.syncd("state", "set", f"project.after={count_commits(repo)}")["state"]
    assert set(acknowledged) - state.keys() == set()
    assert repo.syncd("status")["conflicts"] == []
    shutil.rmtree(repo.path / ".git/syncd/index")
    assert repo.syncd("state")["state"] == state
