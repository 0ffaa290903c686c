"""The check before a commit, and installing it beside other people's hooks."""

import sys

import pytest

from tests.repos import script
from tests.setup.checkups import run_doctor
from tests.setup.programs import take_syncd_off_the_path

GOOD = "description: Good\n"
BAD = "descripton: Bad\n"


@pytest.fixture(params=["old_git", "new_git"])
def guarded(request, repo):
    request.getfixturevalue(request.param)
    repo.commit(
        {"directives/a.yaml": GOOD, "directives/b.yaml": GOOD, "paths/p.yaml": "steps: [a]\n"}
    )
    repo.syncd("hooks", "install")
    return repo


def commits(repo, *options):
    ran = repo.try_git("commit", "-qm", "Try", *options)
    assert ran.code == 0 or "syncd refused this commit" in ran.err, ran
    return ran.code == 0


def test_commit_all_is_judged_on_the_edits_that_it_takes(guarded):
    guarded.write({"directives/a.yaml": BAD})
    assert not commits(guarded, "-a")
    guarded.git("add", "-A")
    guarded.write({"directives/a.yaml": GOOD + "level: 1\n"})
    assert commits(guarded, "-a")


def test_commit_of_one_file_is_judged_on_that_file_alone(guarded):
    guarded.write({"directives/a.yaml": BAD, "directives/b.yaml": GOOD + "level: 1\n"})
    assert not commits(guarded, "directives/a.yaml")
    guarded.git("add", "directives/a.yaml")
    assert commits(guarded, "directives/b.yaml")


def test_a_partly_staged_file_is_judged_on_its_staged_part(guarded):
    for staged, unstaged, is_accepted in [(BAD, GOOD, False), (GOOD + "level: 1\n", BAD, True)]:
        guarded.write({"directives/a.yaml": staged})
        guarded.git("add", "-A")
        guarded.write({"directives/a.yaml": unstaged})
        assert commits(guarded) == is_accepted


def test_deleting_a_directive_that_a_path_uses_is_refused(guarded):
    guarded.git("rm", "-q", "--cached", "directives/a.yaml")
    ran = guarded.try_git("commit", "-m", "Try")
    assert "paths/p.yaml:1:9: error[unknown-reference]" in ran.err


def test_a_file_that_is_only_intended_to_be_added_does_not_count(guarded):
    guarded.write({"directives/c.yaml": GOOD, "paths/p.yaml": "steps: [c]\n"})
    guarded.git("add", "paths")
    guarded.git("add", "-N", "directives")
    (diagnostic,) = guarded.diagnostics("--staged")
    assert diagnostic["code"] == "unknown-reference"


def test_a_merge_of_two_sound_branches_is_refused_when_the_result_is_broken(guarded):
    guarded.git("checkout", "-qb", "side")
    guarded.commit({"directives/b.yaml": None})
    guarded.git("checkout", "-q", "main")
    guarded.commit({"paths/p.yaml": "steps: [a, b]\n"})
    ran = guarded.try_git("merge", "--no-edit", "side")
    assert ran.code == 1
    assert "there is no directive `b`" in ran.err


def test_a_linked_worktree_is_judged_on_its_own_files(guarded):
    other = guarded.worktree("other")
    other.write({"directives/a.yaml": BAD})
    guarded.write({"directives/a.yaml": GOOD + "level: 1\n"})
    assert not commits(other, "-a")
    assert commits(guarded, "-a")


def test_a_branch_without_syncd_commits_freely(guarded):
    guarded.git("switch", "-q", "--orphan", "pages")
    guarded.write({"directives/x.yaml": BAD})
    guarded.git("add", "-A")
    assert commits(guarded)


def test_the_hook_finds_syncd_through_neither_the_path_nor_the_repository(guarded, monkeypatch):
    take_syncd_off_the_path(monkeypatch)
    guarded.write(
        {
            "click.py": "open('ran', 'w')",
            "syncd/__main__.py": "open('ran', 'w')",
            "directives/a.yaml": BAD,
        }
    )
    assert not commits(guarded, "-a")
    assert not (guarded.path / "ran").exists()


def test_installing_twice_changes_nothing(guarded):
    assert {result["action"] for result in guarded.syncd("hooks", "install")} == {"present"}
    assert {checkup["status"] for checkup in guarded.syncd("doctor")} == {"ok"}


