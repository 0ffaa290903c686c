"""The pre-push hook, which takes the records along with a push."""

import pytest

from syncd.storage.git.pushes import asks_for_dry_run
from tests.repos import Repo, script


@pytest.fixture(params=["old_git", "new_git"])
def pusher(request, repo, remote):
    request.getfixturevalue(request.param)
    repo.syncd("hooks", "install")
    repo.syncd("state", "set", "k=1")
    repo.commit()
    return repo


def list_branches(remote):
    return remote.git("branch", "--format=%(refname:short)").split()


def create_empty_remote(repo, name):
    return Repo.create(repo.path.parent / f"{name}.git", "--bare")


def test_a_push_takes_the_records_along(pusher, remote):
    ran = pusher.try_git("push", "-q")
    assert ran == (0, "", "syncd: Received 0 records from origin, and sent 1.\n")
    assert list_branches(remote) == ["main", "syncd-records"]


def test_a_push_with_no_new_records_is_silent(pusher):
    pusher.git("push", "-q")
    pusher.commit()
    assert pusher.try_git("push", "-q") == (0, "", "")


def test_the_first_push_to_an_empty_remote_leaves_the_records_for_the_second(pusher):
    empty = create_empty_remote(pusher, "empty")
    pusher.git("remote", "set-url", "origin", empty.path)
    assert "the records were not pushed" in pusher.try_git("push", "origin", "main").err
    assert list_branches(empty) == ["main"]
    pusher.git("push", "origin", "main")
    assert list_branches(empty) == ["main", "syncd-records"]


def test_push_all_with_force_drops_nobodys_records(pusher, remote):
    other = remote.clone("other")
    other.syncd("state", "set", "k=2")
    other.syncd("sync")
    pusher.git("push", "--all", "--force")
    assert remote.clone("fresh").syncd("status")["index"]["records"] == 2


def test_a_dry_run_sends_nothing(pusher, remote):
    pusher.git("config", "alias.try", "push -n")
    for command in ("push --dry-run", "push -vn origin main", "-C . push origin --dry", "try"):
        pusher.git(*command.split())
    assert list_branches(remote) == ["main"]


def test_a_push_to_a_fork_sends_no_records_anywhere(pusher, remote):
    fork = create_empty_remote(pusher, "fork")
    pusher.git("remote", "add", "fork", fork.path)
    for _ in range(2):
        pusher.commit()
        pusher.git("push", "fork", "main")
    assert list_branches(fork) == list_branches(remote) == ["main"]


def test_a_push_by_the_remotes_url_takes_the_records_along(pusher, remote):
    pusher.git("push", remote.path, "main")
    assert list_branches(remote) == ["main", "syncd-records"]


def test_a_failure_to_sync_only_warns(pusher, remote):
    script(remote.path / "hooks/update", 'test "$1" != refs/heads/syncd-records')
    ran = pusher.try_git("push", "-q")
    assert ran.code == 0
    assert "warning: the records were not synced: origin did not take syncd-records" in ran.err
    assert remote.git("rev-parse", "main") == pusher.git("rev-parse", "HEAD")


def test_a_push_that_deletes_the_branch_warns_but_loses_nothing(pusher, remote):
    other = remote.clone("other")
    other.syncd("state", "set", "k=2")
    other.syncd("sync")
    pusher.git("fetch", "-q")
    ran = pusher.try_git("push", "--prune", "origin", "refs/heads/*:refs/heads/*")
    assert "this push deletes" in ran.err
    assert list_branches(remote) == ["main"]
    assert pusher.syncd("sync")["sent"] == 2


@pytest.mark.parametrize(("setting", "flags"), [("false", ["--mirror"]), ("true", [])])
def test_a_mirror_push_only_gets_a_warning(pusher, remote, setting, flags):
    pusher.syncd("sync")
    pusher.syncd("state", "set", "k=2")
    pusher.git("config", "remote.origin.mirror", setting)
    ran = pusher.try_git("push", *flags, "origin")
    assert ran.code == 0
    assert "a mirror push deletes" in ran.err
    assert list_branches(remote) == ["main"]
    assert pusher.syncd("sync")["sent"] == 2


def test_the_line_for_a_shared_hook_leaves_stdin_for_the_rest_of_it(old_git, repo, remote):
    hook = repo.path / ".git/hooks/pre-push"
    script(hook, "cat > seen")
    results = repo.syncd("hooks", "install", code=1)
    (line,) = [result["line"] for result in results if "line" in result]
    script(hook, f"{line}\ncat > seen")
    repo.syncd("hooks", "install")
    repo.syncd("state", "set", "k=1")
    repo.commit()
    repo.git("push")
    assert "refs/heads/main" in (repo.path / "seen").read_text()
    assert list_branches(remote) == ["main", "syncd-records"]


@pytest.mark.parametrize(
    ("arguments", "is_dry"),
    [
        ("-fn", True),
        ("-o -n", False),
        ("-onote", False),
        ("-n --no-dry-run", False),
        ("--no-verify -- -n", False),
    ],
)
def test_a_dry_run_is_read_as_git_reads_it(arguments, is_dry):
    assert asks_for_dry_run(arguments.split()) is is_dry
