import pytest

import syncd
from syncd.base.location import locate
from syncd.mcp.call import Caller
from syncd.mcp.tools import TOOLS
from tests.chains.building import chain, contract, criterion, deliver, specification, statuses


def test_an_agent_cannot_end_a_wait_by_refreshing_from_a_laxer_chain(repo):
    manual = contract("a", acceptance_criteria=[criterion("legal", verification_method="manual")])
    repo.commit(chain(manual))
    deliver(repo, "c/a")
    repo.commit(chain(manual, evaluation_enabled=False))
    with pytest.raises(syncd.Refusal, match="only a person"):
        Caller(locate(str(repo.path))).call(TOOLS["start"], {"path": "c", "refresh": True})
    assert statuses(repo) == {"a": "waiting"}
    assert "a no longer waits for a person" in repo.run("start", "c", "--refresh").err


@pytest.mark.parametrize("has_own_work", [True, False])
def test_a_worktree_that_is_behind_takes_the_chain_back_only_with_a_reason(repo, has_own_work):
    repo.commit(chain(contract("a")))
    repo.syncd("start", "c")
    behind = repo.worktree("behind")
    if has_own_work:
        behind.commit({"own": "Work"})
    repo.commit(chain(contract("a"), contract("b")))
    repo.syncd("start", "c", "--refresh")
    deliver(repo, "c/b")
    assert behind.refused("start", "c", "--refresh")["code"] == "behind"
    assert statuses(repo) == {"a": "pending", "b": "passed"}
    assert "b had been worked on" in behind.run("start", "c", "--refresh", "--reason", "Undo").err


def test_reopening_a_spawned_chain_reopens_the_contract_that_spawned_it(repo):
    repo.commit(
        chain({"id": "sp", "chain": "sub"}, contract("z", "sp")) | chain(contract("s"), name="sub")
    )
    repo.syncd("claim", "c")
    deliver(repo, "sub/s")
    repo.syncd("claim", "c/z")
    assert "sub/CONTRACT" in repo.refused("resolve", "c/sp", "--reject", "--reason", "No")["hint"]
    assert (
        repo.syncd("resolve", "sub/s", "--reject", "--reason", "No")["previous"]["evaluation"]
        is None
    )
    assert repo.syncd("coverage", "sub")["rows"][0]["verdict"] == "not evaluated"
    assert (statuses(repo)["sp"], repo.refused("done", "c/z")["code"]) == ("pending", "not-ready")
    deliver(repo, "sub/s")
    assert statuses(repo)["sp"] == "passed"


def test_an_agent_named_by_the_environment_cannot_spend_anothers_try(repo, monkeypatch):
    repo.commit(chain(contract("a")))
    repo.syncd("claim", "c", "--agent", "one")
    monkeypatch.setenv("SYNCD_AGENT", "two")
    assert repo.refused("done", "c/a", "--outcome", "failure")["code"] == "not-claimed"


def test_a_must_that_nothing_tests_is_a_warning(repo):
    contracts = [{"id": "a", "requirement_ids": ["R1"]}, {"id": "b", "requirement_ids": ["R2"]}]
    repo.write(
        specification({"R1": {"priority": "must"}, "R2": {}})
        | chain(*contracts, specification="spec")
    )
    (found,) = repo.diagnostics()
    assert (found["severity"], "must requirement R1" in found["message"]) == ("warning", True)


def test_a_stopped_chain_hands_out_nothing_until_it_is_started_again(repo):
    repo.commit(chain(contract("a"), contract("b"), contract("z")))
    assert repo.refused("stop", "--project", "c")["code"] == "no-walk"
    repo.syncd("claim", "c/a")
    assert repo.syncd("stop", "--project", "c", "--reason", "Called off")["status"] == "stopped"
    assert "a person stopped the chain" in repo.syncd("claim", "c")["why"]
    assert (
        repo.syncd("coverage", "c")["status"],
        "stopped it" in repo.run("coverage", "c").out,
    ) == ("stopped", True)
    assert "`syncd start c`" in repo.run("graph", "c").out
    repo.commit({"a": "Made"})
    assert repo.syncd("done", "c/a")["contract"]["status"] == "passed"
    reply = repo.syncd("claim", "c")
    assert (reply["status"], reply["ready"], reply["contract"]) == ("stopped", [], None)
    assert repo.refused("claim", "c/b")["code"] == "not-ready"
    assert (repo.syncd("status")["chains"], repo.column("select status from chains")) == (
        [],
        ["stopped"],
    )
    assert "stop: Called off" in repo.run("log", "project:c").out
    assert repo.syncd("start", "c")["ready"] == ["b", "z"]


