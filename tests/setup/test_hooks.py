import json
import os
import sys
from pathlib import Path

import pytest

from tests.repos import script

GOOD, BAD = "description: Good\n", "descripton: Bad\n"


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


def health(repo):
    return {one["name"]: one for one in json.loads(repo.run("doctor", "--json").out)}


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
    assert (
        "paths/p.yaml:1:9: error[unknown-reference]" in guarded.try_git("commit", "-m", "Try").err
    )


def test_a_file_that_is_only_intended_to_be_added_does_not_count(guarded):
    guarded.write({"directives/c.yaml": GOOD, "paths/p.yaml": "steps: [c]\n"})
    guarded.git("add", "paths")
    guarded.git("add", "-N", "directives")
    assert [one["code"] for one in guarded.diagnostics("--staged")] == ["unknown-reference"]


def test_a_merge_of_two_sound_branches_is_refused_when_the_result_is_broken(guarded):
    guarded.git("checkout", "-qb", "side")
    guarded.commit({"directives/b.yaml": None})
    guarded.git("checkout", "-q", "main")
    guarded.commit({"paths/p.yaml": "steps: [a, b]\n"})
    ran = guarded.try_git("merge", "--no-edit", "side")
    assert (ran.code, "there is no directive `b`" in ran.err) == (1, True)


def test_a_linked_worktree_is_judged_on_its_own_files(guarded):
    other = guarded.worktree("other")
    other.write({"directives/a.yaml": BAD})
    guarded.write({"directives/a.yaml": GOOD + "level: 1\n"})
    assert (commits(other, "-a"), commits(guarded, "-a")) == (False, True)


def test_a_branch_without_syncd_commits_freely(guarded):
    guarded.git("switch", "-q", "--orphan", "pages")
    guarded.write({"directives/x.yaml": BAD})
    guarded.git("add", "-A")
    assert commits(guarded)


def test_the_hook_needs_no_path_and_imports_nothing_from_the_repository(guarded, monkeypatch):
    folders = [
        one for one in os.environ["PATH"].split(os.pathsep) if not Path(one, "syncd").exists()
    ]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    guarded.write(
        {
            "click.py": "open('ran', 'w')",
            "syncd/__main__.py": "open('ran', 'w')",
            "directives/a.yaml": BAD,
        }
    )
    assert not commits(guarded, "-a")
    assert not (guarded.path / "ran").exists()


def test_installing_twice_changes_nothing_and_uninstalling_leaves_no_hook(guarded):
    assert {one["action"] for one in guarded.syncd("hooks", "install")} == {"present"}
    assert {one["status"] for one in guarded.syncd("doctor")} == {"ok"}
    assert {one["action"] for one in guarded.syncd("hooks", "uninstall")} == {"removed"}
    assert health(guarded)["pre-commit"]["status"] == "problem"
    guarded.write({"directives/a.yaml": BAD})
    assert commits(guarded, "-a")


def test_the_first_commit_is_checked_even_without_its_config(bare_repo):
    bare_repo.syncd("init")
    bare_repo.write({"directives/a.yaml": BAD})
    bare_repo.git("add", "directives")
    assert not commits(bare_repo)


def test_another_hook_is_left_alone_and_the_printed_line_works(old_git, repo):
    file = repo.path / ".git/hooks/pre-commit"
    script(file, "echo theirs")
    before = file.read_text()
    first = repo.syncd("hooks", "install", code=1)[0]
    assert (first["action"], file.read_text()) == ("manual", before)
    file.write_text(f"{before}exit 0\n{first['line']}\n")
    assert "never reaches" in health(repo)["pre-commit"]["message"]
    file.write_text(f"{before}{first['line']}\n")
    assert health(repo)["pre-commit"]["status"] == "ok"
    assert repo.syncd("hooks", "install")[0]["action"] == "present"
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


def test_doctor_sees_a_hook_that_would_not_run(old_git, repo, monkeypatch):
    repo.syncd("hooks", "install")
    (repo.path / ".git/hooks/pre-commit").chmod(0o644)
    assert "not executable" in health(repo)["pre-commit"]["message"]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/gone/python")
        repo.syncd("hooks", "install")
    folders = [
        one for one in os.environ["PATH"].split(os.pathsep) if not Path(one, "syncd").exists()
    ]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    assert "/gone/python is gone" in health(repo)["pre-commit"]["message"]
    repo.syncd("hooks", "install")
    assert health(repo)["pre-commit"]["status"] == "ok"


def test_config_hooks_run_beside_another_hook(new_git, repo):
    script(repo.path / ".githooks/pre-commit", "touch theirs-ran")
    repo.git("config", "core.hooksPath", ".githooks")
    assert {one["where"] for one in repo.syncd("hooks", "install")} == {"git config"}
    repo.write({"directives/a.yaml": BAD})
    repo.git("add", "-A")
    assert not commits(repo)
    assert (repo.path / "theirs-ran").exists()
    repo.git("config", "hook.syncd-pre-commit.enabled", "false")
    assert "turned off" in health(repo)["pre-commit"]["message"]
