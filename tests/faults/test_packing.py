"""The packing that writers start in the background."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from syncd.base.location import locate
from syncd.storage.git.repack import pack_if_due
from syncd.storage.git.store import Store
from tests.faults.soundness import assert_sound
from tests.repos import eventually, script

WRITER = """
import sys
if sys.argv[1] == "libgit2":
    import pygit2
from syncd.cli.main import run
from syncd.storage.git import repack
repack._MOST_PACKS = 4
for number in range(15):
    assert run(["state", "set", f"{sys.argv[1]}.n{number}=true"]) == 0
"""


@pytest.fixture
def repo(repo):
    repo.git("config", "--global", "--remove-section", "gc")
    repo.git("config", "--global", "--remove-section", "maintenance")
    return repo


def count_objects(repo, field):
    lines = repo.git("count-objects", "-v").splitlines()
    counts = dict(line.split(": ") for line in lines)
    return int(counts[field])


def mark(repo, name):
    return repo.path / ".git/syncd" / name


def wait_for_packing(repo):
    eventually(lambda: mark(repo, "packed").exists() and not mark(repo, "packing").exists(), 120)


def add_packs(repo, count=40):
    store = Store(locate(str(repo.path)))
    for number in range(count):
        with store.writing_pack():
            store.write_blob(b"%d" % number)
            store.write_commit(
                store.write_tree(None, {}), [], "Filler\n", ("Test", "test@example.invalid")
            )


def test_single_appends_are_packed_once_there_are_enough(repo):
    for number in range(400):
        repo.syncd("state", "set", f"n={number}")
        if mark(repo, "packing").exists() or mark(repo, "packed").exists():
            break
    wait_for_packing(repo)
    assert number > 5
    assert count_objects(repo, "count") == 0
    assert count_objects(repo, "packs") == 1
    assert_sound(repo, ["n"])


def test_many_packs_are_rolled_up_with_one_that_a_killed_writer_kept(repo):
    add_packs(repo)
    packs = repo.path.glob(".git/objects/pack/*.pack")
    abandoned, users, *_ = (pack.with_suffix(".keep") for pack in packs)
    for keep, content in ((abandoned, "syncd\n"), (users, "")):
        keep.write_text(content)
        os.utime(keep, (0, 0))
    repo.syncd("done", "a")
    wait_for_packing(repo)
    assert count_objects(repo, "packs") <= 3
    assert not abandoned.exists()
    assert users.exists()
    assert_sound(repo)


@pytest.mark.parametrize("setting", ["gc.auto 0", "maintenance.auto false"])
def test_it_is_off_when_asked(repo, setting):
    repo.git("config", *setting.split())
    add_packs(repo)
    before = count_objects(repo, "packs")
    repo.syncd("done", "a")
    assert not mark(repo, "packing").exists()
    assert not mark(repo, "packed").exists()
    assert count_objects(repo, "packs") == before + 1


def test_with_packing_off_the_packs_stop_piling_up(repo):
    repo.git("config", "gc.auto", "0")
    add_packs(repo, 100)
    before = count_objects(repo, "packs")
    keys = [f"n{number}" for number in range(41)]
    for key in keys:
        repo.syncd("state", "set", f"{key}=true")
    assert count_objects(repo, "packs") == before + 2  # The first 40 are joined.
    assert_sound(repo, keys)


def test_one_runs_at_a_time_and_one_that_was_killed_is_taken_up_later(repo, tmp_path, monkeypatch):
    started, git = [], shutil.which("git")
    script(
        tmp_path / "bin/git",
        f'case "$*" in *repack*) touch {tmp_path}/begun; sleep 120;; esac; exec {git} "$@"',
    )

    class RecordingPopen(subprocess.Popen):
        def __init__(self, command, **options):
            super().__init__(command, **options)
            if "syncd.storage.git.repack" in command:
                started.append(self)

    add_packs(repo)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", f"{tmp_path}/bin{os.pathsep}{os.environ['PATH']}")
        patch.setattr(subprocess, "Popen", RecordingPopen)
        try:
            for number in range(3):
                repo.syncd("state", "set", f"n{number}=true")
            eventually((tmp_path / "begun").exists, 120)
        finally:
            for child in started:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()
    assert len(started) == 1
    assert_sound(repo, ["n0", "n1", "n2"])
    os.utime(mark(repo, "packing"), (0, 0))
    pack_if_due(locate(str(repo.path)))
    wait_for_packing(repo)
    assert count_objects(repo, "packs") <= 2
    assert_sound(repo, ["n0", "n1", "n2"])


def test_writers_with_both_backends_lose_nothing_while_it_packs(repo):
    backends = ("git", "libgit2")
    commands = ([sys.executable, "-P", "-c", WRITER, backend] for backend in backends)
    writers = [
        subprocess.Popen(command, cwd=repo.path, stdout=subprocess.DEVNULL) for command in commands
    ]
    assert [writer.wait() for writer in writers] == [0, 0]
    wait_for_packing(repo)
    repo.git("config", "gc.auto", "0")
    assert count_objects(repo, "packs")
    assert_sound(repo, [f"{backend}.n{number}" for backend in backends for number in range(15)])
