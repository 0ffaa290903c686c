import os

import pytest

from syncd.storage.git.diffs import diff_since
from tests.storage.helpers import open_store

ONLY_TOUCHED = {"touched": b"Same\n", "touched.bin": b"\0", "touched.txt": b"Same\r\n"}
TO_CHANGE = {
    "é\tedited": "1\n",
    "old": "Moved\n",
    "gone": "Gone\n",
    "run": "Run\n",
    "binary": b"\0\1",
}


@pytest.fixture(params=["false", "true"], ids=["whole index", "split index"])
def base(request, each_git, repo):
    """A commit, since which the work tree has changed in every way."""
    repo.git("config", "core.splitIndex", request.param)
    base = repo.commit(ONLY_TOUCHED | TO_CHANGE | {".gitattributes": "*.txt text\n"})
    repo.git("mv", "old", "new")
    repo.write({"é\tedited": "2\n", "gone": None, "binary": b"\0\2"})
    (repo.path / "run").chmod(0o755)
    for name in ONLY_TOUCHED:
        os.utime(repo.path / name, (1, 1))
    return base


def test_a_diff_of_the_work_tree_has_only_what_changed(repo, base):
    patch = diff_since(open_store(repo), base, None)
    assert patch.files == ["binary", "gone", "new", "run", "é\tedited"]
    assert "touched" not in patch.text


def test_a_diff_of_the_work_tree_leaves_the_index_alone(repo, base):
    index = (repo.path / ".git/index").read_bytes()
    diff_since(open_store(repo), base, None)
    assert (repo.path / ".git/index").read_bytes() == index
