"""What the index of definitions serves when files are broken, uncommitted or absent."""

import pytest

from tests.repos import eventually


@pytest.fixture
def partly_broken(hooked):
    hooked.commit(
        {
            "directives/good.yaml": "description: Good\ninteractions: [{directive: bad}]\n",
            "directives/bad.yaml": "description: [\n",
            "paths/fine.yaml": "steps: [good]\n",
            "paths/hurt.yaml": "steps: [good, bad]\n",
        }
    )
    return hooked


def test_a_broken_file_is_warned_of_until_it_is_mended(partly_broken):
    ran = partly_broken.run("list", "paths")
    assert ran.out.split() == ["name", "description", "fine"]
    assert "directives/bad.yaml" in ran.err
    partly_broken.commit({"directives/bad.yaml": "description: Mended\n"})
    assert partly_broken.run("list", "paths").err == ""


def test_a_broken_file_has_a_row_in_diagnostics(partly_broken):
    rows = partly_broken.syncd("sql", "select file, code from diagnostics")
    assert rows == [{"file": "directives/bad.yaml", "code": "yaml-syntax"}]


def test_what_needs_a_broken_file_is_left_out(partly_broken):
    left_out = partly_broken.syncd("status")["index"]["left_out"]
    assert left_out == ["directives/bad.yaml", "paths/hurt.yaml"]
    assert "it uses the directive `bad`" in partly_broken.refused("start", "hurt")["message"]
    assert partly_broken.syncd("next", "--from", "good")["options"] == []


def test_a_sound_path_starts_beside_a_broken_file(partly_broken):
    reply = partly_broken.syncd("start")
    assert reply["step"] == "good"
    assert "directives/bad.yaml" in reply["warnings"][0]


def test_a_broken_config_keeps_its_sound_settings(repo):
    repo.commit(
        {
            ".syncd.yaml": "format: 1\nroot: agent\ntypo: 1\n",
            "agent/directives/a.yaml": "description: A\n",
        }
    )
    assert repo.column("select name from directives") == ["a"]


@pytest.mark.parametrize("with_daemon", [False, True])
@pytest.mark.parametrize("harm", ["delete", "overwrite"])
def test_an_index_that_is_deleted_or_damaged_is_rebuilt(repo, harm, with_daemon):
    repo.commit({"directives/a.yaml": "description: A\n", "paths/p.yaml": "steps: [a]\n"})
    before = repo.syncd("start")
    if with_daemon:
        repo.syncd("daemon", "start")
        eventually(lambda: any(repo.syncd("daemon", "status")["worktrees"].values()))
    for file in (repo.path / ".git/syncd/index").glob("*.db"):
        file.unlink()
        if harm == "overwrite":
            file.write_bytes(b"not a database" * 1000)
    assert repo.syncd("next") == before
    assert repo.column("select count(*) from records") == [1]
    assert repo.syncd("check")["errors"] == 0


@pytest.fixture
def with_text(repo):
    """A repository whose directive `a` has its instructions in a.md."""
    repo.commit({"directives/a.yaml": "description: A\ninstructions_file: a.md\n", "a.md": "Old"})
    return repo


def test_an_unrelated_edit_brings_no_note(with_text):
    with_text.write({"notes.txt": "Unrelated", "directives/README.md": "Unrelated"})
    assert with_text.run("show", "a").err == ""


def test_an_edited_definition_is_shown_from_head_with_a_note(with_text):
    with_text.write({"a.md": "New"})
    ran = with_text.run("show", "a")
    assert "instructions: Old" in ran.out
    assert "the work tree differs in a.md" in ran.err


def test_worktree_shows_the_edit_with_no_note(with_text):
    with_text.write({"a.md": "New"})
    committed = with_text.run("show", "a")
    edited = with_text.run("show", "a", "--worktree")
    assert edited.out == committed.out.replace("Old", "New")
    assert edited.err == ""


def test_an_uncommitted_definition_is_served_only_with_worktree(with_text):
    with_text.write({"directives/b.yaml": "description: B\n"})
    assert "directives/b.yaml" in with_text.run("show", "b").err
    assert with_text.syncd("sql", "select count(*) n from directives", "--worktree") == [{"n": 2}]


def test_before_init_the_advice_is_to_init(bare_repo):
    assert "syncd init" in bare_repo.run("list", "paths").err
    assert bare_repo.refused("check")["code"] == "not-initialised"


def test_before_the_first_commit_the_advice_is_to_commit(bare_repo):
    bare_repo.syncd("init")
    assert "commit it" in bare_repo.run("list", "paths").err


def test_state_can_be_set_before_the_first_commit(bare_repo):
    bare_repo.syncd("init")
    assert bare_repo.syncd("state", "set", "a=1")["state"] == {"a": 1}
