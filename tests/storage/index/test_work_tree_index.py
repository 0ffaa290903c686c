"""The work tree's index is compiled again when its definitions change, and only then."""

from contextlib import closing
from unittest import mock

import pytest

from syncd.base.location import locate
from syncd.operations.retry import open_checkout
from syncd.storage.index.definitions import compile as compiler


@pytest.fixture
def checkout(repo):
    repo.commit(
        {
            ".syncd.yaml": {"format": 1, "include": ["rules/*.md"]},
            "directives/a.yaml": "description: Committed\n",
            "directives/b.yaml": "description: B\ninstructions_file: text.md\n",
            "text.md": "Committed",
        }
    )
    repo.write({"directives/a.yaml": "description: Edited\n"})
    with closing(open_checkout(locate(str(repo.path)))) as checkout:
        checkout.definitions(worktree=True)
        yield checkout


def read(checkout, name):
    return checkout.definitions(worktree=True).document("directive", name)


def test_an_unrelated_edit_compiles_nothing(repo, checkout):
    repo.write({"app.py": "pass\n"})
    with mock.patch.object(compiler, "store_catalog") as store:
        assert read(checkout, "a")["description"] == "Edited"
    store.assert_not_called()


def test_a_second_edit_of_a_file_is_seen(repo, checkout):
    repo.write({"directives/a.yaml": "description: Second\n"})
    assert read(checkout, "a")["description"] == "Second"


def test_an_undone_edit_is_seen(repo, checkout):
    repo.git("checkout", "directives/a.yaml")
    assert read(checkout, "a")["description"] == "Committed"


def test_a_removal_from_an_edited_folder_is_seen(repo, checkout):
    (repo.path / "directives/b.yaml").unlink()
    assert read(checkout, "b") is None


def test_an_edit_of_a_linked_file_is_seen(repo, checkout):
    repo.write({"text.md": "Edited"})
    assert read(checkout, "b")["instructions"] == "Edited"


def test_a_new_included_file_is_seen(repo, checkout):
    repo.write({"rules/tone.md": "Be kind.\n"})
    assert len(checkout.definitions(worktree=True).names("directive")) == 3


def test_a_commit_beside_an_edit_is_seen(repo, checkout):
    repo.write({"directives/c.yaml": "description: New\n"})
    repo.git("add", "directives/c.yaml")
    repo.git("commit", "-m", "Add c")
    assert read(checkout, "c")["description"] == "New"
