import os
import shutil

import pytest

import syncd
from syncd.operations.libraries import fetch
from syncd.storage.git import foreign, foreign_tree
from tests.operations.libraries.team import HARMLESS, SKILL, TEAM, read_files, refuse
from tests.repos import Repo, public_data, script

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"


def add(repo, url, *options):
    return repo.syncd("library", "add", url, "--as", "team", *options)["libraries"][0]


def refuse_add(repo, url, *options, code=1):
    return refuse(repo, "add", "--as", "team", *options, "--", url, code=code)


def test_only_what_the_definitions_name_is_copied(user):
    copied = user.git("ls-files", "libraries/team").replace("libraries/team/", "").split()
    assert {file for file in copied if not file.startswith(".")} == TEAM.keys() - {
        ".syncd.yaml",
        "README.md",
        "scripts/deploy.sh",
    }


def test_a_clone_needs_no_access_to_the_library(user, team):
    shutil.rmtree(team.path)
    assert user.clone("clone").syncd("start", "release")["step"] == "run_tests"


def test_the_configuration_keeps_its_comments_and_line_endings(repo, team):
    written = b"\xef\xbb\xbf# Ours\r\nformat:   1  # stays\r\n"
    repo.commit({".syncd.yaml": written})
    add(repo, team.path)
    repo.syncd("library", "remove", "team")
    assert (repo.path / ".syncd.yaml").read_bytes() == written


def test_a_dry_run_writes_nothing(repo, team):
    before = read_files(repo)
    add(repo, team.path, "--dry-run")
    assert read_files(repo) == before


@pytest.mark.parametrize("rev", ["old", "v1", "refs/tags/v1", "whole id", "short id"])
def test_a_revision_may_be_a_branch_a_tag_or_a_commit(repo, team, rev):
    first = team.git("rev-parse", "HEAD")
    team.git("branch", "old")
    team.git("tag", "-a", "-m", "First", "v1")
    team.commit(HARMLESS)
    rev = {"whole id": first, "short id": first[:8]}.get(rev, rev)
    assert add(repo, team.path, "--rev", rev)["commit"] == first


@pytest.mark.parametrize("rev", ["nowhere", "--upload-pack=x", "main:main", "*", "", "a" * 40])
def test_an_unknown_revision_is_refused(repo, team, rev):
    assert refuse_add(repo, team.path, f"--rev={rev}", code=2)["code"] == "unknown-revision"


def test_a_relative_path_is_pinned_from_the_top(repo, team):
    (repo.path / "src").mkdir()
    assert add(Repo(repo.path / "src"), "../../team")["url"] == "../team"


def test_a_library_may_use_the_other_hash_function(repo, tmp_path):
    other = Repo.create(tmp_path / "other", "--object-format=sha256")
    assert other.commit(TEAM) == add(repo, other.path)["commit"]


def test_the_settings_of_this_clone_say_where_a_url_leads(repo, team):
    repo.git("config", f"url.{team.path}.insteadOf", "file:///moved/team")
    assert add(repo, "file:///moved/team")["url"] == "file:///moved/team"


def test_the_users_own_ssh_command_is_used(repo, team, tmp_path):
    script(tmp_path / "connect", 'shift; exec sh -c "$1"')
    repo.git("config", "core.sshCommand", tmp_path / "connect")
    repo.git("config", "ssh.variant", "simple")
    assert add(repo, f"me@127.0.0.1:{team.path}")["commit"] == team.git("rev-parse", "HEAD")


def test_no_hook_runs_in_a_fetch(repo, team, tmp_path):
    (tmp_path / "hooks").mkdir()
    script(tmp_path / "hooks/reference-transaction", f"touch {tmp_path}/ran")
    repo.git("config", "--global", "core.hooksPath", tmp_path / "hooks")
    add(repo, team.path, "--rev", team.git("rev-parse", "--short", "HEAD"))
    assert not (tmp_path / "ran").exists()


def test_a_script_stays_executable(repo, team):
    (team.path / "scripts/test.sh").chmod(0o755)
    team.commit()
    add(repo, team.path)
    assert os.access(repo.path / "libraries/team/scripts/test.sh", os.X_OK)


def test_a_link_inside_the_library_becomes_a_file(repo, team):
    (team.path / "skills/tidy/notes.md").symlink_to("../../README.md")
    team.commit()
    add(repo, team.path)
    notes = repo.path / "libraries/team/skills/tidy/notes.md"
    assert (notes.is_symlink(), notes.read_text()) == (False, TEAM["README.md"])


def test_settings_that_stay_behind_are_named(repo, team):
    team.commit({".syncd.yaml": "format: 1\nmodels: {echo: {command: [cat]}}\n"})
    assert add(repo, team.path)["left_out"] == ["its models: echo"]


