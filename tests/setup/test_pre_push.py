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


def branches(remote):
    return remote.git("branch", "--format=%(refname:short)").split()


def empty_remote(repo, name):
    return Repo.create(repo.path.parent / f"{name}.git", "--bare")


def test_a_push_takes_the_records_along(pusher, remote):
    assert pusher.try_git("push", "-q") == (
        0,
        "",
        "syncd: Received 0 records from origin, and sent 1.\n",
    )
    assert branches(remote) == ["main", "syncd-records"]
    pusher.commit()
    assert pusher.try_git("push", "-q") == (0, "", "")


def test_the_first_push_to_an_empty_remote_leaves_the_records_for_the_second(pusher):
    empty = empty_remote(pusher, "empty")
    pusher.git("remote", "set-url", "origin", empty.path)
    assert "the records were not pushed" in pusher.try_git("push", "origin", "main").err
    assert branches(empty) == ["main"]
    pusher.git("push", "origin", "main")
    assert branches(empty) == ["main", "syncd-records"]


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
    assert branches(remote) == ["main"]


def test_a_push_to_a_fork_sends_no_records_anywhere_and_one_by_url_does(pusher, remote):
    fork = empty_remote(pusher, "fork")
    pusher.git("remote", "add", "fork", fork.path)
    for _ in range(2):
        pusher.commit()
        pusher.git("push", "fork", "main")
    assert branches(fork) == branches(remote) == ["main"]
    pusher.git("push", remote.path, "main")
    assert branches(remote) == ["main", "syncd-records"]


def test_a_failure_to_sync_warns_and_the_push_goes_on(pusher, remote):
    script(remote.path / "hooks/update", 'test "$1" != refs/heads/syncd-records')
    ran = pusher.try_git("push", "-q")
    assert ran.code == 0
    assert "warning: the records were not synced: origin did not take syncd-records" in ran.err
    assert remote.git("rev-parse", "main") == pusher.git("rev-parse", "HEAD")


def test_a_push_that_deletes_the_branch_warns_and_loses_nothing(pusher, remote):
    other = remote.clone("other")
    other.syncd("state", "set", "k=2")
    other.syncd("sync")
    pusher.git("fetch", "-q")
    assert (
        "this push deletes"
        in pusher.try_git("push", "--prune", "origin", "refs/heads/*:refs/heads/*").err
    )
    assert branches(remote) == ["main"]
    assert pusher.syncd("sync")["sent"] == 2


@pytest.mark.parametrize("is_configured", [False, True])
def test_a_mirror_push_is_warned_of_and_not_made_to_fail(pusher, remote, is_configured):
    pusher.syncd("sync")
    pusher.syncd("state", "set", "k=2")
    pusher.git("config", "remote.origin.mirror", str(is_configured).lower())
    ran = pusher.try_git("push", *["--mirror"] * (not is_configured), "origin")
    assert (ran.code, branches(remote)) == (0, ["main"]) and "a mirror push deletes" in ran.err
    assert pusher.syncd("sync")["sent"] == 2


def test_the_line_for_a_shared_hook_leaves_stdin_for_the_rest_of_it(old_git, repo, remote):
    hook = repo.path / ".git/hooks/pre-push"
    script(hook, "cat > seen")
    [line] = [one["line"] for one in repo.syncd("hooks", "install", code=1) if "line" in one]
    script(hook, f"{line}\ncat > seen")
    repo.syncd("hooks", "install")
    repo.syncd("state", "set", "k=1")
    repo.commit()
    repo.git("push")
    assert ("refs/heads/main" in (repo.path / "seen").read_text(), branches(remote)) == (
        True,
        ["main", "syncd-records"],
    )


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
