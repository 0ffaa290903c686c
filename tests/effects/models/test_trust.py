"""Nothing runs or is contacted without approval."""

import os
import pty

import pytest

from tests.evals.suites import case, evaluate, statuses, suite

SCRIPTED = {"subject": {"command": ["sh", "agent.sh"]}, "inputs": ["lib.sh"]}


@pytest.fixture
def trace(tmp_path):
    """The file to which a command adds a line each time it runs."""
    return tmp_path / "trace"


@pytest.fixture
def repo(repo, monkeypatch, trace):
    """With a suite whose subject is a script, and nothing approved."""
    monkeypatch.delenv("SYNCD_TRUST")
    scripts = {"agent.sh": f"echo ran >> {trace}; echo a\n", "lib.sh": "# Helpers\n"}
    repo.commit(scripts | suite(case("a"), **SCRIPTED))
    return repo


@pytest.fixture
def approved_model(repo, server):
    """The suite's subject is a model instead, which is approved and has been called once."""
    repo.commit(suite(case("a")))
    repo.syncd("trust", "--yes")
    evaluate(repo)
    assert server.take() == (1, 0)


def is_refused(repo, *options):
    return evaluate(repo, *options, code=1)["error"]["code"] == "untrusted"


@pytest.mark.parametrize("options", [(), ("--force",)])
def test_an_unapproved_command_never_runs(repo, trace, options):
    assert is_refused(repo, *options)
    assert not trace.exists()


def test_without_a_terminal_nothing_is_approved_unasked(repo):
    assert repo.refused("trust")["code"] == "untrusted"
    assert is_refused(repo, "--force")


def test_an_approved_command_runs_until_it_is_revoked(repo, trace):
    repo.syncd("trust", "--yes")
    assert statuses(evaluate(repo)) == {"a": "passed"}
    repo.syncd("trust", "--revoke")
    assert is_refused(repo, "--force")
    assert trace.read_text() == "ran\n"


@pytest.mark.parametrize("file", ["agent.sh", "lib.sh"])
def test_a_changed_script_or_input_needs_approval_again(repo, file):
    repo.syncd("trust", "--yes")
    repo.write({file: "echo changed\n"})
    assert is_refused(repo)
    assert f"changed since you approved it: {file}" in repo.run("trust").err


def test_an_unapproved_model_is_never_called(repo, server):
    repo.commit(suite(case("a")))
    assert is_refused(repo)
    assert server.asked == []


def test_a_new_check_needs_approval(repo, approved_model, server, trace):
    repo.write(suite(case("a", {"not": {"command": ["touch", str(trace)]}})))
    assert is_refused(repo, "--force")
    assert server.asked == []
    assert not trace.exists()


def test_another_key_needs_approval(repo, approved_model, server, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "hush")
    repo.write({".syncd.yaml": server.config(api_key_env="OTHER_KEY")})
    assert is_refused(repo, "--force")
    assert server.asked == []


def test_another_endpoint_needs_approval(repo, approved_model, server):
    repo.write({".syncd.yaml": server.config(base_url=server.url + "/other")})
    assert is_refused(repo, "--force")
    assert server.asked == []


def test_ci_can_trust_just_what_one_revision_names(repo, monkeypatch):
    monkeypatch.setenv("SYNCD_TRUST", "rev:main")
    repo.git("checkout", "-qb", "request")
    repo.commit(suite(case("a"), case("new", {"contains": "a"}), **SCRIPTED))
    assert evaluate(repo)["iteration"]["cases_passed"] == 2
    repo.commit({"agent.sh": "echo changed\n"})
    assert is_refused(repo)


def test_approval_holds_in_its_clones_worktrees_alone(repo, remote):
    repo.syncd("trust", "--yes")
    assert statuses(evaluate(repo.worktree("linked"))) == {"a": "passed"}
    repo.syncd("sync")
    assert is_refused(remote.clone("other"), "--force")


@pytest.mark.parametrize(("typed", "is_approved"), [(b"y\n", True), (b"\n", False)])
def test_on_a_terminal_it_asks_about_what_it_shows(repo, typed, is_approved):
    keyboard, terminal = pty.openpty()
    child = repo.spawn("trust", stdin=terminal)
    os.write(keyboard, typed)
    _, shown = child.communicate()
    os.close(keyboard)
    os.close(terminal)
    assert "command: sh agent.sh\n    used by suite:s\n    depends on 2 files" in shown
    assert {grant["approved"] for grant in repo.syncd("trust", "--list")} == {is_approved}
