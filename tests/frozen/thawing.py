"""Makes a real repository of the frozen files."""

import json
import os
import shutil

from tests.repos import PROJECT, Repo

FROZEN = PROJECT / "tests/frozen/format-1"
FROZEN_0_3 = PROJECT / "tests/frozen/release-0.3"
REFS = {"records": "refs/syncd/records", "transcripts": "refs/syncd/transcripts"}


def thaw(path, frozen=FROZEN):
    """Make the repository as after a squash: with every record, but no commit that one names."""
    repo = Repo.create(path)
    shutil.copytree(frozen / "files", repo.path, dirs_exist_ok=True)
    shutil.copytree(frozen / "work", repo.path, dirs_exist_ok=True)
    repo.git("add", "--all")
    # Some columns hold the date of a definition's commit.
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-01T00:00:00Z")
    repo.git("commit", "--quiet", "--message", "Thaw", env=os.environ | dates)
    for folder, ref in REFS.items():
        env = os.environ | {"GIT_INDEX_FILE": str(repo.path / ".git" / f"{folder}.index")}
        repo.git("--work-tree", frozen / folder, "add", "--all", env=env)
        tree = repo.git("write-tree", env=env)
        repo.git("update-ref", ref, repo.git("commit-tree", "-m", "Thaw", tree))
    return repo


def records_in(folder):
    """Read everything in a tree of the records ref that is not a snapshot."""
    files = files_in(folder).items()
    return [json.loads(file.read_bytes()) for name, file in files if not name.startswith("blobs/")]


def files_in(folder):
    return {
        file.relative_to(folder).as_posix(): file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
    }