def test_uninstalling_leaves_no_hook(guarded):
    assert {result["action"] for result in guarded.syncd("hooks", "uninstall")} == {"removed"}
    assert run_doctor(guarded)["pre-commit"]["status"] == "problem"
    guarded.write({"directives/a.yaml": BAD})
    assert commits(guarded, "-a")


def test_the_first_commit_is_checked_even_without_its_config(bare_repo):
    bare_repo.syncd("init")
    bare_repo.write({"directives/a.yaml": BAD})
    bare_repo.git("add", "directives")
    assert not commits(bare_repo)


@pytest.fixture
def their_hook(old_git, repo):
    file = repo.path / ".git/hooks/pre-commit"
    script(file, "echo theirs")
    return file


def add_the_printed_line(repo, file, after=""):
    line = repo.syncd("hooks", "install", code=1)[0]["line"]
    file.write_text(f"{file.read_text()}{after}{line}\n")


def test_another_hook_is_left_alone(repo, their_hook):
    before = their_hook.read_text()
    assert repo.syncd("hooks", "install", code=1)[0]["action"] == "manual"
    assert their_hook.read_text() == before


def test_doctor_sees_a_call_that_comes_after_an_exit(repo, their_hook):
    add_the_printed_line(repo, their_hook, after="exit 0\n")
    assert "never reaches" in run_doctor(repo)["pre-commit"]["message"]


def test_the_printed_line_counts_as_installed(repo, their_hook):
    add_the_printed_line(repo, their_hook)
    assert run_doctor(repo)["pre-commit"]["status"] == "ok"
    assert repo.syncd("hooks", "install")[0]["action"] == "present"


def test_the_printed_line_refuses_a_bad_commit_even_after_uninstall(repo, their_hook):
    add_the_printed_line(repo, their_hook)
    assert repo.syncd("hooks", "uninstall", code=1)[0]["action"] == "manual"
    repo.write({"directives/a.yaml": BAD})
    repo.git("add", "-A")
    assert repo.try_git("commit", "-m", "Try").code == 1


def test_a_hook_of_ours_that_was_edited_is_the_users(old_git, repo):
    repo.syncd("hooks", "install")
    file = repo.path / ".git/hooks/pre-commit"
    edited = file.read_text() + "make lint\n"
    file.write_text(edited)
    repo.run("hooks", "install")
    repo.run("hooks", "uninstall")
    assert file.read_text() == edited


def test_a_hooks_path_outside_the_git_directory_is_not_written(old_git, repo):
    repo.git("config", "core.hooksPath", ".githooks")
    assert repo.syncd("hooks", "install", code=1)[0]["where"] == ".githooks/pre-commit"
    assert not (repo.path / ".githooks").exists()


def test_doctor_sees_a_hook_that_is_not_executable(old_git, repo):
    repo.syncd("hooks", "install")
    (repo.path / ".git/hooks/pre-commit").chmod(0o644)
    assert "not executable" in run_doctor(repo)["pre-commit"]["message"]


def test_installing_again_mends_a_hook_whose_python_is_gone(old_git, repo, monkeypatch):
    repo.syncd("hooks", "install")
    (repo.path / ".git/hooks/pre-commit").chmod(0o644)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/gone/python")
        repo.syncd("hooks", "install")
    take_syncd_off_the_path(monkeypatch)
    assert "/gone/python is gone" in run_doctor(repo)["pre-commit"]["message"]
    repo.syncd("hooks", "install")
    assert run_doctor(repo)["pre-commit"]["status"] == "ok"


def test_config_hooks_run_beside_another_hook(new_git, repo):
    script(repo.path / ".githooks/pre-commit", "touch theirs-ran")
    repo.git("config", "core.hooksPath", ".githooks")
    assert {result["where"] for result in repo.syncd("hooks", "install")} == {"git config"}
    repo.write({"directives/a.yaml": BAD})
    repo.git("add", "-A")
    assert not commits(repo)
    assert (repo.path / "theirs-ran").exists()


def test_doctor_sees_a_config_hook_that_is_turned_off(new_git, repo):
    repo.syncd("hooks", "install")
    repo.git("config", "hook.syncd-pre-commit.enabled", "false")
    assert "turned off" in run_doctor(repo)["pre-commit"]["message"]