@pytest.mark.parametrize("url", ["", "--upload-pack=x", "ext::true", "ext://x", "a\nb", "fd::7"])
def test_a_url_is_never_an_option_or_a_command(repo, url):
    assert refuse_add(repo, url, code=2)["code"] == "bad-url"


def test_a_folder_that_is_no_repository_is_refused(repo, tmp_path):
    assert refuse_add(repo, tmp_path / "absent", code=3)["code"] == "remote-failed"


@pytest.mark.parametrize("link", ["skills/tidy/notes.md", "scripts/test.sh", "directives/x.yaml"])
def test_a_link_that_leads_out_is_refused(repo, team, tmp_path, link):
    (tmp_path / "private.yaml").write_text("description: Private.\n")
    (team.path / link).unlink(missing_ok=True)
    (team.path / link).symlink_to(tmp_path / "private.yaml")
    team.commit()
    assert refuse_add(repo, team.path)["code"] == "bad-library"


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"skills/tidy/logo.png": POINTER}, "Git LFS"),
        ({"skills/tidy/A/x.md": "", "skills/tidy/a/y.md": ""}, "one name"),
        ({"skills/tidy/a\nb": ""}, "safe name"),
        ({"directives/bad.yaml": "description: [\n"}, "yaml-syntax"),
        ({"paths/p.yaml": "description: P.\nsteps: [absent]\n"}, "unknown-reference"),
        ({"directives/tidy.yaml": None, "directives/run_tests.yaml": None}, "no definition"),
    ],
)
def test_a_library_that_cannot_be_copied_says_why(repo, team, files, why):
    team.commit(files)
    assert why in refuse_add(repo, team.path)["message"]


@pytest.mark.parametrize("name", ["..", ".git", ".GIT"])
def test_a_folder_that_git_would_not_check_out_is_refused(repo, tmp_path, name):
    other = Repo.create(tmp_path / "other")
    blob = other.git("hash-object", "-w", "--stdin", input=SKILL)
    inner = other.git("mktree", input=f"100644 blob {blob}\tconfig\n")
    rows = f"100644 blob {blob}\tSKILL.md\n040000 tree {inner}\t{name}\n"
    top = other.git("mktree", input=f"040000 tree {other.git('mktree', input=rows)}\ttidy\n")
    other.git("update-ref", "HEAD", other.git("commit-tree", "-m", "Odd", top))
    assert refuse_add(repo, other.path)["code"] == "bad-library"


def test_a_submodule_in_a_skill_is_refused(repo, team):
    team.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},skills/tidy/tools")
    team.git("commit", "-q", "-m", "Add tools")
    assert "submodule" in refuse_add(repo, team.path)["message"]


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (fetch, "MOST_FILES"),
        (foreign_tree, "MOST_LISTED_FILES"),
        (foreign_tree, "MOST_READ_BYTES"),
        (foreign, "MOST_DOWNLOAD_BYTES"),
    ],
)
def test_each_limit_is_enforced(repo, team, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    assert refuse_add(repo, team.path)["code"] == "too-large"


def test_a_large_file_in_a_skill_is_refused(repo, team):
    team.commit({"skills/tidy/data.bin": bytes(fetch.MOST_BYTES + 1)})
    assert refuse_add(repo, team.path)["code"] == "too-large"


def test_a_folder_of_the_users_is_not_replaced(repo, team):
    repo.write({"libraries/team/mine.c": "int x;\n"})
    assert refuse_add(repo, team.path)["code"] == "already-there"


def test_a_name_is_not_used_twice(user, team):
    assert refuse_add(user, team.path)["code"] == "already-there"


def test_an_ignored_folder_is_refused(repo, team):
    repo.commit({".gitignore": "libraries/\n"})
    assert refuse_add(repo, team.path)["code"] == "cannot-edit"


def test_nothing_is_written_through_a_link(repo, team, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo.path / "libraries").symlink_to(tmp_path / "elsewhere")
    assert refuse_add(repo, team.path)["code"] == "cannot-edit"


def test_python_has_the_same_operations(repo, team):
    with syncd.open(repo.path) as repository:
        repository.add_library(str(team.path), "team")
        assert [library["status"] for library in repository.list_libraries()] == ["current"]


def test_a_path_walks_the_skills_of_a_public_collection(repo, tmp_path):
    skills = Repo.create(tmp_path / "superpowers")
    shutil.copytree(public_data("superpowers"), skills.path, dirs_exist_ok=True)
    skills.commit()
    repo.syncd("library", "add", skills.path, "--as", "sp")
    steps = "steps: [sp.systematic-debugging, sp.test-driven-development]\n"
    repo.commit({"paths/debug.yaml": f"description: Debug.\n{steps}"})
    repo.syncd("start", "debug")
    assert "Test-Driven Development" in repo.run("done", "systematic-debugging").out
