import json
import random
import subprocess
import sys
import time

import psutil
import pytest

from tests.repos import Repo, eventually, script

TEAMMATE = """
import sys
from syncd.cli.main import run
for number in range(3):
    assert run(["state", "set", f"n={number}"]) == 0
    assert run(["state", "set", f"by={sys.argv[1]}.{number}x", "--project", "shared"]) == 0
    assert run(["sync"]) == 0
"""


def record(repo, value, project="p"):
    repo.syncd("state", "set", f"k={value}", "--project", project)


def ids(repo):
    return repo.column("select id from records order by id")


def on_remote(remote):
    return len(
        remote.try_git("ls-tree", "-r", "--name-only", "syncd-records", "records").out.split()
    )


def view(repo):
    return (
        ids(repo),
        repo.syncd("sql", "select * from project_state order by 1"),
        repo.syncd("status")["conflicts"],
    )


def test_eight_clones_that_record_and_sync_at_once_end_alike(remote):
    clones = [remote.clone(f"clone{number}") for number in range(8)]
    command = [sys.executable, "-P", "-c", TEAMMATE]
    mates = [
        subprocess.Popen([*command, str(number)], cwd=clone.path, stdout=subprocess.DEVNULL)
        for number, clone in enumerate(clones)
    ]
    assert [mate.wait() for mate in mates] == [0] * 8
    for clone in clones:
        assert clone.syncd("sync")["sent"] == 0
    first = view(clones[0])
    assert len(first[0]) == on_remote(remote) == 48
    assert first[2], "the shared project was forked"
    assert all(view(clone) == first for clone in [*clones, remote.clone("fresh")])
    assert remote.try_git("fsck", "--strict", "--no-dangling")[:2] == (0, "")


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_syncing_makes_no_difference(remote, tmp_path, seed):
    chance = random.Random(seed)
    clones = [remote.clone(f"clone{number}") for number in range(3)]
    for number in range(9):
        record(chance.choice(clones), number, chance.choice("pq"))
        if chance.random() < 0.3:
            chance.choice(clones).syncd("sync")
    views = []
    for order in ([0, 1, 2, 0, 1], [2, 1, 0, 2, 1]):
        copy = tmp_path / f"copy{order[0]}"
        copy.mkdir()
        subprocess.run(
            ["cp", "-a", remote.path, *(clone.path for clone in clones), copy], check=True
        )
        copies = [Repo(copy / clone.path.name) for clone in clones]
        for index in order:
            copies[index].git("remote", "set-url", "origin", copy / remote.path.name)
            copies[index].syncd("sync")
        views += map(view, copies)
    assert len(views[0][0]) == 9
    assert all(seen == views[0] for seen in views)


def test_of_a_forked_project_the_longer_wins_and_the_other_is_a_conflict(repo, remote):
    record(repo, "start")
    repo.syncd("sync")
    other = remote.clone("other")
    record(repo, "short")
    lost = ids(repo)[-1]
    record(other, "long1")
    record(other, "long2")
    other.syncd("sync")
    assert "`syncd status` shows 1 conflict" in repo.run("sync").out
    assert repo.syncd("state", "--project", "p")["state"] == {"k": "long2"}
    assert [conflict["record"] for conflict in repo.syncd("status")["conflicts"]] == [lost]


def test_a_sync_counts_what_moved_and_a_second_changes_nothing(repo, remote):
    other = remote.clone("other")
    record(other, 1, "q")
    other.syncd("sync")
    record(repo, 1)
    record(repo, 2)
    assert repo.syncd("status")["sharing"] == {"remote": "origin", "unsent": True}
    assert repo.run("sync").out == "Received 1 record from origin, and sent 2.\n"
    assert other.syncd("sync")["received"] == 2
    tip = remote.git("rev-parse", "syncd-records")
    assert [
        (reply["received"], reply["sent"]) for reply in (repo.syncd("sync"), other.syncd("sync"))
    ] == [(0, 0)] * 2
    assert remote.git("rev-parse", "syncd-records") == tip
    assert repo.syncd("status")["sharing"]["unsent"] is False


def test_it_leaves_branches_tags_and_fetch_head_alone(repo, remote):
    other = remote.clone("other")
    other.commit()
    other.git("tag", "theirs")
    other.git("push", "-q", "origin", "main", "theirs")
    record(other, 1, "q")
    other.syncd("sync")
    repo.git("config", "push.followTags", "true")
    repo.git("tag", "-am", "Private", "private")
    record(repo, 1)
    before = repo.git("for-each-ref", "refs/heads", "refs/tags", "refs/remotes/origin/main")
    repo.syncd("sync")
    assert repo.git("for-each-ref", "refs/heads", "refs/tags", "refs/remotes/origin/main") == before
    assert (remote.git("tag"), (repo.path / ".git/FETCH_HEAD").exists()) == ("theirs", False)


