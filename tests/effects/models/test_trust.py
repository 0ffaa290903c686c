"""Nothing runs or is contacted without approval, and no secret is recorded."""

import os
import pty

import pytest

from tests.evals.suites import case, evaluate, stale, statuses, suite, verdicts
from tests.models import Raw

TOKEN = "ghp_" + "a1" * 18


@pytest.fixture
def wary(repo, monkeypatch, tmp_path):
    monkeypatch.delenv("SYNCD_TRUST")
    agent = {"agent.sh": f"echo ran >> {tmp_path}/ran; echo a\n", "lib.sh": "# Helpers\n"}
    repo.commit(
        agent | suite(case("a"), subject={"command": ["sh", "agent.sh"]}, inputs=["lib.sh"])
    )
    return repo


def is_refused(repo, *options):
    return evaluate(repo, *options, code=1)["error"]["code"] == "untrusted"


def test_an_unapproved_command_never_runs(wary, tmp_path):
    assert is_refused(wary)
    assert wary.refused("trust")["code"] == "untrusted"
    assert (is_refused(wary, "--force"), (tmp_path / "ran").exists()) == (True, False)
    wary.syncd("trust", "--yes")
    assert statuses(evaluate(wary)) == {"a": "passed"}
    wary.syncd("trust", "--revoke")
    assert (is_refused(wary, "--force"), (tmp_path / "ran").read_text()) == (True, "ran\n")


@pytest.mark.parametrize("file", ["agent.sh", "lib.sh"])
def test_a_changed_script_or_input_needs_approval_again(wary, file):
    wary.syncd("trust", "--yes")
    wary.write({file: "echo changed\n"})
    assert is_refused(wary)
    assert f"changed since you approved it: {file}" in wary.run("trust").err


def test_a_new_check_or_endpoint_or_key_needs_approval(wary, server, monkeypatch, tmp_path):
    monkeypatch.setenv("OTHER_KEY", "hush")
    wary.commit(suite(case("a")))
    assert (is_refused(wary), server.asked) == (True, [])
    wary.syncd("trust", "--yes")
    evaluate(wary)
    for change in (
        suite(case("a", {"not": {"command": ["touch", f"{tmp_path}/touched"]}})),
        {".syncd.yaml": server.config(api_key_env="OTHER_KEY")},
        {".syncd.yaml": server.config(base_url=server.url + "/other")},
    ):
        wary.write(change)
        assert is_refused(wary, "--force")
        wary.git("checkout", ".")
    assert (server.take(), (tmp_path / "touched").exists()) == ((1, 0), False)


def test_ci_can_trust_just_what_one_revision_names(wary, monkeypatch):
    monkeypatch.setenv("SYNCD_TRUST", "rev:main")
    wary.git("checkout", "-qb", "request")
    wary.commit(
        suite(
            case("a"),
            case("new", {"contains": "a"}),
            subject={"command": ["sh", "agent.sh"]},
            inputs=["lib.sh"],
        )
    )
    assert evaluate(wary)["iteration"]["cases_passed"] == 2
    wary.commit({"agent.sh": "echo changed\n"})
    assert is_refused(wary)


def test_approval_stays_in_its_clone(wary, remote):
    wary.syncd("trust", "--yes")
    assert statuses(evaluate(wary.worktree("linked"))) == {"a": "passed"}
    wary.syncd("sync")
    assert is_refused(remote.clone("other"), "--force")


@pytest.mark.parametrize(("typed", "is_approved"), [(b"y\n", True), (b"\n", False)])
def test_on_a_terminal_it_shows_what_it_would_approve_and_asks(wary, typed, is_approved):
    ours, theirs = pty.openpty()
    child = wary.spawn("trust", stdin=theirs)
    os.write(ours, typed)
    assert (
        "command: sh agent.sh\n    used by suite:s\n    depends on 2 files"
        in child.communicate()[1]
    )
    os.close(ours), os.close(theirs)
    assert {one["approved"] for one in wary.syncd("trust", "--list")} == {is_approved}


def everything_recorded(repo):
    return repo.git("log", "-p", "refs/syncd/records", "refs/syncd/transcripts")


def test_secrets_are_graded_but_never_recorded_or_shown_to_the_judge(repo, server, monkeypatch):
    monkeypatch.setenv("THE_KEY", "correct-horse-battery")
    script = f"echo near {TOKEN} $THE_KEY; echo $THE_KEY >&2; echo $THE_KEY > out.txt; printf '\\0%s' $THE_KEY > out.bin"
    assertions = [
        {"not": {"regex": "ghp_"}},
        {"contains": "near"},
        {"command": ["cat", "out.txt"]},
        "It has masked",
    ]
    config = {".syncd.yaml": server.config(api_key_env="THE_KEY")}
    repo.commit(
        config
        | suite(
            case("a", *assertions, prompt=f"Use {TOKEN}"), subject={"command": ["sh", "-c", script]}
        )
    )
    assert verdicts(evaluate(repo, "--note", f"With {TOKEN}")) == [False, True, True, True]
    repo.syncd("feedback", "s/a", "It leaked correct-horse-battery")
    for text in (everything_recorded(repo), server.asked[0].prompt):
        assert "[masked]" in text
        assert [part for part in ("correct-horse", "a1a1a1") if part in text] == []


def test_a_masked_transcript_is_not_graded_as_if_it_were_the_output(repo, server):
    server.answer = lambda _: TOKEN
    repo.commit(suite(case("a")))
    evaluate(repo)
    repo.write(suite(case("a", {"not": {"contains": "ghp_"}})))
    assert (stale(repo)["a"][0], verdicts(evaluate(repo))) == ("run", [False])


def test_a_key_that_a_server_echoes_is_masked(repo, server, monkeypatch):
    monkeypatch.setenv("THE_KEY", "correct-horse-battery")
    server.answer = lambda asked: Raw(401, {"error": "x" * 280 + asked.headers["authorization"]})
    repo.commit({".syncd.yaml": server.config(api_key_env="THE_KEY")} | suite(case("a")))
    assert "correct" not in repo.run("eval").out + repo.git("log", "-p", "refs/syncd/records")
