"""The main job, in each kind of repository that people have."""

import textwrap

import pytest

from syncd.base.location import locate
from syncd.storage.git.worktrees import worktrees
from tests.repos import Repo, eventually, script
from tests.storage.git.kinds import KINDS, cloned, seeded, served, submodule

TEXT = "texts/mode d'emploi 日本.md"
LIBRARY = {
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
    if request.param == "signing":
        needs("ssh-keygen")
    return request.param


@pytest.fixture
def repo(kind, tmp_path):
    repo = KINDS[kind](tmp_path)
    yield repo
    repo.run("daemon", "stop")


def commit(repo, *options):
    """Through the hooks. git hands `-c` on to them, but not to the commands that follow."""
    return repo.try_git(
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "-qm",
        "A",
        *options,
    )


def users_own(repo):
    status = repo.git(
        "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--no-ahead-behind"
    )
    return status, (repo.path / repo.git("rev-parse", "--git-path", "index")).read_bytes()


def faulty_files(repo, *options):
    return [found["file"] for found in repo.diagnostics(*options)]


def test_the_main_job(kind, repo, tmp_path):
    def write(files):
        ending = "\r\n" if kind == "autocrlf" else "\n"
        repo.write(
            {
                name: textwrap.dedent(text).replace("\n", ending).encode()
                for name, text in files.items()
            }
        )

    for hook in repo.syncd("init", code=int(kind == "hooks_path"))["hooks"]:
        if hook["action"] == "manual":
            assert kind == "hooks_path"
            script(repo.path / hook["where"], hook["line"])
    write(LIBRARY | {"paths/p.yaml": "steps: [make, shp]\n"})
    repo.git("add", ".syncd.yaml", ".syncd", ".vscode", "directives", "paths", "evals", "texts")
    refused = commit(repo)
    assert refused.code == 1 and "paths/p.yaml:1:15" in refused.err
    write(LIBRARY)
    assert (faulty_files(repo), faulty_files(repo, "--staged")) == ([], ["paths/p.yaml"])
    accepted = commit(repo, "paths", "directives", "evals", "texts", ".syncd.yaml")
    assert (accepted.code, accepted.err.splitlines()[-1:]) == (0, ["syncd: 1 case passed in s."]), (
        accepted
    )

    # Saved again with no change, as an editor does, and with work of the user's both staged and not.
    write(LIBRARY | {"draft.txt": "A draft\n"})
    before = users_own(repo)
    assert faulty_files(repo, "--rev", "HEAD") == []
    assert [suite["stale"] for suite in repo.syncd("eval")["suites"]] == [[]]
    assert repo.column("select count(*) from runs") == [1]
    assert repo.syncd("show", "make")["definition"]["instructions"] == "Make it.\nWith care.\n"
    repo.syncd("start", "p", "--project", "one")
    repo.syncd("done", "make", "--project", "one")
    assert repo.syncd("done", "ship", "--project", "one")["status"] == "completed"
    assert [one for one in repo.syncd("doctor") if one["status"] == "problem"] == []
    assert users_own(repo) == before

    repo.syncd("daemon", "start")
    eventually(lambda: repo.syncd("daemon", "status")["worktrees"].get(str(repo.path)))
    write({"directives/ship.yaml": "description: Reworded\nproduces_state: {shipped: true}\n"})
    assert commit(repo, "directives").code == 0
    head = repo.git("rev-parse", "HEAD")
    eventually(lambda: repo.syncd("daemon", "status")["worktrees"][str(repo.path)] == head)
    assert repo.syncd("show", "ship")["description"] == "Reworded"
    repo.syncd("daemon", "stop")

    if not repo.git("remote"):
        algorithm = repo.git("rev-parse", "--show-object-format")
        empty = Repo.create(tmp_path / "remote.git", "--bare", f"--object-format={algorithm}")
        repo.git("remote", "add", "origin", empty.path)
    remote = Repo(repo.git("remote", "get-url", "origin").removeprefix("file://"))
    repo.git("push", "-q", "origin", "HEAD:refs/heads/main")
    repo.syncd("sync")  # A remote that had no branch got no records with that push.
    before = users_own(repo)
    second = remote.clone("second")
    assert second.column("select count(*) from runs") == [1]
    second.syncd("start", "p", "--project", "two")
    assert (second.syncd("sync")["sent"], repo.syncd("sync")["received"]) == (1, 1)
    assert repo.syncd("done", "make", "--project", "two")["status"] == "active"
    assert (repo.syncd("sync")["sent"], second.syncd("sync")["received"]) == (1, 1)
    assert repo.column("select id from records order by id") == second.column(
        "select id from records order by id"
    )
    assert users_own(repo) == before
    for one in (repo, remote, second):
        assert one.try_git("fsck", "--strict", "--full", "--no-dangling")[:2] == (0, "")


def test_the_folder_round_a_bare_repository_is_no_worktree(tmp_path):
    bare = served(seeded(tmp_path), "project/.git")
    linked = bare.worktree("linked")
    assert [place.top for place in worktrees(locate(str(linked.path)))] == [str(linked.path)]
    for place in (bare, Repo(tmp_path / "project")):
        assert "worktrees" in place.refused("init", code=3)["hint"]


def test_a_submodules_own_worktree_is_found_from_a_linked_one(tmp_path):
    inner = submodule(tmp_path)
    linked = inner.worktree("linked")
    assert {place.top for place in worktrees(locate(str(linked.path)))} == {
        str(inner.path),
        str(linked.path),
    }


def test_a_sparse_checkout_serves_what_it_leaves_out_and_init_does_not_write_over_that(tmp_path):
    repo = cloned(tmp_path)
    own = {".vscode/settings.json": {"mine": 1}, "directives/write_fix.yaml": "description: Mine\n"}
    repo.commit(LIBRARY | own | {".syncd.yaml": "format: 1\n"})
    repo.git("sparse-checkout", "set", "src")
    assert (faulty_files(repo), repo.syncd("show", "make", "--worktree")["description"]) == (
        [],
        "Make",
    )
    assert repo.syncd("eval")["ok"]
    ran = repo.run("init", "--starter", "--no-hooks")
    assert ran.code == 0 and "sparse-checkout add" in ran.err
    assert repo.git("status", "--porcelain", "--untracked-files=no") == ""
    repo.git("sparse-checkout", "set", "--no-cone", "/src")
    assert repo.refused("init")["code"] == "not-checked-out"


def test_an_import_does_not_overwrite_what_a_sparse_checkout_hides(tmp_path):
    repo = cloned(tmp_path)
    repo.commit(
        {".syncd.yaml": "format: 1\n", "directives/user/a.yaml": "description: Mine\n", "src/a": ""}
    )
    repo.git("sparse-checkout", "set", "src")
    (tmp_path / "a.csv").write_text("name,description\na,Theirs\nb,New\n")
    result = repo.syncd("import", "directives", tmp_path / "a.csv")
    assert (result["kept"], result["written"]) == (
        ["directives/user/a.yaml"],
        ["directives/user/b.yaml"],
    )


def test_init_leaves_alone_a_folder_of_the_same_name_that_a_sparse_checkout_hides(tmp_path):
    repo = cloned(tmp_path)
    repo.commit({"evals/other_tool.yaml": "tests: []\n"})
    repo.git("sparse-checkout", "set", "src")
    assert repo.syncd("init", "--no-hooks")["root"] == "instructions"
