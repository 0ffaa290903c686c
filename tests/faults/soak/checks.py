"""What must hold of the records and the work tree, asked of git and not of syncd."""

import io
import json
import re
import subprocess
import tarfile
import time

from syncd.storage.records.layout import RECORDS
from tests.faults.soundness import assert_fsck_is_clean

_LONGEST_PACKING_SECONDS = 30
_MARK = re.compile(r"mark-\d+-\d+")


def make_mark(writer, number):
    """Return a word for one command to record, by which its record is found again."""
    return f"mark-{writer}-{number}"


def read_marks(repo, ref=RECORDS.ref):
    """Return the marks in all records and snapshots, each of which must be whole JSON."""
    archive = subprocess.run(["git", "archive", ref], cwd=repo.path, capture_output=True)
    assert archive.returncode == 0, f"unreadable records: {archive.stderr}"
    marks = set()
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as members:
        for member in filter(tarfile.TarInfo.isfile, members):
            text = members.extractfile(member).read().decode()
            try:
                json.loads(text)
            except ValueError:
                raise AssertionError(f"half-written record: {member.name}") from None
            marks.update(_MARK.findall(text))
    return marks


def wait_for_packing(repo):
    """`git fsck` stumbles over a repack. A killed writer may leave the mark with none running."""
    deadline = time.monotonic() + _LONGEST_PACKING_SECONDS
    while (repo.path / ".git/syncd/packing").exists() and time.monotonic() < deadline:
        time.sleep(0.1)


def assert_nothing_lost(repo, acknowledged, ref=RECORDS.ref):
    wait_for_packing(repo)
    lost = set(acknowledged) - read_marks(repo, ref)
    assert not lost, f"lost records: {sorted(lost)}"
    assert_fsck_is_clean(repo)


def read_committable(repo):
    """Return the content of each file that `git add -A` would take."""
    names = repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    files = {name: repo.path / name for name in names}
    return {name: file.read_bytes() for name, file in files.items() if file.is_file()}


def assert_files_are_whole(repo, versions):
    """Assert that each file is as one of the `versions` of the work tree has it."""
    for name, content in read_committable(repo).items():
        known = [version[name] for version in versions if name in version]
        assert known, f"stray file: {name}"
        assert content in known, f"half-written file: {name}"
