import os

import pytest

from syncd.base.wording import printable
from syncd.gates.collect import collect_uncommitted
from tests.storage.helpers import open_store

LONG_AGO = "2000-01-01T00:00:00Z"
ONLY_TOUCHED = {"touched": b"Same\n", "touched.bin": b"\0", "touched.txt": b"Same\r\n"}
TO_CHANGE = {
    "é\tedited": "1\n",
    "old": "Moved\n",
    "gone": "Gone\n",
    "run": "Run\n",
    "binary": b"\0\1",
}


@pytest.fixture(params=["false", "true"], ids=["whole index", "split index"])
def base(request, repo):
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
    patch = collect_uncommitted(open_store(repo), (), base, LONG_AGO)
    assert list(patch.files) == ["binary", "gone", "new", "run", printable("é\tedited")]
    assert "touched" not in patch.text


def test_a_diff_of_the_work_tree_leaves_the_index_alone(repo, base):
    index = (repo.path / ".git/index").read_bytes()
    collect_uncommitted(open_store(repo), (), base, LONG_AGO)
    assert (repo.path / ".git/index").read_bytes() == index
