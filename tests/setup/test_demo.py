"""`syncd demo`. A run takes seconds, so each test checks all that one run shows."""

import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from syncd.setup import demo_scenes
from tests.repos import SYNCD, Repo


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where the demo makes its folder."""
    folder = tmp_path / "scratch space"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


@pytest.fixture
def outside(tmp_path, scratch):
    """A folder that is in no repository."""
    return Repo(tmp_path)


def find_kept_repo(scratch):
    (top,) = scratch.glob("*/repository")
    return Repo(top)


def test_the_demo_tells_its_story_outside_any_repository_leaving_nothing(outside, scratch):
    ran = outside.run("demo")
    assert (ran.code, ran.err) == (0, "")
    story = [
        "error[unknown-reference]",
        "compiled",
        "error[out-of-order]",
        "quick_fix: completed",
        "-> completed",
        "Not walked",
        "error[out-of-scope]",
        "walks cover",
    ]
    places = [ran.out.rindex(words) for words in story]
    assert places == sorted(places)
    assert list(scratch.iterdir()) == []


def test_keep_leaves_the_records_but_no_daemon(outside, scratch):
    result = outside.syncd("demo", "--keep")
    repo = find_kept_repo(scratch)
    assert result["repository"] == str(repo.path)
    scenes = [event["text"] for event in result["events"] if event["kind"] == "scene"]
    assert scenes == [title for title, _ in demo_scenes.SCENES]
    assert repo.column("select status from walks") == ["completed", "completed"]
    assert repo.syncd("daemon", "status") == {"running": False}


def test_the_demo_neither_reads_nor_touches_what_is_the_users(repo, scratch):
    def read_files():
        return {file: file.read_bytes() for file in repo.path.rglob("*") if file.is_file()}

    before = read_files()
    home = Path(os.environ["HOME"])
    (home / ".gitconfig").write_text(
        "[commit]\ngpgsign = true\n[core]\nhooksPath = elsewhere\n[broken"
    )
    Repo(home).write({".config/git/ignore": "*.yaml\n"})
    theirs = {
        "GIT_DIR": str(repo.path / ".git"),
        "GIT_INDEX_FILE": str(repo.path / ".git/index"),
        "GIT_AUTHOR_NAME": "",
        "SYNCD_NO_DAEMON": "1",
        "SYNCD_HOOK_PROBE": "1",
        "XDG_CONFIG_HOME": str(home / ".config"),
    }
    process = subprocess.run(
        [*SYNCD, "demo", "--json"], cwd=repo.path, env=os.environ | theirs, capture_output=True
    )
    assert process.returncode == 0, process.stderr
    assert json.loads(process.stdout)["repository"] is None
    assert read_files() == before


@pytest.mark.parametrize(
    ("scene", "complaint"),
    [
        (
            lambda stage: stage.run("syncd show nothing"),
            "`syncd show nothing` to exit with 0, not 1",
        ),
        (
            lambda stage: stage.run("git status", says="a surprise"),
            "`git status` to print `a surprise`",
        ),
    ],
)
def test_an_unmet_expectation_fails_the_demo_leaving_no_daemon(
    outside, scratch, monkeypatch, scene, complaint
):
    monkeypatch.setattr(demo_scenes, "SCENES", [demo_scenes.SCENES[0], ("Goes wrong", scene)])
    error = outside.refused("demo", "--keep", code=3)
    assert error["code"] == "demo-failed"
    assert complaint in error["message"]
    assert find_kept_repo(scratch).syncd("daemon", "status") == {"running": False}


def test_a_demo_that_is_terminated_cleans_up(outside, scratch):
    with outside.spawn("demo") as process:
        next(line for line in process.stdout if "Started the daemon" in line)
        socket = Path(find_kept_repo(scratch).syncd("daemon", "status")["socket"])
        process.send_signal(signal.SIGTERM)
        process.communicate()
    assert process.returncode == 130
    assert not socket.exists()
    assert list(scratch.iterdir()) == []


def test_without_git_the_demo_says_so(outside, scratch, monkeypatch):
    monkeypatch.setenv("PATH", str(scratch))
    assert outside.refused("demo", code=3)["code"] == "no-git"
