import shutil

import pytest

from tests.lsp.client import Editor
from tests.lsp.shop import SHOP, list_codes, list_marked_files, wait_for_diagnostics
from tests.repos import Repo

BROKEN = "description: Make.\nsteps: [biuld]\n"


@pytest.fixture
def start(repo):
    """Start a server of the test's own, on the repository's folder."""
    repo.commit(SHOP | {"paths/make.yaml": BROKEN})
    editors = []

    def start(capabilities=None):
        editors.append(Editor(repo.path, capabilities, folders=[repo.path]))
        return editors[-1]

    yield start
    for editor in editors:
        editor.quit()


def list_files(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


def test_a_folder_is_checked_with_no_file_open_and_nothing_is_written(start, repo):
    before = list_files(repo.path)
    editor = start()
    assert wait_for_diagnostics(editor, "paths/make.yaml")[0]["code"] == "unknown-reference"
    editor.request("shutdown", None)
    editor.notify("exit", None)
    assert editor.process.wait(20) == 0
    assert list_files(repo.path) == before


def test_an_editor_gets_what_it_says_that_it_can_take(start):
    editor = start(
        {
            "general": {"positionEncodings": ["utf-8"]},
            "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}},
        }
    )
    editor.type("paths/make.yaml", "{description: é😀, steps: [biuld]}")
    assert editor.diagnostics("paths/make.yaml")[0]["range"]["start"]["character"] == 30
    assert "client/registerCapability" in [notice["method"] for notice in editor.notices]


def test_a_checkout_is_noticed_with_no_word_from_the_editor(editor, repo):
    repo.commit(SHOP | {"paths/make.yaml": BROKEN})
    repo.commit(SHOP)
    editor.type("paths/release.yaml")
    editor.settle()
    repo.git("checkout", "-q", "HEAD~")
    assert wait_for_diagnostics(editor, "paths/make.yaml")


def test_a_deleted_file_is_missed(editor, repo):
    repo.commit(SHOP)
    editor.type("paths/release.yaml")
    editor.settle()
    repo.write({"directives/ship.yaml": None})
    change = {"uri": editor.uri("directives/ship.yaml"), "type": 3}
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [change]})
    assert wait_for_diagnostics(editor, "paths/release.yaml")[0]["code"] == "unknown-reference"


def test_each_worktree_is_checked_by_itself(editor, repo):
    repo.commit(SHOP)
    repo.git("worktree", "add", "-q", "other")
    editor.type("paths/release.yaml")
    editor.type("other/directives/build.yaml", "description: Build it.\n")
    assert list_marked_files(editor) == ["other/paths/release.yaml"]


def test_files_outside_syncd_get_nothing(editor, repo, tmp_path):
    Repo.create(tmp_path / "plain")
    editor.root = tmp_path
    for file in ("plain/paths/a.yaml", "loose/paths/a.yaml"):
        editor.type(file, BROKEN)
    unnamed = {"uri": "untitled:1", "languageId": "yaml", "version": 1, "text": BROKEN}
    editor.notify("textDocument/didOpen", {"textDocument": unnamed})
    editor.settle()
    assert editor.notices == []


def test_a_repository_is_served_once_it_has_a_configuration(editor, repo):
    repo.commit({".syncd.yaml": None})
    editor.type("paths/make.yaml", BROKEN)
    assert list_codes(editor, "paths/make.yaml") == []
    repo.write({".syncd.yaml": "format: 1\n"})
    assert list_codes(editor, "paths/make.yaml") == ["unknown-reference"]


def test_a_repository_that_is_removed_does_not_end_the_server(editor, repo):
    repo.commit(SHOP | {"paths/make.yaml": BROKEN})
    editor.type("paths/release.yaml")
    assert list_marked_files(editor) == ["paths/make.yaml"]
    shutil.rmtree(repo.path)
    assert list_marked_files(editor) == []


def test_files_are_named_as_the_editor_names_them(editor, repo, tmp_path):
    repo.commit(SHOP | {"paths/make.yaml": BROKEN})
    editor.root = tmp_path / "a link é"
    editor.root.symlink_to(repo.path)
    editor.type("paths/release.yaml")
    assert list_marked_files(editor) == ["paths/make.yaml"]


def test_a_file_that_git_ignores_is_not_checked(editor, repo):
    repo.commit({".gitignore": "scratch.yaml\n"})
    editor.type("paths/scratch.yaml", BROKEN)
    assert list_marked_files(editor) == []
