import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType
from unittest import mock

import pytest

import syncd


@pytest.mark.parametrize(
    ("call", "command"),
    [
        (lambda repo: repo.next(), "next"),
        (lambda repo: repo.state(), "state"),
        (lambda repo: repo.status(), "status"),
        (lambda repo: repo.list("paths"), "list paths"),
        (lambda repo: repo.show("write_fix"), "show write_fix"),
        (lambda repo: repo.find("tests", limit=2), "find tests --limit 2"),
        (lambda repo: repo.log("fix_bug"), "log fix_bug"),
        (lambda repo: repo.graph("fix_bug"), "graph fix_bug"),
        (lambda repo: repo.check(), "check"),
    ],
)
def test_a_method_returns_what_its_command_prints(repo, starter, call, command):
    starter.start("fix_bug")
    assert call(starter) == repo.syncd(*command.split())


def test_a_walk_can_be_stopped(starter):
    starter.start("fix_bug")
    assert starter.stop()["status"] == "stopped"


def test_an_open_repository_follows_commits(repo, opened):
    repo.write({"directives/a.yaml": "description: A\n"})
    assert (opened.list("directives"), opened.uncommitted()) == ([], ["directives/a.yaml"])
    repo.commit()
    assert (opened.show("a")["description"], opened.uncommitted()) == ("A", [])


def test_any_folder_of_a_worktree_opens_it(repo, tmp_path, refusal):
    other = repo.worktree("other")
    other.write({"deep/file": "x"})
    with syncd.open(other.path / "deep") as opened:
        assert opened.path == other.path
    assert refusal(opened.next).code == "closed"
    assert refusal(syncd.open, tmp_path).code == "no-repository"
    assert (
        refusal(syncd.open, tmp_path / "absent").code
        == refusal(syncd.open, "a\0").code
        == "no-folder"
    )


def test_values_keep_their_python_types(opened):
    state = opened.set_state(
        MappingProxyType({"a": "1", "b": 1, "c": "true", "d": True}), unset=("e",)
    )["state"]
    assert repr(state) == "{'a': '1', 'b': 1, 'c': 'true', 'd': True}"


def holding_itself():
    condition = {}
    condition["not"] = condition
    return condition


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda repo: repo.show(None), "name"),
        (lambda repo: repo.set_state(unset="abc"), "unset"),
        (lambda repo: repo.set_state({"a": [1]}), "set"),
        (lambda repo: repo.set_state({1: 1}), "set"),
        (lambda repo: repo.set_state({"a": float("nan")}), "set"),
        (lambda repo: repo.find("x", limit=True), "limit"),
        (lambda repo: repo.sql("select ?", "abc"), "parameters"),
        (lambda repo: repo.sql("select ?", [b"abc"]), "parameters"),
        (lambda repo: repo.import_aifp("folder"), "sources"),
        (lambda repo: syncd.open(None), "path"),
        (lambda repo: syncd.toolkit.get_directive_path_by_id(".", "p"), "repository"),
        (lambda repo: syncd.toolkit.get_directive_path_by_id(repo, 1), "path_id"),
        (
            lambda repo: syncd.toolkit.create_or_update_directive_path(
                repo, "p", applies_when=holding_itself()
            ),
            "applies_when",
        ),
    ],
)
def test_an_argument_of_the_wrong_type_is_refused_by_name(opened, refusal, call, named):
    error = refusal(call, opened)
    assert (type(error), error.code) == (syncd.UsageError, "bad-argument")
    assert f"`{named}`" in error.message


def test_an_error_survives_the_trip_from_a_worker_process(starter, refusal):
    starter.start("fix_bug")
    error = pickle.loads(pickle.dumps(refusal(starter.done, "write_fix")))
    assert (type(error), error.code, error.details["step"]) == (
        syncd.Refusal,
        "out-of-order",
        "reproduce_bug",
    )


def test_changing_a_reply_does_not_change_the_next(starter):
    starter.start("fix_bug")
    starter.next()["directive"]["roadblocks"].clear()
    assert starter.next()["directive"]["roadblocks"] != []


def test_each_thread_has_the_warnings_of_its_own_last_call(opened):
    opened.sql("values (1), (2)", limit=1)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(lambda: (opened.state(), opened.warnings)).result()[1] == []
    assert "more rows" in opened.warnings[0]
    opened.state()
    assert opened.warnings == []


@pytest.mark.parametrize("has_daemon", [False, True])
def test_threads_that_share_a_repository_lose_nothing(repo, opened, has_daemon):
    if has_daemon:
        repo.syncd("daemon", "start")
    together = threading.Barrier(6)

    def work(thread):
        together.wait()
        for number in range(5):
            opened.set_state({f"k{thread}.n{number}": number}, project="shared")
            opened.set_state({"n": number}, project=f"own{thread}")
            reply = opened.state(project=f"own{thread}")
            assert (reply["project"], reply["state"]) == (f"own{thread}", {"n": number})

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert len(opened.state(project="shared")["state"]) == 30


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_forked_workers_do_not_read_each_others_replies(repo):
    repo.syncd("daemon", "start")
    code = """if True:
        import multiprocessing, syncd
        repo = syncd.open()
        repo.state()
        def ask(name):
            return {repo.state(project=name)["project"] for _ in range(200)}
        with multiprocessing.get_context("fork").Pool(3) as pool:
            print(pool.map(ask, "abc", 1), ask("d"))"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=repo.path, capture_output=True, text=True
    )
    assert done.stdout == "[{'a'}, {'b'}, {'c'}] {'d'}\n", done.stderr


def test_a_number_past_what_can_be_used_is_refused_with_the_limit(repo):
    with syncd.open(repo.path) as opened:
        with pytest.raises(syncd.UsageError, match="a number of over 600 digits"):
            opened.set_state({"a": 10**5000})
        with pytest.raises(syncd.UsageError, match="from 1 to 2,147,483,647"):
            opened.find("a", limit=2**31)


def test_an_autospec_of_the_class_has_the_methods_parameters():
    double = mock.create_autospec(syncd.Repository, instance=True)
    double.done("build")
    with pytest.raises(TypeError, match="step"):
        double.done()


def test_a_method_can_be_patched_with_autospec(repo):
    with mock.patch.object(syncd.Repository, "next", autospec=True) as patched:
        opened = syncd.open(repo.path)
        opened.next(project="shop")
    patched.assert_called_once_with(opened, project="shop")


def test_a_refusals_diagnostics_have_plain_codes(repo):
    repo.commit({".syncd.yaml": "format: 1"})
    with syncd.open(repo.path) as opened, pytest.raises(syncd.Refusal) as refusal:
        opened.propose({"paths/x.yaml": "steps: [nope]"}, "Add x")
    assert type(refusal.value.details["diagnostics"][0]["code"]) is str
