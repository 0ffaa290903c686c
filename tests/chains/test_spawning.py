"""Contracts that are done by another chain."""

import pytest

from tests.chains.building import chain, contract, deliver, statuses


@pytest.fixture
def nested(repo):
    """The chain `c` does `a`, then `roll`, which spawns the chain `sub`, and then `z`."""
    roll = {"id": "roll", "chain": "sub", "depends_on": ["a"]}
    repo.commit(
        chain(contract("a"), roll, contract("z", "roll"))
        | chain(contract("x"), contract("y"), name="sub")
    )
    return repo


def list_foundations(reply):
    return [foundation["contract"] for foundation in reply["contract"]["builds_on"]]


def test_a_spawned_chain_cannot_start_before_its_turn(nested):
    assert "spawned by c/roll" in nested.refused("claim", "sub")["message"]


def test_a_spawned_chain_names_its_spawner_in_sql(nested):
    assert nested.column("select directive_contract_id from chains where id = 'sub'") == ["c/roll"]


def test_a_claim_goes_down_into_the_spawned_chain(nested):
    deliver(nested, "c/a")
    reply = nested.syncd("claim", "c")
    assert reply["project"] == "sub"
    assert reply["step"] == "x"
    assert list_foundations(reply) == ["c/a"]


def test_a_contract_passes_when_the_chain_that_it_spawns_completes(nested):
    deliver(nested, "c/a")
    deliver(nested, "sub/x")
    assert statuses(nested)["roll"] == "pending"
    deliver(nested, "sub/y")
    assert statuses(nested)["roll"] == "passed"
    assert list_foundations(nested.syncd("claim", "c")) == ["sub/x", "sub/y"]


@pytest.fixture
def spawned(repo):
    """`c/sp` has passed, by way of `sub/s`. `c/z` depends on it, and is claimed."""
    repo.commit(
        chain({"id": "sp", "chain": "sub"}, contract("z", "sp")) | chain(contract("s"), name="sub")
    )
    repo.syncd("claim", "c")
    deliver(repo, "sub/s")
    repo.syncd("claim", "c/z")
    return repo


def test_a_spawning_contract_is_resolved_only_through_its_chain(spawned):
    refusal = spawned.refused("resolve", "c/sp", "--reject", "--reason", "No")
    assert "sub/CONTRACT" in refusal["hint"]


def test_work_that_is_sent_back_loses_its_verdict(spawned):
    reply = spawned.syncd("resolve", "sub/s", "--reject", "--reason", "No")
    assert reply["previous"]["evaluation"] is None
    assert spawned.syncd("coverage", "sub")["rows"][0]["verdict"] == "not evaluated"


def test_reopening_a_spawned_chain_reopens_the_contract_that_spawned_it(spawned):
    spawned.syncd("resolve", "sub/s", "--reject", "--reason", "No")
    assert statuses(spawned)["sp"] == "pending"
    assert spawned.refused("done", "c/z")["code"] == "not-ready"
    deliver(spawned, "sub/s")
    assert statuses(spawned)["sp"] == "passed"


def spawning_chain(name, *children):
    return chain(*({"id": f"to_{child}", "chain": child} for child in children), name=name)


def list_stopped(repo):
    return repo.column("select id from chains where status = 'stopped' order by id")


@pytest.fixture
def family(repo):
    """`c` spawns `mid`, which spawns `leaf`. `c` and `other` both spawn `shared`."""
    repo.commit(
        spawning_chain("c", "mid", "shared")
        | spawning_chain("mid", "leaf")
        | spawning_chain("other", "shared")
        | chain(contract("x"), contract("y"), name="leaf")
        | chain(contract("s"), name="shared")
    )
    repo.syncd("claim", "c")
    repo.syncd("claim", "other")
    return repo


def test_spawned_chains_stop_with_their_parent_unless_another_waits_for_them(family):
    assert "also stops what it spawned: mid, leaf" in family.run("stop", "--project", "c").err
    assert list_stopped(family) == ["c", "leaf", "mid"]
    assert family.syncd("claim", "leaf/x", "--release")["status"] == "stopped"
    assert "`syncd start leaf`" in family.refused("claim", "leaf/y")["hint"]


def test_spawned_chains_go_on_with_their_parent(family):
    family.syncd("stop", "--project", "c")
    family.syncd("claim", "leaf/x", "--release")
    family.syncd("start", "c")
    assert list_stopped(family) == []
    assert family.syncd("claim", "c")["step"] == "x"


def test_a_parent_says_that_it_waits_for_a_stopped_chain(family):
    family.syncd("stop", "--project", "leaf")
    reply = family.syncd("claim", "mid")
    assert reply["status"] == "waiting"
    assert reply["ready"] == []
    assert "leaf, which was stopped" in reply["why"]
    assert "leaf, which was stopped" in family.run("status").out
