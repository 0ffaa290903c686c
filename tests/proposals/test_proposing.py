import os
import subprocess

import pytest

import syncd
from syncd.proposals.status import proposed_directives
from tests.effects.forges.calling import call
from tests.repos import script

A, B, BRANCH = "directives/a.yaml", "directives/b.yaml", "syncd/proposals/add-a"
LIGHTS = "directives/user/lights.yaml"


@pytest.fixture(autouse=True)
def no_forge(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GITLAB_", "GITEA_", "FORGEJO_", "CI_")):
            monkeypatch.delenv(name)


def propose(repo, files, *options, message="Add a", code=0):
    repo.write(files)
    return repo.syncd("propose", *files, "-m", message, *options, code=code)


def refusal(repo, files, *options, code=1, **more):
    return propose(repo, files, *options, code=code, **more)["error"]["code"]


def branches(repo):
    return repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags").split()


def states(repo):
    return [one["state"] for one in repo.syncd("propose", "--status")]


def publish(repo, files):
    repo.commit(files)
    repo.git("push", "-q")


def test_only_the_named_files_are_committed_and_the_checkout_stays(repo):
    repo.write({A: "description: A\n", B: "broken: [", "notes.txt": "staged"})
    repo.git("add", "notes.txt")

    def snapshot():
        return (
            repo.git("status", "--porcelain=2", "--branch"),
            repo.git("ls-files", "--stage"),
            repo.git("reflog"),
        )

    before = snapshot()
    result = repo.syncd("-C", "directives", "propose", "a.yaml", "-m", "Add a")
    assert (result["branch"], result["action"], snapshot()) == (BRANCH, "created", before)
    assert repo.git("diff", "--name-status", "main", BRANCH) == f"A\t{A}"
    assert repo.git("log", "-1", "--format=%an %ae %s", BRANCH) == "Test test@example.invalid Add a"
    assert states(repo) == ["local"]


def test_new_errors_block_and_old_ones_do_not(repo):
    gives = {"description": "A", "produces_state": {"x": True}}
    needs = {"description": "B", "requires_state": {"x": True}}
    repo.commit(
        {A: gives, B: needs, "paths/p.yaml": "steps: [a, b]\n", "paths/old.yaml": "steps: [gone]\n"}
    )
    error = propose(repo, {A: {"description": "A"}}, code=1)["error"]
    assert [one["code"] for one in error["diagnostics"]] == ["unmet-requirement"]
    assert "paths/p.yaml:1:" in repo.run("propose", A, "-m", "M").err
    assert (refusal(repo, {A: None}), branches(repo)) == ("invalid-proposal", ["main"])
    assert propose(repo, {A: gives | {"description": "Better"}})["files"] == [A]


def test_a_folder_means_its_changed_definitions_and_removals(repo):
    repo.commit({A: "description: A\n", "directives/deep/c.yaml": "description: C\n"})
    repo.write(
        {
            B: "description: B\n",
            "directives/deep/c.yaml": None,
            "directives/run.sh": "",
            "paths/p.yaml": "x",
        }
    )
    ran = repo.run("propose", "directives", "-m", "Add a")
    assert "leaves out directives/run.sh" in ran.err
    assert repo.git("ls-tree", "-rt", "--name-only", BRANCH, "directives").split() == [
        "directives",
        A,
        B,
    ]


def test_nothing_but_a_definition_is_taken(repo, tmp_path):
    repo.commit({A: "description: A\n", ".gitignore": "secret.yaml\n"})
    (tmp_path / "outside.yaml").write_text("description: Out\n")
    (repo.path / "directives/link.yaml").symlink_to(tmp_path / "outside.yaml")
    (repo.path / "directives/away").symlink_to(tmp_path)
    anywhere = [
        ".syncd.yaml",
        "hooks/a.yaml",
        "directives/a.sh",
        "../outside.yaml",
        "directives/../x.yaml",
        "",
    ]
    anywhere += [
        "directives/.git/a.yaml",
        "directives/secret.yaml",
        "directives/a.yaml/b.yaml",
        "directives/\n.yaml",
    ]
    for name in [*anywhere, "directives/link.yaml", "directives/away/outside.yaml"]:
        assert repo.refused("propose", name, "-m", "M")["code"] == "not-a-definition", name
    with syncd.open(repo.path) as opened:
        for name in anywhere:
            with pytest.raises(syncd.Refusal, match="cannot propose"):
                opened.propose({name: "description: X\n"}, "M")
    assert repo.refused("propose", B, "-m", "M")["code"] == "not-found"
    assert repo.refused("propose", A, "-m", "M")["code"] == "nothing-to-propose"
    for wrong in ([A], [A, "-m", " "], [A, "-m", "M", "--branch", "a..b"], ["--status", "--push"]):
        assert repo.refused("propose", *wrong, code=2)["code"] == "usage"
    assert branches(repo) == ["main"]


def test_unpushed_commits_and_tags_are_not_published(repo, remote):
    private = repo.commit({"private.txt": "not yet"})
    repo.git("tag", "-a", "-m", "Tag", "v1", "HEAD^")
    repo.git("config", "push.followTags", "true")
    repo.write({A: "description: A\n"})
    ran = repo.run("propose", A, "-m", "Add a", "--push")
    assert ran.code == 0 and "without the 1 commit" in ran.err and "not on a forge" in ran.err
    assert (
        refusal(repo, {B: "description: B\n"}, "--base", "HEAD", "--push", message="B")
        == "unpublished-base"
    )
    assert branches(remote) == ["main", BRANCH]
    assert remote.try_git("cat-file", "-e", private).code != 0


def test_the_same_files_again_reuse_or_update_the_proposal(repo, remote):
    first = propose(repo, {A: "description: A\n"}, "--push")
    assert propose(repo, {A: "description: A\n"}, "--push", message="Other") == first | {
        "action": "unchanged"
    }
    assert (
        propose(remote.clone("other"), {A: "description: A\n"}, "--push")["commit"]
        == first["commit"]
    )
    assert (
        propose(repo, {A: "description: Better\n"}, "--push", message="Reword")["action"]
        == "updated"
    )
    assert propose(repo, {"paths/p.yaml": "steps: [a]\n"}, "--branch", "add-a")["files"] == [
        A,
        "paths/p.yaml",
    ]
    assert remote.git("rev-parse", f"{BRANCH}^") == first["commit"]
    assert propose(repo, {B: "description: B\n"})["branch"] == f"{BRANCH}-2"


def test_anothers_work_is_never_overwritten(repo, remote):
    other = remote.clone("other")
    propose(repo, {A: "description: A\n"}, "--push")
    propose(other, {A: "description: Mine\n"})
    assert refusal(other, {A: "description: Mine\n"}, "--push") == "proposal-rejected"
    other.git("switch", "-qf", "-C", BRANCH, f"origin/{BRANCH}")
    assert refusal(other, {A: "description: Reviewed\n"}) == "branch-in-use"
    publish(other, {})
    assert refusal(repo, {A: "description: Again\n"}, "--push") == "stale-file"
    assert propose(repo, {B: "description: B\n"}, "--push", "--branch", BRANCH)["files"] == [A, B]
    assert remote.git("show", f"{BRANCH}:{A}") == "description: Reviewed"


def test_an_edit_of_an_older_version_does_not_undo_the_newer(repo, remote):
    publish(repo, {A: "description: A\n"})
    publish(remote.clone("other"), {A: "description: Newer\n"})
    assert refusal(repo, {A: "description: Mine\n"}, "--push") == "stale-file"
    assert propose(repo, {A: "description: A\n", B: "description: B\n"}, "--push")["files"] == [B]


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff", "--squash"])
def test_git_sees_a_merge_and_the_advice_gets_past_the_copies(repo, remote, how):
    propose(repo, {A: "description: A\n", LIGHTS: "description: Lights\n"}, "--push")
    other = remote.clone("other")
    waiting = {"lights": (BRANCH, {"description": "Lights"})}
    assert call(proposed_directives, repo) == call(proposed_directives, other) == waiting
    assert states(repo) == ["open"]
    other.git("merge", "-q", "--no-edit", how, f"origin/{BRANCH}")
    other.commit()
    publish(other, {A: "description: Later\n"})
    assert (states(repo), call(proposed_directives, repo)) == (["merged"], {})
    assert repo.try_git("pull").code != 0
    advice = repo.run("propose", "--status", "add-a").out.splitlines()[-1]
    subprocess.run(
        advice, shell=True, cwd=repo.path / "directives", check=True, capture_output=True
    )
    assert (repo.path / A).read_text() == "description: Later\n"
    assert refusal(repo, {A: "description: More\n"}, "--branch", "add-a") == "already-merged"
    assert propose(repo, {A: "description: More\n"})["branch"] == f"{BRANCH}-2"


def test_a_squash_counts_though_the_base_changed_the_same_file(repo):
    text = "description: {}\n#\n#\n#\ninstructions: {}\n"
    repo.commit({A: text.format("A", "Go")})
    propose(repo, {A: text.format("Better", "Go")})
    repo.commit({A: text.format("A", "Stop")})
    assert states(repo) == ["local"]
    repo.git("merge", "--squash", BRANCH)
    repo.commit()
    assert states(repo) == ["merged"]


def test_a_remote_that_is_missing_or_refuses_is_a_clear_error(repo, remote):
    script(remote.path / "hooks/pre-receive", "echo closed today; exit 1")
    assert (
        "closed today"
        in propose(repo, {A: "description: A\n"}, "--push", code=1)["error"]["message"]
    )
    repo.git("remote", "set-url", "origin", remote.path / "gone")
    assert refusal(repo, {A: "description: A\n"}, "--push", code=3) == "remote-failed"
    assert "as of the last fetch" in repo.run("propose", "--status").err
    repo.git("remote", "remove", "origin")
    assert refusal(repo, {A: "description: A\n"}, "--push") == "no-remote"


def test_the_commit_is_signed_as_the_user_asks(repo, tmp_path):
    repo.git("config", "commit.gpgSign", "true")
    repo.git("config", "gpg.program", tmp_path / "gpg")
    assert refusal(repo, {A: "description: A\n"}, code=3) == "cannot-commit"
    script(
        tmp_path / "gpg",
        "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signed-by-test",
    )
    assert "gpgsig signed-by-test" in repo.git(
        "cat-file", "commit", propose(repo, {A: "description: A\n"})["commit"]
    )


def test_with_no_proposals_no_process_is_started(repo, monkeypatch):
    def without_processes(checkout):
        monkeypatch.setattr(subprocess, "Popen", None)
        return proposed_directives(checkout)

    assert call(without_processes, repo) == {}


def test_the_toolkit_proposes_a_directive_with_its_changed_helpers(repo, remote):
    commit_it = syncd.toolkit.git_commit_user_directive_change
    request_it = syncd.toolkit.git_merge_user_directive_changes
    old, new, unused = (f"directives/helpers/{name}.yaml" for name in ("old", "new", "unused"))
    publish(repo, {old: "description: Old\n"})
    repo.write({new: "description: New\n", unused: "description: Unused\n"})
    repo.write({LIGHTS: {"description": "Lights", "helpers": ["old", "new"]}})
    with syncd.open(repo.path) as opened:
        commit = commit_it(opened, "lights", "Lights off", "ann")
        assert commit_it(opened, "lights", "Again") == commit
        assert "Requested by ann" in repo.git("log", "-1", commit) and branches(remote) == ["main"]
        with pytest.raises(syncd.Refusal, match="no proposal for `lights` that ends at"):
            request_it(opened, "lights", commit_id="HEAD")
        state = request_it(opened, "lights", commit_id=commit[:10])
        assert (state["state"], state["files"]) == ("open", [new, LIGHTS])
        remote.git("update-ref", "refs/heads/main", state["branch"])
        assert request_it(opened, "lights", state["branch"])["state"] == "merged"