def test_a_fresh_clone_has_the_history_at_once(repo, remote):
    record(repo, 1)
    repo.syncd("sync")
    ran = remote.clone("fresh").run("state", "--project", "p", "--json")
    assert (json.loads(ran.out)["state"], ran.err) == ({"k": 1}, "")


@pytest.mark.parametrize(
    "options", ["--depth=1", "--single-branch", "--depth=1 --filter=blob:none"]
)
def test_a_narrow_clone_says_that_it_lacks_the_history_and_has_it_after_a_sync(
    repo, remote, options
):
    remote.git("config", "uploadpack.allowFilter", "true")
    record(repo, 1)
    repo.syncd("sync")
    narrow = remote.clone("narrow", *options.split())
    assert "has not fetched the records of origin" in narrow.run("status").err
    record(narrow, 1, "q")
    assert narrow.run("sync")[1:] == ("Received 1 record from origin, and sent 1.\n", "")
    repo.syncd("sync")
    assert ids(narrow) == ids(repo)


@pytest.mark.parametrize("options", ["--depth=1 --no-single-branch", "--filter=blob:none"])
def test_a_clone_with_only_part_of_the_branch_can_merge_and_push(repo, remote, options):
    remote.git("config", "uploadpack.allowFilter", "true")
    for value in range(3):
        record(repo, value)
    repo.syncd("sync")
    partial = remote.clone("partial", *options.split())
    record(partial, 1, "q")
    record(repo, 9)
    repo.syncd("sync")
    repo.git("checkout", "-q", "--detach")
    record(repo, 10)
    repo.syncd("sync")
    partial.git("fetch", "-q")
    assert partial.syncd("sync")["records"] == on_remote(remote) == 6


def test_a_shallow_clone_stops_warning_once_it_knows_that_there_are_no_records(remote):
    shallow = remote.clone("shallow", "--depth=1")
    shallow.syncd("sync")
    assert shallow.run("status").err == ""


def test_offline_everything_else_works_and_the_next_sync_catches_up(repo, remote):
    away = remote.path.rename(remote.path.with_name("away"))
    record(repo, 1)
    assert repo.refused("sync", code=3)["code"] == "remote-failed"
    record(repo, 2)
    away.rename(remote.path)
    assert repo.syncd("sync")["sent"] == 2


def test_a_missing_remote_is_named(repo, remote):
    error = repo.refused("sync", "--remote", "orign")
    assert (error["code"], error["hint"]) == ("no-remote", "did you mean `origin`?")


def test_push_none_only_fetches(repo, remote):
    other = remote.clone("other")
    record(other, 1, "q")
    other.syncd("sync")
    repo.commit({".syncd.yaml": "format: 1\nrecords: {push: none}\n"})
    record(repo, 1)
    assert (repo.syncd("sync")["records"], on_remote(remote)) == (2, 1)
    assert repo.syncd("status")["sharing"]["unsent"] is False


@pytest.mark.parametrize("change", ["old commit", "orphan", "typo", "uncommitted"])
def test_push_none_holds_whatever_is_checked_out(repo, remote, change):
    setting = "format: 1\nrecords: {push: none}\n"
    if change == "uncommitted":
        repo.write({".syncd.yaml": setting})
    else:
        repo.commit(
            {".syncd.yaml": setting.replace("records", "recods") if change == "typo" else setting}
        )
    if change == "old commit":
        repo.git("checkout", "-q", "HEAD~")
    if change == "orphan":
        repo.git("checkout", "-q", "--orphan", "pages")
        repo.commit({".syncd.yaml": None})
    record(repo, 1)
    assert (repo.syncd("sync")["push"], on_remote(remote)) == ("none", 0)


def test_a_push_url_that_leads_elsewhere_is_pointed_out(repo, remote):
    fork = remote.clone("fork.git", "--bare")
    repo.git("remote", "set-url", "--push", "origin", fork.path)
    record(repo, 1)
    assert "pushes to another repository" in repo.run("sync").err
    assert (repo.syncd("sync")["sent"], on_remote(fork), on_remote(remote)) == (0, 1, 0)
    assert repo.syncd("status")["sharing"]["unsent"]


