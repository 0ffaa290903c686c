import os

import pytest

from syncd.base.location import locate
from syncd.storage.git.diffs import diff_since
from syncd.storage.git.store import Store


@pytest.mark.parametrize("which_git", ["old_git", "new_git"])
@pytest.mark.parametrize("is_split", ["false", "true"])
def test_a_diff_of_the_work_tree_has_what_changed_and_leaves_the_index_alone(
    request, which_git, is_split, repo
):
    request.getfixturevalue(which_git)
    repo.git("config", "core.splitIndex", is_split)
    touched = {"touched": b"Same\n", "touched.bin": b"\0", "touched.txt": b"Same\r\n"}
    others = {
        "é\tedited": "1\n",
        "old": "Moved\n",
        "gone": "Gone\n",
        "run": "Run\n",
        "binary": b"\0\1",
    }
    base = repo.commit(touched | others | {".gitattributes": "*.txt text\n"})
    repo.git("mv", "old", "new")
    repo.write({"é\tedited": "2\n", "gone": None, "binary": b"\0\2"})
    (repo.path / "run").chmod(0o755)
    for name in touched:
        os.utime(repo.path / name, (1, 1))
    index = (repo.path / ".git/index").read_bytes()
    patch, names = diff_since(Store(locate(str(repo.path))), base, None)
    assert (names, "touched" in patch) == (["binary", "gone", "new", "run", "é\tedited"], False)
    assert (repo.path / ".git/index").read_bytes() == index
