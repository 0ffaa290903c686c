"""Definitions and evals read a file's real content, or fail with its name."""

import json

import pytest

from tests.storage.git.filtered import POINTER, scramble, use_lfs

CONFIG = "format: 1\nmodels: {parrot: {command: [cat]}}\n"
CASE = {"id": "a", "prompt": "Read", "files": ["in.txt"], "assertions": [{"contains": "real text"}]}
SUBJECTS = {"model": {}, "command": {"subject": {"command": ["cat", "in.txt"]}}}
CASES = {"evals/s.yaml": "cases_file: evals/c.csv\n", "evals/c.csv": "prompt,contains\nhi,hi\n"}


@pytest.fixture
def repo(repo, monkeypatch):
    monkeypatch.setenv("SYNCD_TRUST", "all")
    repo.commit({".syncd.yaml": CONFIG})
    return repo


@pytest.fixture(params=["rot13", "lfs"])
def filtered(request, repo, needs, monkeypatch):
    if request.param == "lfs":
        use_lfs(repo, needs, monkeypatch, "*.txt", "*.csv")
    else:
        scramble(repo, "*.txt", "*.csv")
    return repo


def suite(subject):
    return {"evals/s.yaml": {"cases": [CASE], **SUBJECTS[subject]}}


def list_errors(repo, *arguments):
    found = repo.diagnostics(*arguments)
    return [(row["file"], row["code"]) for row in found if row["severity"] == "error"]


def count_passes(repo, *arguments):
    repo.syncd("eval", "s", *arguments)
    return repo.column("select count(*) from runs where status = 'passed'")[0]


def test_a_model_gets_the_content_of_a_filtered_file(filtered):
    filtered.commit(suite("model") | {"in.txt": "real text\n"})
    assert count_passes(filtered) == 1


@pytest.mark.parametrize("subject", SUBJECTS)
def test_a_revision_is_read_by_its_own_attributes(filtered, monkeypatch, subject):
    commit = filtered.commit(suite(subject) | {"in.txt": "real text\n"})
    filtered.commit({".gitattributes": None, "in.txt": "other\n"})
    monkeypatch.setenv("GIT_LFS_SKIP_SMUDGE", "1")
    assert count_passes(filtered, "--rev", commit) == 1


@pytest.mark.parametrize("where", [(), ("--staged",)])
def test_a_filtered_file_of_cases_is_sound_before_it_is_committed(filtered, where):
    filtered.write(CASES)
    filtered.git("add", "-A")
    assert list_errors(filtered, *where) == []


def test_a_filtered_file_of_cases_is_sound_once_it_is_committed(filtered):
    filtered.commit(CASES)
    assert list_errors(filtered, "--rev", "HEAD") == []


def test_a_result_for_a_file_in_lfs_outlives_its_commit(repo, needs, monkeypatch):
    use_lfs(repo, needs, monkeypatch, "*.txt")
    repo.write(suite("model") | {"in.txt": "real text\n"})
    count_passes(repo)
    repo.commit()
    assert count_passes(repo) == 1


@pytest.mark.parametrize("subject", SUBJECTS)
@pytest.mark.parametrize("where", [(), ("--rev", "HEAD")])
def test_a_pointer_is_given_to_no_subject(repo, subject, where):
    repo.commit(suite(subject) | {"in.txt": POINTER})
    ran = repo.run("eval", "s", *where)
    assert ran.code != 0
    assert "in.txt is in Git LFS" in ran.out + ran.err


def test_a_pointer_in_place_of_cases_breaks_only_its_suite(repo):
    repo.commit(CASES | {"evals/c.csv": POINTER, "directives/d.yaml": "description: D\n"})
    assert list_errors(repo) == [("evals/c.csv", "unreadable-file")]
    assert repo.syncd("show", "d")["name"] == "d"


def test_instructions_are_served_once_their_filter_is_mended(repo):
    scramble(repo, "*.md")
    directive = {"description": "D", "instructions_file": "d.md"}
    repo.commit({"directives/d.yaml": directive, "d.md": "Real text"})
    smudge = repo.git("config", "filter.rot13.smudge")
    repo.git("config", "filter.rot13.smudge", "false")
    repo.refused("show", "d")
    repo.git("config", "filter.rot13.smudge", smudge)
    assert repo.syncd("show", "d")["definition"]["instructions"] == "Real text"


def test_an_edit_is_read_in_its_working_tree_encoding(repo):
    repo.commit({".gitattributes": "directives/* working-tree-encoding=SHIFT-JIS\n"})
    repo.write({"directives/d.yaml": "description: 日本\n".encode("shift-jis")})
    assert repo.syncd("show", "d", "--worktree")["description"] == "日本"


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
def test_check_sees_an_edit_that_git_is_told_to_overlook(repo, mark):
    repo.commit({"directives/d.yaml": json.dumps({"description": "D"})})
    repo.git("update-index", mark, "directives/d.yaml")
    repo.write({"directives/d.yaml": "nonsense: ["})
    assert list_errors(repo) == [("directives/d.yaml", "yaml-syntax")]
