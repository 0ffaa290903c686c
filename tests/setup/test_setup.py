"""`init`: the configuration, the root and the starter library."""

import os

import pytest


def test_init_writes_the_configuration_at_the_top(bare_repo):
    result = bare_repo.syncd("init", "--starter")
    assert result["root"] == "."
    assert ".syncd.yaml" in result["written"]


def test_init_neither_commits_nor_stages(bare_repo):
    bare_repo.syncd("init", "--starter")
    assert bare_repo.git("rev-list", "--all") == ""
    assert bare_repo.git("ls-files") == ""


def test_a_second_init_keeps_the_users_edits(bare_repo):
    bare_repo.syncd("init", "--starter")
    bare_repo.write({"paths/fix_bug.yaml": "steps: [ask_the_user]\n"})
    assert bare_repo.syncd("init", "--starter")["written"] == []
    assert (bare_repo.path / "paths/fix_bug.yaml").read_text() == "steps: [ask_the_user]\n"
    assert bare_repo.syncd("check")["errors"] == 0


def test_a_starter_suite_is_not_added_for_the_users_own_path_of_that_name(bare_repo):
    bare_repo.write({"paths/fix_bug.yaml": "steps: [ask_the_user]\n"})
    assert "evals/fix_bug_walks.yaml" not in bare_repo.syncd("init", "--starter")["written"]
    assert bare_repo.diagnostics() == []


@pytest.fixture
def folders_taken(bare_repo):
    bare_repo.write(
        {"paths/users.yaml": "get: {summary: An OpenAPI path}\n", "instructions/notes.md": "Ours"}
    )
    return bare_repo


def test_init_picks_another_root_when_the_folders_are_taken(folders_taken):
    assert folders_taken.syncd("init", "--starter")["root"] == "instructions-2"
    assert folders_taken.diagnostics() == []


def test_a_second_init_cannot_change_the_root(folders_taken):
    folders_taken.syncd("init")
    assert folders_taken.refused("init", "--root", "elsewhere")["code"] == "already-initialised"


def test_init_adopts_definitions_that_were_written_first(bare_repo):
    bare_repo.write({"directives/a.yaml": "description: A\n"})
    assert bare_repo.syncd("init")["root"] == "."


def test_a_root_outside_the_work_tree_is_refused(bare_repo):
    assert bare_repo.refused("init", "--root", "../out", code=2)["code"] == "bad-root"


def test_init_writes_nothing_through_a_link_out_of_the_work_tree(bare_repo, tmp_path):
    (tmp_path / "out").mkdir()
    os.symlink(tmp_path / "out", bare_repo.path / "link")
    assert bare_repo.refused("init", "--starter", "--root", "link")["code"] == "outside-repository"
    assert list((tmp_path / "out").iterdir()) == []


def test_definitions_that_git_ignores_are_named(bare_repo):
    bare_repo.write({".gitignore": "[Rr]elease/\nrecovery/\n"})
    assert "git ignores directives/recovery/" in bare_repo.run("init", "--starter").err
    assert "git ignores directives/recovery/" in bare_repo.run("check").err


def test_definitions_that_git_ignores_are_still_written(bare_repo):
    bare_repo.write({".gitignore": "[Rr]elease/\nrecovery/\n"})
    bare_repo.syncd("init", "--starter")
    bare_repo.write({".gitignore": "[Rr]elease/\n"})
    assert bare_repo.diagnostics() == []


def test_settings_that_git_ignores_are_named(bare_repo):
    bare_repo.write({".gitignore": ".mcp.json\n"})
    assert "git ignores .mcp.json, so" in bare_repo.run("init", "--agent", "claude").err


def test_an_ignored_file_of_a_client_is_named_once(bare_repo):
    bare_repo.write({".gitignore": ".mcp.json\n"})
    assert bare_repo.run("init", "--agent", "claude").err.count("git ignores .mcp.json") == 1


def test_init_says_that_the_starters_checks_need_approval(bare_repo):
    assert "`syncd trust`" in bare_repo.run("init", "--starter").out.splitlines()[-1]
