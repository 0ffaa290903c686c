import pytest

from tests.proposals.proposing import (
    BRANCH,
    A,
    B,
    list_refs,
    list_states,
    propose,
    publish,
    refusal,
)
from tests.repos import script


def describe_checkout(repo):
    return {
        "status": repo.git("status", "--porcelain=2", "--branch"),
        "staged": repo.git("ls-files", "--stage"),
        "reflog": repo.git("reflog"),
    }


@pytest.fixture
def untidy(repo):
    """Besides `A`, the worktree has a broken definition and a staged file."""
    repo.write({A: "description: A\n", B: "broken: [", "notes.txt": "staged"})
    repo.git("add", "notes.txt")
    return repo


def test_only_the_named_files_are_committed(untidy):
    proposed = untidy.syncd("-C", "directives", "propose", "a.yaml", "-m", "Add a")
    assert proposed["branch"] == BRANCH
    assert proposed["action"] == "created"
    assert untidy.git("diff", "--name-status", "main", BRANCH) == f"A\t{A}"
    commit = untidy.git("log", "-1", "--format=%an %ae %s", BRANCH)
    assert commit == "Test test@example.invalid Add a"
    assert list_states(untidy) == ["local"]


def test_the_checkout_stays_as_it_was(untidy):
    before = describe_checkout(untidy)
    untidy.syncd("propose", A, "-m", "Add a")
    assert describe_checkout(untidy) == before


@pytest.fixture
def dependent(repo):
    """A path needs the state that `A` produces. Another path is broken already."""
    repo.commit(
        {
            A: {"description": "A", "produces_state": {"x": True}},
            B: {"description": "B", "requires_state": {"x": True}},
            "paths/p.yaml": "steps: [a, b]\n",
            "paths/old.yaml": "steps: [gone]\n",
        }
    )
    return repo


def test_an_edit_that_brings_an_error_is_refused(dependent):
    error = propose(dependent, {A: {"description": "A"}}, code=1)["error"]
    assert [diagnostic["code"] for diagnostic in error["diagnostics"]] == ["unmet-requirement"]
    assert "paths/p.yaml:1:" in dependent.run("propose", A, "-m", "M").err
    assert list_refs(dependent) == ["main"]


def test_a_removal_that_brings_an_error_is_refused(dependent):
    assert refusal(dependent, {A: None}) == "invalid-proposal"
    assert list_refs(dependent) == ["main"]


def test_an_old_error_does_not_block(dependent):
    better = {"description": "Better", "produces_state": {"x": True}}
    assert propose(dependent, {A: better})["files"] == [A]


def test_an_unchanged_file_is_nothing_to_propose(repo):
    repo.commit({A: "description: A\n"})
    assert repo.refused("propose", A, "-m", "M")["code"] == "nothing-to-propose"
    assert list_refs(repo) == ["main"]


@pytest.mark.parametrize(
    "arguments",
    [[A], [A, "-m", " "], [A, "-m", "M", "--branch", "a..b"], ["--status", "--push"]],
    ids=["no message", "blank message", "bad branch", "status with push"],
)
def test_wrong_arguments_are_a_usage_error(repo, arguments):
    repo.commit({A: "description: A\n"})
    assert repo.refused("propose", *arguments, code=2)["code"] == "usage"
    assert list_refs(repo) == ["main"]


@pytest.fixture
def first(repo, remote):
    """The reply to proposing `A`, and pushing that."""
    return propose(repo, {A: "description: A\n"}, "--push")


def test_the_same_content_again_changes_nothing(repo, first):
    again = propose(repo, {A: "description: A\n"}, "--push", message="Other")
    assert again == first | {"action": "unchanged"}


def test_the_same_content_from_another_clone_is_the_same_proposal(remote, first):
    again = propose(remote.clone("other"), {A: "description: A\n"}, "--push")
    assert again["commit"] == first["commit"]


def test_the_same_file_with_new_content_adds_a_commit(repo, remote, first):
    update = propose(repo, {A: "description: Better\n"}, "--push", message="Reword")
    assert update["action"] == "updated"
    assert remote.git("rev-parse", f"{BRANCH}^") == first["commit"]


def test_naming_the_branch_adds_a_file_to_it_without_pushing(repo, remote, first):
    update = propose(repo, {"paths/p.yaml": "steps: [a]\n"}, "--branch", "add-a")
    assert update["files"] == [A, "paths/p.yaml"]
    assert remote.git("rev-parse", BRANCH) == first["commit"]


def test_another_file_under_the_same_title_gets_a_new_branch(repo, first):
    assert propose(repo, {B: "description: B\n"})["branch"] == f"{BRANCH}-2"


def test_an_edit_of_an_older_version_does_not_undo_the_newer(repo, remote):
    publish(repo, {A: "description: A\n"})
    publish(remote.clone("other"), {A: "description: Newer\n"})
    assert refusal(repo, {A: "description: Mine\n"}, "--push") == "stale-file"
    assert propose(repo, {A: "description: A\n", B: "description: B\n"}, "--push")["files"] == [B]


def test_the_commit_is_signed_as_the_user_asks(repo, tmp_path):
    repo.git("config", "commit.gpgSign", "true")
    repo.git("config", "gpg.program", tmp_path / "gpg")
    assert refusal(repo, {A: "description: A\n"}, code=3) == "cannot-commit"
    sign = "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signed-by-test"
    script(tmp_path / "gpg", sign)
    commit = propose(repo, {A: "description: A\n"})["commit"]
    assert "gpgsig signed-by-test" in repo.git("cat-file", "commit", commit)