def test_a_remote_by_another_name_is_used_or_pointed_out(repo, remote):
    record(repo, 1)
    repo.syncd("sync")
    renamed = remote.clone("renamed", "--origin", "upstream")
    assert ids(renamed) == ids(repo)
    renamed.git(
        "remote", "add", "origin", Repo.create(remote.path.with_name("fork.git"), "--bare").path
    )
    assert "`git config syncd.remote upstream`" in renamed.run("status").err
    renamed.git("config", "syncd.remote", "upstream")
    assert (ids(renamed), renamed.run("status").err) == (ids(repo), "")


def test_a_walk_that_lost_a_record_says_which(repo, remote):
    repo.commit(
        {
            "directives/a.yaml": "description: A\n",
            "paths/p.yaml": "steps: [{directive: a, waits_for: ok}]\n",
        }
    )
    repo.git("push", "-q")
    repo.syncd("start", "--project", "p")
    repo.syncd("sync")
    other = remote.clone("other")
    other.syncd("state", "set", "ok=true", "--project", "p")
    record(repo, 1)
    record(repo, 2)
    for clone in (repo, other):
        clone.syncd("sync")
    assert other.syncd("next", "--project", "p")["warnings"][0].endswith("set aside: set ok=true")
    assert "p: set ok=true (Test" in other.run("status").out


def test_a_remote_that_rejects_is_tried_once_and_quoted(repo, remote):
    script(
        remote.path / "hooks/pre-receive",
        "echo try >> tries; echo 'Branch is protected' >&2; exit 1",
    )
    record(repo, 1)
    error = repo.refused("sync", code=3)
    assert (error["code"], (remote.path / "tries").read_text()) == ("push-rejected", "try\n")
    assert "Branch is protected" in error["message"]


def test_the_users_ssh_command_is_used_and_one_that_hangs_is_ended(repo, remote, tmp_path):
    ssh = tmp_path / "ssh"
    script(ssh, 'for last; do :; done; exec sh -c "$last"')
    repo.git("config", "core.sshCommand", ssh)
    repo.git("remote", "set-url", "origin", f"stand-in.invalid:{remote.path}")
    record(repo, 1)
    assert repo.syncd("sync")["sent"] == 1
    script(ssh, f"echo $$ > {tmp_path}/pid; exec sleep 600")
    assert repo.refused("sync", "--timeout", "1", code=3)["code"] == "remote-timeout"
    pid = int((tmp_path / "pid").read_text())
    assert eventually(
        lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    )


@pytest.mark.parametrize(
    "harm", ["update-ref -d refs/heads/syncd-records", "branch -f syncd-records syncd-records~"]
)
def test_a_clone_that_only_fetched_restores_what_the_remote_lost(repo, remote, harm):
    record(repo, 1)
    record(repo, 2)
    repo.syncd("sync")
    reader = remote.clone("reader")
    remote.git(*harm.split())
    assert reader.syncd("sync")["records"] == on_remote(remote) == 2


def test_a_record_that_a_commit_deleted_comes_back(repo, remote):
    record(repo, 1)
    repo.syncd("sync")
    editor = remote.clone("editor", "--branch", "syncd-records")
    editor.git("rm", "-qr", "records")
    editor.commit({"README.md": "Hello"})
    editor.git("push", "-q")
    assert repo.syncd("sync")["records"] == on_remote(remote) == 1


def test_the_daemon_syncs_on_a_schedule_and_reports_a_failure(repo, remote):
    other = remote.clone("other")
    plain = repo.syncd("daemon", "start")["pid"]
    assert repo.syncd("daemon", "start", "--sync-every", "1")["pid"] != plain
    assert repo.syncd("daemon", "start")["sync_every"] == 1
    away = remote.path.rename(remote.path.with_name("away"))
    record(repo, 1)
    assert eventually(lambda: "its last sync failed: cannot reach origin" in repo.run("status").out)
    away.rename(remote.path)
    record(other, 1, "q")
    other.syncd("sync")
    assert eventually(lambda: len(ids(repo)) == on_remote(remote) == 2)


def test_an_old_conflict_is_only_counted(repo, remote, monkeypatch):
    other, before = remote.clone("other"), time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: before() - 15 * 86_400 * 10**9)
    for number, clone in enumerate((other, repo)):
        clone.syncd("state", "set", f"k={number}", "--project", "both")
        clone.syncd("sync")
    assert len(repo.syncd("status")["conflicts"]) == 1
    assert repo.run("status").out.endswith("Conflicts: 1 older; --json lists them all\n")
