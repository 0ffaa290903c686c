import json
import os
import subprocess
import sys

import pytest

from syncd.base.location import locate
from syncd.storage.git.store import Store
from syncd.storage.git.trees import edit_tree
from syncd.storage.records.layout import RECORDS

LOCAL_REF = RECORDS.ref

WRITER = """
import sys
from syncd.cli.main import run
for number in range(12):
    assert run(["state", "set", f"w{sys.argv[1]}.n{number}=true", "--project", "shared"]) == 0
"""


@pytest.fixture
def walking(repo):
    repo.commit({"directives/a.yaml": "description: A\n", "directives/b.yaml": "description: B\n"})
    repo.commit({"paths/p.yaml": "steps: [a, b]\n"})
    repo.syncd("start")
    return repo


def users_things(repo):
    files = {
        file: file.read_bytes()
        for file in repo.path.rglob("*")
        if file.is_file() and ".git" not in file.parts
    }
    return (
        files,
        repo.git("reflog"),
        repo.git("branch", "-av"),
        (repo.path / ".git/index").read_bytes(),
    )


def plant(repo, files):
    store = Store(locate(str(repo.path)))
    tip = store.ref(LOCAL_REF)
    tree = edit_tree(
        store, store.find_tree(tip), {path: store.write_blob(text) for path, text in files.items()}
    )
    store.move_ref(
        LOCAL_REF, store.write_commit(tree, [tip], "Plant\n", ("Test", "test@example.invalid")), tip
    )


def test_eight_processes_recording_at_once_lose_nothing_and_touch_nothing_of_the_users(repo):
    repo.write({"staged.txt": "Staged"})
    repo.git("add", "staged.txt")
    repo.write({"staged.txt": "Edited since", "untracked.txt": "New"})
    before = users_things(repo)
    writers = [
        subprocess.Popen(
            [sys.executable, "-P", "-c", WRITER, str(number)],
            cwd=repo.path,
            stdout=subprocess.DEVNULL,
        )
        for number in range(8)
    ]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert len(repo.syncd("state", "--project", "shared")["state"]) == 96
    assert repo.git("rev-list", "--count", LOCAL_REF) == "96"
    assert repo.syncd("status")["conflicts"] == []
    assert users_things(repo) == before
    assert repo.try_git("fsck", "--strict", "--no-dangling")[:2] == (0, "")


def test_of_several_that_finish_the_same_step_one_wins(walking):
    rivals = [walking.spawn("done", "a", "--json") for _ in range(4)]
    replies = [json.loads(rival.communicate()[0]) for rival in rivals]
    assert (
        sorted(reply.get("step") or reply["error"]["code"] for reply in replies)
        == ["b"] + ["out-of-order"] * 3
    )
    assert walking.column("select count(*) from records where type = 'done'") == [1]


def test_a_record_is_a_json_file_that_names_the_one_before(walking):
    walking.syncd("done", "a")
    files = walking.git("ls-tree", "-r", "--name-only", LOCAL_REF).split()
    first, second = (json.loads(walking.git("show", f"{LOCAL_REF}:{file}")) for file in files[1:])
    assert [file.split("/")[0] for file in files] == ["blobs", "records", "records"]
    assert {
        key: second[key]
        for key in ("format", "type", "author", "branch", "commit", "previous", "step")
    } == {
        "format": 1,
        "type": "done",
        "author": "Test <test@example.invalid>",
        "branch": "main",
        "commit": walking.git("rev-parse", "HEAD"),
        "previous": first["id"],
        "step": "a",
    }


def test_a_read_writes_nothing_to_git(walking):
    def gits_files():
        found = (walking.path / ".git").rglob("*")
        return {
            file: file.read_bytes()
            for file in found
            if file.is_file() and "syncd" not in file.parts[-3:-1]
        }

    walking.write({"directives/a.yaml": "description: Edited\n"})
    os.utime(walking.path / "directives/b.yaml", (0, 0))
    before = gits_files(), walking.git("rev-parse", LOCAL_REF)
    for command in (
        "next",
        "status",
        "check",
        "check --staged",
        "list paths --worktree",
        "log a",
        "doctor",
    ):
        assert walking.run(*command.split()).out or command.startswith("check")
    assert (gits_files(), walking.git("rev-parse", LOCAL_REF)) == before


