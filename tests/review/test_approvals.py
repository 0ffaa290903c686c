import pytest

from tests.chains.building import MANUAL, chain, deliver, gated

SIGNED = {"directive": "d", "acceptance_criteria": [MANUAL], "max_retries": 1}


@pytest.fixture
def topic(repo):
    repo.commit(
        {
            "directives/d.yaml": "{description: D, reports_state: {n: {type: count, default: 0}}}",
            "paths/signed.yaml": {"steps": [SIGNED]},
            "paths/held.yaml": {"steps": ["d", {"id": "e", "directive": "d", "waits_for": "ok"}]},
        }
        | chain(gated(MANUAL))
    )
    repo.git("switch", "-qc", "topic")
    repo.commit({"file": "Text"})
    return repo


@pytest.fixture
def waiting(topic, be):
    topic.syncd("start", "signed")
    be("ann")
    topic.syncd("done", "d")
    be("")
    return topic


def resolve(repo, name, decision, *more):
    repo.run("resolve", name, decision, "--reason", "So be it", *more)


def summarise(repo):
    review = repo.syncd("review", "main")
    return review["verdict"], [override["kind"] for override in review["overrides"]]


def test_a_planned_sign_off_leaves_the_verdict_clear(waiting):
    resolve(waiting, "d", "--accept")
    assert summarise(waiting) == ("clear", ["approval"])


def test_it_is_not_shown_as_an_override(waiting):
    resolve(waiting, "d", "--accept")
    text = waiting.run("review", "main").out
    assert "Test approved signed/d (So be it)" in text
    assert "Overrid" not in text


def test_work_that_was_sent_back_before_its_approval_is_clear(waiting):
    resolve(waiting, "d", "--reject")
    waiting.syncd("done", "d")
    resolve(waiting, "d", "--accept")
    assert summarise(waiting) == ("clear", ["approval", "approval"])


def test_a_change_of_state_during_the_wait_does_not_hide_the_plan(waiting):
    waiting.syncd("state", "set", "other=1")
    resolve(waiting, "d", "--accept")
    assert summarise(waiting) == ("clear", ["approval", "state"])


def test_accepting_an_escalation_is_an_override(topic):
    topic.syncd("start", "signed")
    for _ in range(2):
        topic.run("done", "d", "--outcome", "failure")
    resolve(topic, "d", "--accept")
    assert summarise(topic) == ("attention", ["resolve"])


def test_accepting_another_report_is_an_override(waiting):
    resolve(waiting, "d", "--accept", "--set", "n=3")
    assert summarise(waiting) == ("attention", ["resolve"])


def test_an_agent_that_signs_off_its_own_work_overrides(waiting, be):
    be("ann")
    resolve(waiting, "d", "--accept")
    assert summarise(waiting) == ("attention", ["resolve"])


def test_a_planned_sign_off_of_a_contract_is_an_approval(topic):
    deliver(topic, "c/a")
    resolve(topic, "c/a", "--accept")
    assert summarise(topic) == ("clear", ["approval"])


@pytest.mark.parametrize(("setter", "kinds"), [("", ["approval", "state"]), ("ann", ["state"])])
def test_an_awaited_key_is_an_approval_unless_the_agent_set_it(topic, be, setter, kinds):
    topic.syncd("start", "held")
    be("ann")
    topic.syncd("done", "d")
    be(setter)
    topic.syncd("state", "set", "ok=true", "other=1")
    topic.syncd("done", "e")
    assert summarise(topic) == ("clear", kinds)
