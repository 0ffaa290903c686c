"""What is recorded, and what recording leaves alone."""

import json
import os
import subprocess
import sys

import pytest

from syncd.storage.git.trees import edit_tree
from syncd.storage.records.layout import RECORDS
from tests.storage.helpers import AUTHOR, assert_fsck_is_silent, list_files, open_store

WRITER = """
import sys
from syncd.cli.main import run
for number in range(12):
    assert run(["state", "set", f"w{sys.argv[1]}.n{number}=true", "--project", "shared"]) == 0
"""


@pytest.fixture
def walking(repo):
    """A repository with a walk at `a`, before `b`."""
    repo.commit({"directives/a.yaml": "description: A\n", "directives/b.yaml": "description: B\n"})
    repo.commit({"paths/p.yaml": "steps: [a, b]\n"})
    repo.syncd("start")
    return repo


def capture_users_work(repo):
    files = [file for file in repo.path.rglob("*") if file.is_file() and ".git" not in file.parts]
    return {
        "files": {file: file.read_bytes() for file in files},
        "reflog": repo.git("reflog"),
        "branches": repo.git("branch", "-av"),
        "index": (repo.path / ".git/index").read_bytes(),
    }


def capture_git_files(repo):
    files = [file for file in (repo.path / ".git").rglob("*") if file.is_file()]
    return {file: file.read_bytes() for file in files if "syncd" not in file.parts[-3:-1]}


def plant_file(repo, path, content):
    """Put a file among the records, as another program might."""
    store = open_store(repo)
    tip = store.ref(RECORDS.ref)
    tree = edit_tree(store, store.find_tree(tip), {path: store.write_blob(content)})
    store.move_ref(RECORDS.ref, store.write_commit(tree, [tip], "Plant\n", AUTHOR), tip)


def start_writer(repo, number):
    command = [sys.executable, "-P", "-c", WRITER, str(number)]
    return subprocess.Popen(command, cwd=repo.path, stdout=subprocess.DEVNULL)


def test_eight_processes_can_record_at_once(repo):
    repo.write({"staged.txt": "Staged"})
    repo.git("add", "staged.txt")
    repo.write({"staged.txt": "Edited since", "untracked.txt": "New"})
    before = capture_users_work(repo)

    writers = [start_writer(repo, number) for number in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8

    assert len(repo.syncd("state", "--project", "shared")["state"]) == 96
    assert repo.git("rev-list", "--count", RECORDS.ref) == "96"
    assert repo.syncd("status")["conflicts"] == []
    assert capture_users_work(repo) == before
    assert_fsck_is_silent(repo)


def test_of_several_that_finish_the_same_step_one_wins(walking):
    rivals = [walking.spawn("done", "a", "--json") for _ in range(4)]
    replies = [json.loads(rival.communicate()[0]) for rival in rivals]
    outcomes = sorted(reply.get("step") or reply["error"]["code"] for reply in replies)
    assert outcomes == ["b", "out-of-order", "out-of-order", "out-of-order"]
    assert walking.column("select count(*) from records where type = 'done'") == [1]


def test_a_record_is_a_json_file_that_names_the_one_before(walking):
    walking.syncd("done", "a")
    files = list_files(walking, RECORDS.ref)
    assert [file.split("/")[0] for file in files] == ["blobs", "records", "records"]

    first, second = (json.loads(walking.git("show", f"{RECORDS.ref}:{file}")) for file in files[1:])
    expected = {
        "format": 1,
        "type": "done",
        "author": "Test <test@example.invalid>",
        "actor": "Test <test@example.invalid>",
        "branch": "main",
        "commit": walking.git("rev-parse", "HEAD"),
        "previous": first["id"],
        "step": "a",
    }
    assert {key: second[key] for key in expected} == expected


def test_a_read_writes_nothing_to_git(walking):
    walking.write({"directives/a.yaml": "description: Edited\n"})
    os.utime(walking.path / "directives/b.yaml", (0, 0))
    files = capture_git_files(walking)
    tip = walking.git("rev-parse", RECORDS.ref)

    for command in ("next", "status", "list paths --worktree", "log a", "doctor"):
        assert walking.run(*command.split()).out
    walking.run("check")
    walking.run("check", "--staged")

    assert capture_git_files(walking) == files
    assert walking.git("rev-parse", RECORDS.ref) == tip


def test_a_lock_left_by_a_killed_writer_is_cleared(walking):
    (walking.path / ".git/refs/syncd/records.lock").touch()
    assert walking.syncd("done", "a")["step"] == "b"


def test_with_no_identity_the_author_is_syncd_even_in_a_hook(walking, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Amended")
    walking.git("config", "user.useConfigOnly", "true")
    walking.git("config", "--global", "--remove-section", "user")
    walking.syncd("done", "a")
    assert walking.git("log", "-1", "--format=%an", RECORDS.ref) == "syncd"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        pytest.param(b"{not json", "not valid JSON", id="syntax"),
        pytest.param(b"[" * 100_000, "not valid JSON", id="depth"),
        pytest.param(b'{"format": 1, "id": "\\ud800"}', "not valid JSON", id="surrogate"),
        pytest.param(b'{"format": 2, "id": "x"}', "format 2", id="newer"),
        pytest.param(b'{"format": 1, "id": "x", "type": "teleport"}', "teleport", id="type"),
        pytest.param(b'{"format": 1, "id": "x", "type": "done"}', "malformed", id="fields"),
    ],
)
def test_what_is_not_understood_is_kept_but_skipped_with_a_warning(walking, content, reason):
    plant_file(walking, "records/x.json", content)
    reply = walking.syncd("done", "a")
    assert reply["step"] == "b"
    assert reason in reply["warnings"][0]
    assert "records/x.json" in list_files(walking, RECORDS.ref)


