import os
import shutil
import subprocess
import tempfile

import pytest

from syncd.storage.records import clock
from tests.faults.forking import Forks
from tests.faults.soundness import LIBRARY


@pytest.fixture(scope="session", params=["git", "libgit2"])
def forks(request):
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    forks = Forks(request.param)
    yield forks
    forks.close()


@pytest.fixture(autouse=True)
def leave_nothing_behind(tmp_path_factory, monkeypatch):
    """Keep a killed process's temporary files, and ids from a fast clock, out of later tests."""
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("tmp")))
    monkeypatch.setattr(tempfile, "tempdir", tempfile.tempdir)
    monkeypatch.setattr(clock, "_latest", 0)


@pytest.fixture
def repo(repo, monkeypatch):
    """A repository with a walk of `p` that stands at `a`."""
    monkeypatch.setenv("SYNCD_TRUST", "all")
    repo.commit(LIBRARY)
    repo.syncd("start")
    return repo


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)
