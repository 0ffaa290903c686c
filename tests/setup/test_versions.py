"""A git or an SQLite that is too old is named, by `doctor` and by what fails on it."""

import os
import shutil

import pytest

from syncd.storage.index import version
from tests.repos import Repo, script
from tests.setup.checkups import run_doctor


@pytest.fixture
def git_2_28(tmp_path, monkeypatch):
    """Stands for git 2.28, whose `fetch` rejects one of syncd's options."""
    script(
        tmp_path / "bin/git",
        f"""case "$*" in
          *" version") echo "git version 2.28.0" ;;
          *--no-write-fetch-head*) echo "error: unknown option" >&2; exit 129 ;;
          *) exec "{shutil.which("git")}" "$@" ;;
        esac""",
    )
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")


def test_doctor_names_an_old_git(repo, git_2_28):
    assert run_doctor(repo)["git"]["status"] == "problem"


def test_a_sync_that_fails_names_an_old_git(repo, remote, git_2_28):
    repo.syncd("state", "set", "k=1")
    repo.syncd("sync")
    clone = Repo.create(repo.path.parent / "clone")
    clone.git("remote", "add", "origin", remote.path)
    error = clone.refused("sync", code=3)
    assert error["code"] == "remote-failed"
    assert "needs git 2.29 or later, and this is 2.28.0" in error["message"]


@pytest.mark.parametrize(("installed", "status"), [("3.36.0", "problem"), ("3.37.0", "ok")])
def test_doctor_checks_sqlite(repo, monkeypatch, installed, status):
    monkeypatch.setattr(version, "SQLITE_VERSION", installed)
    assert run_doctor(repo)["sqlite"]["status"] == status


@pytest.mark.parametrize(("installed", "is_named"), [("3.34.1", True), ("3.37.0", False)])
def test_a_query_that_fails_names_an_old_sqlite(repo, monkeypatch, installed, is_named):
    monkeypatch.setattr(version, "SQLITE_VERSION", installed)
    error = repo.refused("sql", "select * from pragma_absent", code=2)
    assert ("needs SQLite 3.37" in error["message"]) == is_named
