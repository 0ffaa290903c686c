"""Nothing that goes wrong with the guard blocks the agent."""

import json
import os
import pty
import random
import subprocess
import sys

import pytest

from syncd.agents.guard.forms import CLIENT_NAMES
from syncd.agents.guard.hooks import list_hooks
from syncd.cli.guard.run import LARGEST_PAYLOAD
from tests.agents.guard.talk import Talk, guard, load_payloads
from tests.repos import SYNCD, Repo, script
from tests.shop import CONFIG

ODD_VALUES = [
    *(None, True, 1e999, [], {}, [[None]], ["\0"], {"project": "\ud800"}, {"project": "x" * 300}),
    *("", "\0", "\ud800", "..", "/", ".", "src/cart.py/x", "src/", ":(top)", "src/*", "a/" * 3000),
    *("src/" + "n" * 300, "src/a\nb", "[" * 5000, "*** Move to: x", "*** Delete File: src/.."),
    *(
        "cd \0; syncd trust",
        "cd ~/\0; syncd trust",
        "syncd next --project \ud800",
        "syncd $(" * 999,
    ),
]


def assert_allowed(ran, reason):
    assert (ran.code, ran.out) == (0, "")
    assert reason in ran.err


@pytest.fixture
def denied_edit(shop):
    return load_payloads("claude", shop.path)["PreToolUse Write"]


@pytest.mark.parametrize(
    "content",
    [b"", b"null", b"[1]", b'{"a": ', b"\xff\xfe", pytest.param(b"[" * 99_999, id="deep")],
)
def test_a_bad_payload_is_allowed(repo, content):
    assert_allowed(guard(repo, ["claude", "PreToolUse"], content), "JSON object")


def test_a_huge_payload_is_allowed(repo):
    assert_allowed(guard(repo, ["claude"], b" " * (LARGEST_PAYLOAD + 1)), "MiB")


def test_a_large_edit_is_still_judged(talk):
    assert talk.use("Write", {"file_path": "src/cart.py", "content": "x" * 5_000_000})


def test_a_payload_may_begin_with_a_byte_order_mark(shop, denied_edit):
    assert "deny" in guard(shop, ["claude"], json.dumps(denied_edit).encode("utf-8-sig")).out


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "Missing argument"),
        (["clod"], "the clients are"),
        (["claude", "Teatime"], "the events are"),
        (["claude", "Stop", "more"], "extra argument"),
        (["claude", "--bogus"], "--bogus"),
    ],
)
def test_wrong_usage_is_allowed(shop, denied_edit, arguments, reason):
    assert_allowed(guard(shop, arguments, denied_edit), reason)


def test_broken_settings_at_head_may_be_mended(shop):
    talk = Talk(shop)
    shop.commit({".syncd.yaml": CONFIG + "oops: [\n"})
    assert [talk.edit(".syncd.yaml"), talk.stop()] == [{}, {}]


def test_a_repository_without_syncd_is_left_alone(bare_repo):
    talk = Talk(bare_repo, "gemini")
    replies = [talk.start(), talk.prompt(), talk.edit("a"), talk.shell("git commit -n")]
    assert [*replies, talk.call_next(), talk.stop()] == [{}] * 6
    assert not (bare_repo.path / ".git/syncd").exists()


def test_a_folder_in_no_repository_is_allowed(tmp_path):
    payload = load_payloads("claude", tmp_path)["Stop"]
    assert_allowed(guard(Repo(tmp_path), ["claude"], payload), "not in a git work tree")


def test_a_repository_with_no_commit_is_allowed(bare_repo):
    bare_repo.write({".syncd.yaml": CONFIG})
    talk = Talk(bare_repo)
    assert [talk.start(), talk.edit("src/cart.py"), talk.stop()] == [{}, {}, {}]


def test_a_fault_in_syncd_is_allowed(shop, denied_edit, monkeypatch):
    monkeypatch.setattr("syncd.operations.guard.edits.find_head_rules", lambda *_: 1 / 0)
    assert_allowed(guard(shop, ["claude"], denied_edit), "a fault in syncd: ZeroDivisionError")


@pytest.mark.parametrize("older_syncd", [None, "exit 2"])
def test_the_hook_succeeds_without_a_syncd_that_has_the_guard(tmp_path, older_syncd):
    if older_syncd:
        script(tmp_path / "syncd", older_syncd)
    command = list_hooks("copilot")[0].command
    assert subprocess.run(command, shell=True, env={"PATH": str(tmp_path)}).returncode == 0


def test_it_does_not_wait_at_a_terminal(repo):
    ours, theirs = pty.openpty()
    process = repo.spawn("guard", "claude", stdin=theirs)
    _, err = process.communicate(timeout=60)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0 and "reads a hook's JSON from stdin" in err


@pytest.mark.parametrize("redirection", ["<&-", ">&-", ">/dev/full", "2>/dev/full <&-"])
def test_a_stream_that_fails_is_no_failure(shop, denied_edit, redirection):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *SYNCD, "guard", "claude"]
    assert subprocess.run(command, input=json.dumps(denied_edit).encode()).returncode == 0


def garble(fields, chance):
    """Put odd values in some fields of a real payload, and in more of a tool's arguments."""
    garbled = dict(fields)
    for key, value in fields.items():
        is_chosen = chance.random() < 1 / (len(fields) + 1)
        if is_chosen:
            garbled[key] = chance.choice(ODD_VALUES)
        elif isinstance(value, dict):
            garbled[key] = garble(value, chance)
    return garbled


@pytest.mark.parametrize("client", CLIENT_NAMES)
def test_no_payload_is_a_fault(shop, client):
    Talk(shop, client).syncd("start", "fix")
    payloads = list(load_payloads(client, shop.path).items())
    chance = random.Random(client)
    for key, payload in chance.choices(payloads, k=100):
        garbled = garble(payload, chance)
        ran = guard(shop, [client, key.split()[0]], garbled)
        assert ran.code == 0 and "fault in syncd" not in ran.err, garbled
        assert isinstance(json.loads(ran.out or "{}"), dict)


def list_imports(payload):
    command = [sys.executable, "-X", "importtime", *SYNCD[1:], "guard", "claude"]
    ran = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True)
    return ran.stdout, {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}


def test_a_shell_command_loads_almost_nothing(shop):
    _, imported = list_imports(load_payloads("claude", shop.path)["PreToolUse Bash"])
    assert "syncd.cli.guard.respond" in imported
    assert imported.isdisjoint({"click", "subprocess", "syncd.operations.registry"})


def test_the_daemon_decides_on_an_edit(shop, denied_edit):
    shop.syncd("daemon", "start")
    reply, imported = list_imports(denied_edit)
    assert "deny" in reply
    assert imported.isdisjoint({"click", "sqlite3", "yaml"})
