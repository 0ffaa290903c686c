"""The main job, from `init` to `sync`, in each kind of repository that people have."""

import textwrap

import pytest

from syncd.base.location import locate
from syncd.storage.git.worktrees import list_worktrees
from tests.repos import Repo, eventually, script
from tests.storage.git.kinds import KINDS, make_application, make_clone, make_remote, submodule
from tests.storage.helpers import assert_fsck_is_silent

TEXT = "texts/mode d'emploi 日本.md"
DEFINITIONS = {
    TEXT: "Make it.\nWith care.\n",
    "directives/mes étapes/make.yaml": f'description: Make\ninstructions_file: "{TEXT}"\n',
    "directives/ship.yaml": "description: Ship\nproduces_state: {shipped: true}\n",
    "paths/p.yaml": "steps: [make, ship]\n",
    "evals/s.yaml": f"""
        subject: {{path: p}}
        inputs: ["{TEXT}"]
        run_on: [commit]
        cases: [{{id: a, assertions: [{{state: shipped}}]}}]
    """,
}


@pytest.fixture(params=KINDS)
def kind(request, needs):
    if "reftable" in request.param or "new_git" in request.param:
        request.getfixturevalue("new_git")
    if request.param == "hooks_path":
        request.getfixturevalue("old_git")
    if request.param == "signed_commits":
        needs("ssh-keygen")
    return request.param


@pytest.fixture
def repo(kind, tmp_path):
    repo = KINDS[kind](tmp_path)
    yield repo
    repo.run("daemon", "stop")


@pytest.fixture
def save(kind, repo):
    """Return a function that writes files with the line endings of this user's editor."""
    ending = "\r\n" if kind == "autocrlf" else "\n"

    def save(files):
        for name, text in files.items():
            repo.write({name: textwrap.dedent(text).replace("\n", ending).encode()})

    return save


def commit_through_hooks(repo, *paths):
    # git hands `-c` on to its hooks, but not to the commands that follow.
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    return repo.try_git(*identity, "commit", "-qm", "A", *paths)


def capture_users_work(repo):
    options = ("--porcelain=v2", "--branch", "--no-ahead-behind")
    status = repo.git("--no-optional-locks", "status", *options)
    index = repo.path / repo.git("rev-parse", "--git-path", "index")
    return status, index.read_bytes()


def list_faulty_files(repo, *options):
    return [diagnostic["file"] for diagnostic in repo.diagnostics(*options)]


def test_the_main_job(kind, repo, save, tmp_path):
    # Each stage needs what the one before it left, and setting that up is most of the cost.
    check_init(kind, repo)
    check_hooks_refuse_a_typo(repo, save)
    check_hooks_accept_the_fix(repo, save)
    # Saved again with no change, as an editor does, beside work both staged and not.
    save(DEFINITIONS | {"draft.txt": "A draft\n"})
    before = capture_users_work(repo)
    check_results_are_current(repo)
    check_a_walk(repo)
    assert capture_users_work(repo) == before
    check_the_daemon_follows_a_commit(repo, save)
    check_sharing(repo, publish(repo, tmp_path))


def check_init(kind, repo):
    needs_manual_hooks = kind == "hooks_path"
    for hook in repo.syncd("init", code=1 if needs_manual_hooks else 0)["hooks"]:
        if hook["action"] == "manual":
            assert needs_manual_hooks
            script(repo.path / hook["where"], hook["line"])


def check_hooks_refuse_a_typo(repo, save):
    save(DEFINITIONS | {"paths/p.yaml": "steps: [make, shp]\n"})
    repo.git("add", ".syncd.yaml", ".syncd", ".vscode", "directives", "paths", "evals", "texts")
    ran = commit_through_hooks(repo)
    assert ran.code == 1
    assert "paths/p.yaml:1:15" in ran.err


def check_hooks_accept_the_fix(repo, save):
    save(DEFINITIONS)
    assert list_faulty_files(repo) == []
    assert list_faulty_files(repo, "--staged") == ["paths/p.yaml"]
    ran = commit_through_hooks(repo, "paths", "directives", "evals", "texts", ".syncd.yaml")
    assert ran.code == 0, ran
    assert ran.err.splitlines()[-1:] == ["syncd: 1 case passed in s."]


def check_results_are_current(repo):
    assert list_faulty_files(repo, "--rev", "HEAD") == []
    assert [suite["stale"] for suite in repo.syncd("eval")["suites"]] == [[]]
    assert repo.column("select count(*) from runs") == [1]


def check_a_walk(repo):
    assert repo.syncd("show", "make")["definition"]["instructions"] == "Make it.\nWith care.\n"
    repo.syncd("start", "p", "--project", "one")
    repo.syncd("done", "make", "--project", "one")
    assert repo.syncd("done", "ship", "--project", "one")["status"] == "completed"
    assert [check for check in repo.syncd("doctor") if check["status"] == "problem"] == []


