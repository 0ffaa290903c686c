"""Gates that outlast a client's patience."""

import threading

import anyio
import pytest

from syncd.mcp import repeats
from tests.chains.building import chain, checked
from tests.mcp.clients import client_of
from tests.mcp.gates import HeldGate, define_gate
from tests.mcp.wire import wire_to


@pytest.fixture
def gate(repo):
    """It fails."""
    gate = HeldGate(repo, "broken")
    repo.syncd("start", "p")
    yield gate
    gate.release()


def give_up(agent, gate, **arguments):
    """Call `done`, and cancel the call while its gate runs."""
    call = agent.begin("done", **arguments)
    gate.await_run()
    call.cancel()
    agent.call("next")


def give_up_and_let_it_end(agent, gate, step="fix"):
    give_up(agent, gate, step=step)
    gate.run_to_its_end()
    # This waits for the first call's turn to end, and leaves its result unheard.
    agent.refused("done", step=step, visit="unknown")


@pytest.mark.parametrize(
    ("transport", "mode"),
    [("stdio", "legacy"), ("stdio", "auto"), ("http", "legacy"), ("http", "auto")],
)
def test_progress_names_the_criterion_for_as_long_as_it_runs(repo, gate, transport, mode):
    counts = []

    async def hear(count, _total, message):
        if message == "Checking tests (1 of 1)":
            counts.append(count)
        if len(counts) == 2:
            gate.release()

    async def act():
        async with client_of(repo, transport, mode) as client:
            await client.call_tool("done", {"step": "fix"}, 60, progress_callback=hear)

    anyio.run(act)
    assert counts[0] < counts[1]


@pytest.mark.parametrize("gives_visit", [False, True])
def test_a_repeat_joins_the_gate_that_a_cancelled_call_began(repo, gate, gives_visit):
    visit = {"visit": repo.syncd("next")["visit"]} if gives_visit else {}
    with wire_to(repo) as wire:
        first = wire.begin("done", step="fix")
        gate.await_run()
        wire.cancel(first)
        second = wire.begin("done", step="fix", note="Again", **visit)
        wire.await_progress("Checking tests")
        gate.release()
        reply = wire.finish(second)
    assert (reply["repeated"], reply["previous"]["outcome"], gate.runs) == (True, "failure", 1)


def test_a_repeat_joins_the_gate_of_another_server(repo, gate, agent):
    first = agent.begin("done", step="fix")
    gate.await_run()
    with wire_to(repo) as wire:
        second = wire.begin("done", step="fix")
        wire.await_progress("Checking tests")
        gate.release()
        assert wire.finish(second)["previous"] == first.result().structured_content["previous"]
    assert gate.runs == 1


def test_many_abandoned_repeats_do_not_keep_the_last_from_its_result(gate, agent):
    for _ in range(8):
        give_up(agent, gate, step="fix")
    gate.release()
    assert agent.call("done", step="fix")["repeated"]
    assert gate.runs == 1


def test_a_repeat_after_a_failed_gate_uses_no_retry(gate, agent):
    give_up_and_let_it_end(agent, gate)
    reply = agent.call("done", step="fix")
    assert (reply["repeated"], reply["previous"]["outcome"], gate.runs) == (True, "failure", 1)


def test_a_repeat_after_a_passed_gate_gives_the_pass(repo, gate, agent):
    repo.write({"code.txt": "good"})
    give_up_and_let_it_end(agent, gate)
    repo.write({"later.txt": ""})
    assert agent.call("done", step="fix")["status"] == "completed"


def test_a_repeat_of_a_contract_gives_its_verdict(repo, gate, agent):
    repo.commit(chain(checked("k", HeldGate.CHECK)))
    agent.call("claim", chain="c")
    repo.commit({"code.txt": "good"})
    give_up(agent, gate, step="c/k")
    gate.run_to_its_end()
    assert agent.call("done", step="c/k")["contract"]["status"] == "passed"


def test_a_gate_that_reached_no_verdict_is_not_run_again_for_its_error(repo, agent):
    gate = HeldGate(repo, "good")
    judged = {"id": "judged", "description": "It reads well"}
    checks = [{"id": "tests", "description": "Tests", "check": HeldGate.CHECK}, judged]
    repo.commit({"paths/p.yaml": {"steps": [{"directive": "fix", "acceptance_criteria": checks}]}})
    agent.call("start", path="p")
    give_up(agent, gate, step="fix")
    gate.release()
    assert agent.refused("done", step="fix")["code"] == "no-judge"
    assert gate.runs == 1


def test_new_work_is_a_new_try(repo, gate, agent):
    give_up_and_let_it_end(agent, gate)
    repo.write({"code.txt": "good"})
    assert agent.call("done", step="fix")["status"] == "completed"


def test_the_new_visit_is_a_new_try(gate, agent):
    give_up_and_let_it_end(agent, gate)
    agent.call("done", step="fix", visit=agent.call("next")["visit"])
    assert gate.runs == 2


def test_a_call_after_a_result_that_was_heard_is_a_new_try(gate, agent, monkeypatch):
    monkeypatch.setattr(repeats, "_SHORTEST_CLIENT_TIMEOUT", threading.TIMEOUT_MAX)
    give_up_and_let_it_end(agent, gate)
    replies = [agent.call("done", step="fix") for _ in range(3)]
    assert ["repeated" in reply for reply in replies] == [True, False, False]


def test_a_long_calls_result_is_kept_in_case_the_client_gave_up_without_a_word(
    gate, agent, monkeypatch
):
    monkeypatch.setattr(repeats, "_SHORTEST_CLIENT_TIMEOUT", 0)
    gate.release()
    agent.call("done", step="fix")
    assert agent.call("done", step="fix")["repeated"]


def test_an_unheard_pass_is_not_spent_on_a_later_walk(repo, gate, agent):
    repo.write({"code.txt": "good"})
    give_up_and_let_it_end(agent, gate)
    agent.call("start", path="p")
    repo.write({"code.txt": "broken"})
    assert agent.call("done", step="fix")["previous"]["outcome"] == "failure"


def test_a_damaged_receipt_is_passed_over(repo, agent):
    define_gate(repo, "broken")
    agent.call("start", path="p")
    agent.call("done", step="fix")
    [receipt] = (repo.path / ".git/syncd/local/receipts").glob("*[!k]")
    receipt.write_text('{"visit": []}')
    assert "repeated" not in agent.call("done", step="fix")
