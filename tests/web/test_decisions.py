"""Approving, rejecting, retrying and setting state from the page."""

import pytest

from syncd.base.errors import Refusal
from syncd.base.location import locate
from syncd.operations import registry
from syncd.operations.dispatch import Dispatcher
from tests.chains.building import MANUAL, chain, deliver, gated, statuses
from tests.web.walking import finish, hand_in, read_after, read_place, read_text, start


def decide(ui, page, decision, after=None, **more):
    form = {"after": after or read_after(ui.get(page)), "reason": "Read it"} | more
    return ui.post(f"{page}/resolve", decision=decision, **form)


@pytest.fixture
def waiting(repo):
    return hand_in(repo)


@pytest.fixture
def escalated(repo):
    reports = {"r": {"reports_state": {"pages": "count"}}}
    page = start(repo, [{"directive": "r", "max_retries": 0}], reports)
    repo.run("done", "r", "--project", "shop", "--outcome", "failure")
    return page


@pytest.fixture
def contract(repo):
    repo.commit(chain(gated(MANUAL)))
    deliver(repo, "c/a")
    return "/chains/c/a"


@pytest.mark.parametrize(("decision", "step"), [("accept", "b"), ("reject", "a"), ("retry", "a")])
def test_a_decision_moves_the_walk(repo, ui, waiting, decision, step):
    assert decide(ui, waiting, decision).status_code == 303
    assert read_place(repo) == ("active", step)


def test_a_decision_shows_under_the_users_name(ui, waiting):
    decide(ui, waiting, "accept")
    assert "Test approved a Read it" in read_text(ui.get(waiting))


def test_a_decision_needs_a_reason(repo, ui, waiting):
    assert decide(ui, waiting, "accept", reason=" ").status_code == 400
    assert read_place(repo) == ("waiting", "a")


def test_a_form_sent_again_does_not_decide_the_next_step(repo, ui, waiting):
    after = read_after(ui.get(waiting))
    decide(ui, waiting, "accept", after)
    finish(repo, "b")
    assert decide(ui, waiting, "accept", after).status_code == 409
    assert read_place(repo) == ("waiting", "b")


def test_a_stale_form_does_not_decide_a_later_visit(repo, ui, waiting):
    after = read_after(ui.get(waiting))
    decide(ui, waiting, "retry")
    finish(repo, "a")
    refusal = decide(ui, waiting, "accept", after, reason="My long reason").text
    assert "changed since the page was shown" in refusal
    assert "My long reason" in refusal


def test_the_form_of_an_old_walk_does_not_decide_a_new_one(repo, ui, waiting):
    after = read_after(ui.get(waiting))
    repo.syncd("stop", "--project", "shop")
    hand_in(repo)
    assert decide(ui, waiting, "accept", after).status_code == 409


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        (registry.resolve, {"step": "a", "decision": "accept", "reason": "Fine"}),
        (registry.set_state, {"set": {"key": 1}}),
    ],
)
def test_an_operation_refuses_a_record_that_is_not_the_latest(repo, waiting, operation, arguments):
    dispatcher = Dispatcher(locate(str(repo.path)))
    first_record = waiting.rpartition("/")[2]
    with pytest.raises(Refusal) as refusal:
        dispatcher.run(operation, **arguments, project="shop", after=first_record)
    dispatcher.close()
    assert refusal.value.code == "out-of-order"


def test_approving_without_the_report_is_refused_in_the_pages_words(ui, escalated):
    refusal = decide(ui, escalated, "accept").text
    assert "Fill in what the step reports" in refusal
    assert "--set" not in refusal


def test_approving_an_escalated_step_takes_its_report(repo, ui, escalated):
    assert 'name="set.pages"' in ui.get(escalated)
    decide(ui, escalated, "accept", **{"set.pages": "3"})
    assert repo.column("SELECT json_extract(final_state, '$.pages') FROM walks") == [3]


@pytest.mark.parametrize(
    ("condition", "typed"), [("ok == true", "true"), ("ok > 2", "3"), ("ok == '1'", "'1'")]
)
def test_setting_what_a_step_waits_for_moves_the_walk(repo, ui, condition, typed):
    page = start(repo, [{"directive": "d", "waits_for": condition}])
    ui.post(f"{page}/state", after=read_after(ui.get(page)), **{"set.ok": typed})
    assert read_place(repo) == ("active", "d")


def test_a_wait_inside_a_call_has_its_field(repo, ui):
    repo.commit({"paths/inner.yaml": {"steps": [{"directive": "d", "waits_for": "ok == true"}]}})
    assert 'name="set.ok"' in ui.get(start(repo, [{"path": "inner"}]))


def test_a_stale_form_sets_nothing(repo, ui):
    page = start(repo, [{"directive": "d", "waits_for": "ok == true"}])
    after = read_after(ui.get(page))
    repo.syncd("state", "set", "ok=false", "--project", "shop")
    assert ui.post(f"{page}/state", after=after, **{"set.ok": "true"}).status_code == 409


@pytest.mark.parametrize(
    ("decision", "status"), [("accept", "passed"), ("reject", "failed"), ("retry", "failed")]
)
def test_a_decision_settles_a_contract(repo, ui, contract, decision, status):
    decide(ui, contract, decision)
    assert statuses(repo) == {"a": status}


def test_a_stale_rejection_does_not_undo_an_approval(repo, ui, contract):
    after = read_after(ui.get(contract))
    decide(ui, contract, "accept")
    assert decide(ui, contract, "reject", after).status_code == 409
    assert statuses(repo) == {"a": "passed"}


def test_a_person_approves_by_keyboard(repo, ui, visit, waiting):
    tab = visit(ui.url(waiting))
    tab.keyboard.press("r")
    tab.keyboard.type("Read it")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    tab.get_by_text("Approved a.").wait_for()
    assert read_place(repo) == ("active", "b")


def test_a_refusal_in_the_browser_keeps_the_reason(ui, visit, escalated):
    tab = visit(ui.url(escalated))
    tab.fill("#reason", "Good enough")
    tab.get_by_role("button", name="Approve").click()
    tab.locator("form .refusal").wait_for()
    assert tab.input_value("#reason") == "Good enough"