def test_a_snapshot_that_was_altered_is_not_served(walking):
    [file] = list_files(walking, RECORDS.ref, "blobs")
    snapshot = walking.git("show", f"{RECORDS.ref}:{file}")
    plant_file(walking, file, snapshot.replace('"A"', '"Altered"').encode())
    assert walking.refused("next")["code"] == "missing-snapshot"
    walking.syncd("start", "--refresh")
    assert walking.syncd("next")["directive"]["description"] == "A"


def test_the_index_follows_a_ref_that_was_moved_back(walking):
    before = walking.syncd("next")
    walking.syncd("done", "a")
    walking.git("update-ref", RECORDS.ref, RECORDS.ref + "~")
    assert walking.syncd("next") == before


def test_secrets_in_a_note_are_masked_before_they_are_recorded(walking, monkeypatch):
    service = {"base_url": "http://127.0.0.1", "token_env": "S_TOKEN"}
    walking.commit({".syncd.yaml": {"format": 1, "services": {"s": service}}})
    monkeypatch.setenv("S_TOKEN", "correct-horse-battery")
    token = "ghp_" + "a1" * 18
    reply = walking.syncd("done", "a", "--note", f"Used correct-horse-battery and {token}.")
    assert reply["previous"]["note"] == "Used [masked] and [masked]."
    history = walking.git("log", "-p", RECORDS.ref)
    assert "correct-horse" not in history
    assert token not in history


def test_a_password_in_the_state_is_masked_before_it_is_recorded(walking):
    task = "task-management-for-everyone-here"
    walking.syncd("state", "set", "url=https://me:hunter2@example.invalid/x", f"task={task}")
    state = walking.syncd("done", "a")["state"]
    assert state == {"url": "https://me:[masked]@example.invalid/x", "task": task}
    assert "hunter2" not in walking.git("log", "-p", RECORDS.ref)


def test_values_that_only_look_like_secrets_are_kept(walking):
    values = {
        "branch": "sk-1234-fix-oauth2-login-redirect",
        "url": "http://localhost:8080?to=a@b.test",
    }
    ran = walking.run("state", "set", *(f"{key}={value}" for key, value in values.items()))
    assert "warning" not in ran.err
    assert walking.syncd("state")["state"] == values


def test_a_masked_value_is_warned_of(walking):
    keys = ("sk-" + "a1" * 16, "sk-proj-" + "aB3" * 9, "sk-lf-1a2b3c4d-0000-1111-2222-3a4b5c6d7e8f")
    for key in keys:
        assert "recorded and used as '[masked]'" in walking.run("state", "set", f"key={key}").err
