"""Editing a tree by path, as records and proposals both do."""

import pytest

from syncd.storage.git.objects import FILE, FOLDER, LINK, Item
from syncd.storage.git.trees import edit_tree
from tests.storage.helpers import open_store

EXECUTABLE = 0o100755


@pytest.fixture
def store(bare_repo):
    return open_store(bare_repo)


@pytest.fixture
def blob(store):
    return store.write_blob(b"Content")


def test_a_folder_that_is_left_empty_goes(store, blob):
    tree = edit_tree(store, None, {"a/b/c": blob, "kept": blob})
    assert store.items(edit_tree(store, tree, {"a/b/c": None})) == {"kept": Item(FILE, blob)}


@pytest.mark.parametrize(("old_mode", "new_mode"), [(EXECUTABLE, EXECUTABLE), (LINK, FILE)])
def test_a_replaced_entry_keeps_only_a_files_mode(store, blob, old_mode, new_mode):
    tree = store.write_tree(None, {"a": Item(old_mode, store.write_blob(b"Old"))})
    assert store.items(edit_tree(store, tree, {"a": blob})) == {"a": Item(new_mode, blob)}


def test_a_folder_replaces_a_file_in_its_way(store, blob):
    tree = edit_tree(store, None, {"a": blob})
    assert store.items(edit_tree(store, tree, {"a/b": blob}))["a"].mode == FOLDER