def check_the_daemon_follows_a_commit(repo, save):
    def read_compiled_commit():
        return repo.syncd("daemon", "status")["worktrees"].get(str(repo.path))

    repo.syncd("daemon", "start")
    eventually(read_compiled_commit)
    save({"directives/ship.yaml": "description: Reworded\nproduces_state: {shipped: true}\n"})
    assert commit_through_hooks(repo, "directives").code == 0
    head = repo.git("rev-parse", "HEAD")
    eventually(lambda: read_compiled_commit() == head)
    assert repo.syncd("show", "ship")["description"] == "Reworded"
    repo.syncd("daemon", "stop")


def publish(repo, tmp_path):
    """Push the branch and the records, to a new remote if there is none, and return the remote."""
    if not repo.git("remote"):
        algorithm = repo.git("rev-parse", "--show-object-format")
        empty = Repo.create(tmp_path / "remote.git", "--bare", f"--object-format={algorithm}")
        repo.git("remote", "add", "origin", empty.path)
    repo.git("push", "-q", "origin", "HEAD:refs/heads/main")
    repo.syncd("sync")  # A remote that had no branch got no records with that push.
    return Repo(repo.git("remote", "get-url", "origin").removeprefix("file://"))


def check_sharing(repo, remote):
    before = capture_users_work(repo)
    second = remote.clone("second")
    assert second.column("select count(*) from runs") == [1]
    second.syncd("start", "p", "--project", "two")
    assert second.syncd("sync")["sent"] == 1
    assert repo.syncd("sync")["received"] == 1

    assert repo.syncd("done", "make", "--project", "two")["status"] == "active"
    assert repo.syncd("sync")["sent"] == 1
    assert second.syncd("sync")["received"] == 1

    all_ids = "select id from records order by id"
    assert repo.column(all_ids) == second.column(all_ids)
    assert capture_users_work(repo) == before
    for repository in (repo, remote, second):
        assert_fsck_is_silent(repository)


def list_worktree_tops(repo):
    return [worktree.top for worktree in list_worktrees(locate(str(repo.path)))]


def test_the_folder_round_a_bare_repository_is_no_worktree(tmp_path):
    bare = make_remote(make_application(tmp_path), "project/.git")
    linked = bare.worktree("linked")
    assert list_worktree_tops(linked) == [str(linked.path)]
    for place in (bare, Repo(tmp_path / "project")):
        assert "worktrees" in place.refused("init", code=3)["hint"]


def test_a_submodules_own_worktree_is_found_from_a_linked_one(tmp_path):
    inner = submodule(tmp_path)
    linked = inner.worktree("linked")
    assert set(list_worktree_tops(linked)) == {str(inner.path), str(linked.path)}


def make_sparse_clone(tmp_path, files):
    """Make a clone that has committed these files, and checked out no folder but src."""
    repo = make_clone(tmp_path)
    repo.commit(files)
    repo.git("sparse-checkout", "set", "src")
    return repo


@pytest.fixture
def sparse(tmp_path):
    own_files = {
        ".syncd.yaml": "format: 1\n",
        ".vscode/settings.json": {"mine": 1},
        "directives/write_fix.yaml": "description: Mine\n",
    }
    return make_sparse_clone(tmp_path, DEFINITIONS | own_files)


def test_a_sparse_checkout_serves_what_it_hides(sparse):
    assert list_faulty_files(sparse) == []
    assert sparse.syncd("show", "make", "--worktree")["description"] == "Make"
    assert sparse.syncd("eval")["ok"]


def test_init_does_not_overwrite_what_a_sparse_checkout_hides(sparse):
    ran = sparse.run("init", "--starter", "--no-hooks")
    assert ran.code == 0
    assert "sparse-checkout add" in ran.err
    assert sparse.git("status", "--porcelain", "--untracked-files=no") == ""


def test_init_refuses_when_a_sparse_checkout_hides_the_config(sparse):
    sparse.git("sparse-checkout", "set", "--no-cone", "/src")
    assert sparse.refused("init")["code"] == "not-checked-out"


def test_an_import_does_not_overwrite_what_a_sparse_checkout_hides(tmp_path):
    files = {
        ".syncd.yaml": "format: 1\n",
        "directives/user/a.yaml": "description: Mine\n",
        "src/a": "",
    }
    repo = make_sparse_clone(tmp_path, files)
    (tmp_path / "a.csv").write_text("name,description\na,Theirs\nb,New\n")
    result = repo.syncd("import", "directives", tmp_path / "a.csv")
    assert result["kept"] == ["directives/user/a.yaml"]
    assert result["written"] == ["directives/user/b.yaml"]


def test_init_avoids_a_folder_of_the_same_name_that_a_sparse_checkout_hides(tmp_path):
    repo = make_sparse_clone(tmp_path, {"evals/other_tool.yaml": "tests: []\n"})
    assert repo.syncd("init", "--no-hooks")["root"] == "instructions"
