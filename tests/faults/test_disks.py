"""Disks that are full or read-only."""

import json
import os
import shutil
import subprocess

import pytest

from tests.chains.building import chain, contract
from tests.faults.soundness import SUITE, assert_sound, count_commits
from tests.repos import SYNCD, Repo

PAGE = 4096
FAULTS = ("io-error", "git-failed")


@pytest.fixture
def cramped(repo, small_disk):
    repo.commit(chain(contract("k")) | SUITE)
    repo.syncd("next")
    return Repo(shutil.copytree(repo.path, small_disk / "repo"))


def leave_free(disk, pages):
    (disk / "filler").unlink(missing_ok=True)
    (disk / "filler").write_bytes(bytes(max(shutil.disk_usage(disk).free - pages * PAGE, 0)))


@pytest.mark.parametrize("temporary_folder", ["elsewhere", "full too"])
def test_at_every_fill_level_a_write_is_acknowledged_exactly_if_it_was_recorded(
    cramped, small_disk, forks, monkeypatch, temporary_folder
):
    if temporary_folder == "full too":
        monkeypatch.setenv("TMPDIR", str(small_disk))
        free_pages = [1, 6, 9, 12, 16, 24, 26, 32, 60]
    else:
        free_pages = [0, 3, 8, 10, 15, 20, 25, 28, 40]
    acknowledged = []
    for pages in free_pages:
        before = count_commits(cramped)
        leave_free(small_disk, pages)
        ended = forks.run(cramped, "state", "set", f"n{pages}=true")
        if ended.code == 0:
            acknowledged.append(f"n{pages}")
            assert count_commits(cramped) == before + 1, ended
        else:
            assert ended.error["code"] in FAULTS
            assert count_commits(cramped) == before, ended
        assert forks.run(cramped, "state").reply["state"].keys() == set(acknowledged)
    assert 0 < len(acknowledged) < len(free_pages)
    (small_disk / "filler").unlink()
    assert_sound(cramped, acknowledged)


def test_a_claim_that_only_the_index_has_no_room_for_succeeds(repo, forks):
    repo.commit(chain(contract("k")))
    repo.syncd("next")
    # git's files are all smaller than this. A write-ahead log of a few pages is not.
    assert forks.run(repo, "claim", "c", largest_file=32_768).reply["step"] == "k"
    assert forks.run(repo, "done", "a", largest_file=32_768).reply["step"] == "b"
    assert count_commits(repo) == 3
    assert_sound(repo)


def test_a_record_that_is_cut_short_is_not_recorded(repo, forks):
    assert forks.run(repo, "done", "a", largest_file=100).error["code"] in FAULTS
    assert repo.syncd("done", "a")["step"] == "b"
    assert_sound(repo)


@pytest.mark.parametrize("has_index", [True, False])
def test_reads_work_on_a_full_disk(cramped, small_disk, forks, has_index):
    reads = [
        ("next",),
        ("status",),
        ("check",),
        ("show", "a"),
        ("sql", "select count(*) from records"),
    ]
    before = [cramped.syncd(*read) for read in reads]
    if not has_index:
        shutil.rmtree(cramped.path / ".git/syncd/index")
    leave_free(small_disk, 0)
    assert [forks.run(cramped, *read).reply for read in reads] == before
    assert os.listdir(os.environ["TMPDIR"]) == []


def test_with_no_room_for_any_file_only_sql_fails(repo, forks):
    shutil.rmtree(repo.path / ".git/syncd/index")
    assert forks.run(repo, "next", largest_file=100).reply["step"] == "a"
    assert forks.run(repo, "sql", "select 1", largest_file=100).error["code"] == "index-failed"
    assert_sound(repo)


def test_an_eval_a_sync_and_the_daemon_say_that_the_disk_is_full_and_work_once_it_is_not(
    cramped, small_disk, forks
):
    remote = Repo.create(small_disk.parent / "remote.git", "--bare")
    cramped.git("remote", "add", "origin", remote.path)
    cramped.git("push", "-q", "origin", "main")
    other = remote.clone("other")
    other.syncd("state", "set", "x=1")
    other.syncd("sync")
    leave_free(small_disk, 0)
    assert forks.run(cramped, "eval", "s").error["code"] in FAULTS
    assert forks.run(cramped, "sync").error["code"] == "remote-failed"
    assert forks.run(cramped, "daemon", "run").error["code"] == "io-error"
    (small_disk / "filler").unlink()
    assert cramped.syncd("eval", "s")["suites"][0]["iteration"]["complete"]
    assert cramped.syncd("sync")["received"] == 1
    assert_sound(cramped)


def test_a_read_only_mount_is_read_and_refuses_writes(cramped, small_disk, forks):
    before = cramped.syncd("next")
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    assert forks.run(cramped, "next").reply == before
    for write in (
        ("done", "a"),
        ("claim", "c"),
        ("eval", "s"),
        ("daemon", "start"),
        ("daemon", "run"),
    ):
        assert forks.run(cramped, *write).error["code"] == "io-error"
    subprocess.run(["mount", "-o", "remount,rw", small_disk], check=True)
    assert_sound(cramped)


@pytest.mark.parametrize(
    ("locked", "can_record"),
    [(".", False), (".git/objects", False), (".git/refs", False), (".git/syncd/index/*", True)],
)
def test_without_permission_to_write_reads_work_and_writes_say_why(repo, needs, locked, can_record):
    # Permissions bind root once it has given up the capability to override them.
    prefix = []
    if os.geteuid() == 0:
        prefix = [needs("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-all"]
    if prefix and subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("root cannot give up a capability here")

    def syncd(*arguments):
        done = subprocess.run(
            [*prefix, *SYNCD, "--json", *arguments], cwd=repo.path, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        return json.loads(done.stdout)

    subprocess.run(f"chmod -R a-w {locked}", shell=True, cwd=repo.path, check=True)
    written, read = syncd("done", "a"), syncd("next")
    subprocess.run(f"chmod -R u+w {locked}", shell=True, cwd=repo.path, check=True)
    if can_record:
        assert written["step"] == read["step"] == "b"
    else:
        assert written["error"]["code"] in FAULTS
        assert read["step"] == "a"
    assert_sound(repo)
