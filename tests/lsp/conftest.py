import os
from unittest import mock

import pytest

from tests.lsp.client import Editor


@pytest.fixture(scope="session")
def shared_editor(tmp_path_factory):
    home = tmp_path_factory.mktemp("editor-home")
    own = {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
    edits = {"documentChanges": True, "resourceOperations": ["create", "rename", "delete"]}
    with mock.patch.dict(os.environ, own, clear=True):
        editor = Editor(home, {"workspace": {"workspaceEdit": edits}})
    yield editor
    editor.quit()


@pytest.fixture
def editor(shared_editor, repo):
    """An editor on `repo`. Write files before the first message, or else call `settle`."""
    shared_editor.root = repo.path
    shared_editor.published.clear()
    shared_editor.notices.clear()
    yield shared_editor
    for file in list(shared_editor.texts):
        shared_editor.close_file(file)
    shared_editor.settle()
