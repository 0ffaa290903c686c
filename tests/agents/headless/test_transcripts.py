"""A conversation among the transcripts."""

import atif
import pytest

from syncd.storage.records.summaries import identify_transcript
from syncd.storage.records.transcripts import conversation_reference


@pytest.fixture
def reference(talk, replay):
    replay.play("claude", "work")
    return talk.store(talk.run("claude", "Mend the cart of order-77341."), "dev/first")


def test_the_stored_file_is_plain_atif(repo, reference):
    trajectory = atif.Trajectory.model_validate_json(repo.git("show", reference))
    assert (trajectory.extra["actor"], trajectory.extra["ending"]) == ("dev/first", "finished")


def test_its_reference_is_known_beforehand(reference):
    assert reference == conversation_reference("dev/first")


def test_show_prints_its_calls_with_their_results(repo, reference):
    lines = repo.run("show", "transcript:dev/first").out.splitlines()
    assert lines[0].startswith("dev/first: claude 2.")
    assert "finished, 5 tool calls, 1,320 tokens, $0.0" in lines[0]
    call = lines.index('   > Bash {"command": "echo Permission denied; exit 1"}')
    assert lines[call + 1 : call + 3] == ["     ! Exit code 1", "     ! Permission denied"]


@pytest.mark.parametrize("form", ["transcript:{id}", "transcript:{id:.6}", "{reference}"])
def test_show_finds_it_by_id_or_reference(repo, reference, form):
    shown = repo.syncd("show", form.format(id=identify_transcript(reference), reference=reference))
    assert atif.Trajectory.model_validate(shown["definition"]).extra["actor"] == "dev/first"


@pytest.mark.parametrize("name", ["", "dev/other", "abcdef12", "refs/syncd/transcripts:../x"])
def test_show_refuses_a_transcript_that_is_not_there(repo, reference, name):
    assert repo.refused("show", f"transcript:{name}")["code"] == "not-found"


def test_show_escapes_what_would_steer_a_terminal(repo, talk):
    talk.store(talk.run_script(r"printf 'a\033]0;title\007'"))
    assert "\033" not in repo.run("show", "transcript:own/first").out


def test_redact_finds_it_by_its_text(repo, reference):
    [file] = repo.syncd("redact", "--find", "order-77341", "--all")["files"]
    assert (file["kind"], file["about"]) == ("transcript", "dev/first")
    assert repo.refused("show", reference)["code"] == "not-found"


@pytest.mark.parametrize(("push", "code"), [("all", 0), ("results", 1)])
def test_it_is_shared_only_with_push_all(repo, remote, reference, push, code):
    repo.commit({".syncd.yaml": f"format: 1\nrecords: {{push: {push}}}"})
    repo.git("push", "-q")
    repo.syncd("sync")
    clone = remote.clone("clone")
    clone.syncd("sync")
    assert clone.run("show", reference).code == code


def test_secrets_in_the_environment_are_masked_everywhere(repo, talk, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "dummy-deploy-value")
    script = "cat; env; echo $DEPLOY_TOKEN >&2; exit 1"
    conversation = talk.run_script(script, "Use dummy-deploy-value.")
    stored = repo.git("show", talk.store(conversation))
    assert "DEPLOY_TOKEN=[masked]" in stored
    assert "dummy-deploy-value" not in f"{stored} {conversation} {talk.events}"


def test_a_long_text_keeps_both_its_ends(talk):
    output = talk.run_script("echo first; seq 100000; echo last").output
    assert (output[:5], output[-4:]) == ("first", "last")
    assert "characters left out]" in output
