import os


def test_init_writes_files_commits_nothing_and_can_be_repeated(bare_repo):
    first = bare_repo.syncd("init", "--starter")
    assert first["root"] == "."
    assert ".syncd.yaml" in first["written"]
    assert bare_repo.git("rev-list", "--all") == bare_repo.git("ls-files") == ""
    bare_repo.write({"paths/fix_bug.yaml": "steps: [ask_the_user]\n"})
    assert bare_repo.syncd("init", "--starter")["written"] == []
    assert (bare_repo.path / "paths/fix_bug.yaml").read_text() == "steps: [ask_the_user]\n"
    assert bare_repo.syncd("check")["errors"] == 0


def test_a_starter_suite_is_not_added_for_the_users_own_path_of_that_name(bare_repo):
    bare_repo.write({"paths/fix_bug.yaml": "steps: [ask_the_user]\n"})
    assert "evals/fix_bug_walks.yaml" not in bare_repo.syncd("init", "--starter")["written"]
    assert bare_repo.diagnostics() == []


def test_init_picks_another_root_when_the_folders_are_taken(bare_repo):
    bare_repo.write(
        {"paths/users.yaml": "get: {summary: An OpenAPI path}\n", "instructions/notes.md": "Ours"}
    )
    assert bare_repo.syncd("init", "--starter")["root"] == "instructions-2"
    assert bare_repo.diagnostics() == []
    assert bare_repo.refused("init", "--root", "elsewhere")["code"] == "already-initialised"


def test_init_adopts_definitions_that_were_written_first(bare_repo):
    bare_repo.write({"directives/a.yaml": "description: A\n"})
    assert bare_repo.syncd("init")["root"] == "."


def test_init_writes_nothing_outside_the_work_tree(bare_repo, tmp_path):
    assert bare_repo.refused("init", "--root", "../out", code=2)["code"] == "bad-root"
    (tmp_path / "out").mkdir()
    os.symlink(tmp_path / "out", bare_repo.path / "link")
    assert bare_repo.refused("init", "--starter", "--root", "link")["code"] == "outside-repository"
    assert list((tmp_path / "out").iterdir()) == []


def test_definitions_that_git_ignores_are_named(bare_repo):
    bare_repo.write({".gitignore": "[Rr]elease/\nrecovery/\n"})
    assert "git ignores directives/recovery/" in bare_repo.run("init", "--starter").err
    assert "git ignores directives/recovery/" in bare_repo.run("check").err
    bare_repo.write({".gitignore": "[Rr]elease/\n"})
    assert bare_repo.diagnostics() == []