def test_a_lock_left_by_a_killed_writer_is_cleared(walking):
    (walking.path / ".git/refs/syncd/records.lock").touch()
    assert walking.syncd("done", "a")["step"] == "b"


def test_recording_needs_no_identity_and_ignores_a_hooks_author(walking, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Amended")
    walking.git("config", "user.useConfigOnly", "true")
    walking.git("config", "--global", "--remove-section", "user")
    walking.syncd("done", "a")
    assert walking.git("log", "-1", "--format=%an", LOCAL_REF) == "syncd"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"{not json", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"format": 1, "id": "\\ud800"}', "not valid JSON"),
        (b'{"format": 2, "id": "x"}', "format 2"),
        (b'{"format": 1, "id": "x", "type": "teleport"}', "teleport"),
        (b'{"format": 1, "id": "x", "type": "done"}', "malformed"),
    ],
    ids=["syntax", "depth", "surrogate", "newer", "type", "fields"],
)
def test_what_is_not_understood_is_kept_and_skipped_with_a_warning(walking, content, reason):
    plant(walking, {"records/x.json": content})
    reply = walking.syncd("done", "a")
    assert reply["step"] == "b"
    assert reason in reply["warnings"][0]
    assert "records/x.json" in walking.git("ls-tree", "-r", "--name-only", LOCAL_REF)


def test_a_snapshot_that_was_altered_is_not_served(walking):
    file = walking.git("ls-tree", "-r", "--name-only", LOCAL_REF, "blobs")
    plant(
        walking,
        {file: walking.git("show", f"{LOCAL_REF}:{file}").replace('"A"', '"Altered"').encode()},
    )
    assert walking.refused("next")["code"] == "missing-snapshot"
    walking.syncd("start", "--refresh")
    assert walking.syncd("next")["directive"]["description"] == "A"


def test_the_index_follows_a_ref_that_was_moved_back(walking):
    before = walking.syncd("next")
    walking.syncd("done", "a")
    walking.git("update-ref", LOCAL_REF, LOCAL_REF + "~")
    assert walking.syncd("next") == before


def test_secrets_are_masked_before_they_are_recorded(walking, monkeypatch):
    walking.commit(
        {
            ".syncd.yaml": "format: 1\nservices: {s: {base_url: 'http://127.0.0.1', token_env: S_TOKEN}}\n"
        }
    )
    monkeypatch.setenv("S_TOKEN", "correct-horse-battery")
    token = "ghp_" + "a1" * 18
    walking.syncd(
        "state",
        "set",
        "url=https://me:hunter2@example.invalid/x",
        "task=task-management-for-everyone-here",
    )
    reply = walking.syncd("done", "a", "--note", f"Used correct-horse-battery and {token}.")
    assert reply["previous"]["note"] == "Used [masked] and [masked]."
    assert reply["state"] == {
        "url": "https://me:[masked]@example.invalid/x",
        "task": "task-management-for-everyone-here",
    }
    history = walking.git("log", "-p", LOCAL_REF)
    assert not any(secret in history for secret in ("correct-horse", token, "hunter2"))


def test_a_masked_value_is_warned_of_and_ordinary_ones_are_kept(walking):
    kept = {
        "branch": "sk-1234-fix-oauth2-login-redirect",
        "url": "http://localhost:8080?to=a@b.test",
    }
    ran = walking.run("state", "set", *(f"{key}={value}" for key, value in kept.items()))
    assert walking.syncd("state")["state"] == kept and "warning" not in ran.err
    for key in (
        "sk-" + "a1" * 16,
        "sk-proj-" + "aB3" * 9,
        "sk-lf-1a2b3c4d-0000-1111-2222-3a4b5c6d7e8f",
    ):
        assert "recorded and used as '[masked]'" in walking.run("state", "set", f"key={key}").err