def test_a_chain_whose_file_is_gone_says_how_to_end_it(repo):
    repo.commit(chain(contract("a")))
    repo.syncd("start", "c")
    repo.commit({"paths/c.yaml": None})
    assert "`syncd start c --refresh`" in repo.run("next", "--project", "c").out
    assert "`syncd stop --project c`" in repo.refused("start", "c", "--refresh")["hint"]
    assert repo.syncd("stop", "--project", "c")["status"] == "stopped"


def test_a_step_that_waits_for_a_person_is_handed_in_again_if_its_criteria_change(repo):
    def step(words, description="A"):
        manual = criterion("m", testable=False, description=words)
        return {"directives/a.yaml": {"description": description, "acceptance_criteria": [manual]}}

    repo.commit(step("Legal agrees") | {"paths/p.yaml": "steps: [a]\n"})
    repo.syncd("start", "p")
    repo.syncd("done", "a")
    repo.commit(step("Legal agrees", "Reworded"))
    assert repo.syncd("start", "--refresh")["status"] == "waiting"
    repo.commit(step("The board agrees"))
    assert repo.syncd("start", "--refresh")["status"] == "active"
    assert (
        repo.refused("resolve", "a", "--accept", "--reason", "Fine")["code"] == "nothing-to-resolve"
    )
    assert repo.syncd("done", "a")["unmet"] == ["m: The board agrees"]


def test_spawned_chains_stop_and_go_on_with_their_parent_unless_another_waits_for_them(repo):
    def spawning(name, *below):
        return chain(*({"id": f"to_{one}", "chain": one} for one in below), name=name)

    def stopped():
        return repo.column("select id from chains where status = 'stopped' order by id")

    files = spawning("c", "mid", "shared") | spawning("mid", "leaf") | spawning("other", "shared")
    repo.commit(
        files
        | chain(contract("x"), contract("y"), name="leaf")
        | chain(contract("s"), name="shared")
    )
    for name in ("c", "other"):
        repo.syncd("claim", name)
    assert "also stops what it spawned: mid, leaf" in repo.run("stop", "--project", "c").err
    assert (stopped(), repo.syncd("claim", "leaf/x", "--release")["status"]) == (
        ["c", "leaf", "mid"],
        "stopped",
    )
    assert "`syncd start leaf`" in repo.refused("claim", "leaf/y")["hint"]
    repo.syncd("start", "c")
    assert (stopped(), repo.syncd("claim", "c")["step"]) == ([], "x")
    repo.syncd("stop", "--project", "leaf")
    reply = repo.syncd("claim", "mid")
    assert (reply["status"], reply["ready"]) == (
        "waiting",
        [],
    ) and "leaf, which was stopped" in reply["why"]
    assert "leaf, which was stopped" in repo.run("status").out


def test_work_that_fails_in_a_stopped_chain_is_told_why_and_not_to_claim_again(repo):
    repo.commit(chain(contract("a")))
    repo.syncd("claim", "c/a")
    repo.syncd("stop", "--project", "c")
    repo.commit({"other": "Made"})
    said = repo.run("done", "c/a").out
    assert "fail " in said and "`syncd start c`" in said and "syncd claim" not in said


@pytest.mark.parametrize("command", [("done",), ("resolve", "--accept", "--reason", "Fine")])
@pytest.mark.parametrize("name", ["c", "c/"])
def test_a_chain_that_is_named_without_a_contract_lists_its_contracts(repo, command, name):
    repo.commit(chain(contract("a"), contract("b")))
    repo.syncd("claim", "c/a")
    refusal = repo.refused(*command, name)
    assert (refusal["code"], refusal["hint"]) == ("is-a-chain", "write c/CONTRACT; it has a, b")


def test_a_step_may_share_a_chains_name(repo):
    walked = {"paths/p.yaml": {"steps": ["c"]}, "directives/c.yaml": {"description": "C"}}
    repo.commit(chain(contract("a")) | walked)
    repo.syncd("claim", "c/a")
    visit = repo.syncd("start", "p")["visit"]
    assert [repo.syncd("done", "c", "--visit", visit)["status"] for _ in range(2)] == [
        "completed"
    ] * 2
