import json
import random

import pytest

from tests.chains.building import SPEC, criterion, specification


def random_specification(chance, names):
    requirements = {}
    for position, name in enumerate(names):
        title = chance.choice(["Same", "end", "\u65b0", name])
        requirements[name] = {"priority": "must", "title": title}
        if position and chance.random() < 0.5:
            requirements[name]["parent_id"] = chance.choice(names[:position])
    criteria = []
    for number in range(4):
        tested = chance.sample(names, chance.randint(0, min(3, len(names))))
        criteria.append(criterion(f"A{number}", requirement_ids=tested))
    return specification(requirements, criteria)


def random_groups(chance, names):
    """Groups with every fault that a model's may have."""
    ids = ["One thing", "two", "two", "end", "../x", "R0"]
    return [
        {
            "id": name,
            "requirement_ids": chance.sample([*names, "R9"], 1),
            "depends_on": chance.sample([*ids, "nobody"], 2),
        }
        for name in chance.sample(ids, 4)
    ]


def list_owned_criteria(repo, chain):
    query = "select acceptance_criteria from chain_contract_definitions where chain_id = ?"
    lists = repo.column(query, chain, "--worktree")
    return sorted(owned["id"] for listed in lists for owned in json.loads(listed))


@pytest.mark.parametrize("seed", range(12))
def test_any_plan_passes_check_with_one_owner_for_each_criterion(repo, server, seed):
    chance = random.Random(seed)
    names = [f"R{number}" for number in range(chance.randint(1, 6))]
    repo.write(random_specification(chance, names))
    groups = random_groups(chance, names)
    server.answer = lambda _: json.dumps({"contracts": groups})

    repo.syncd("plan", "spec", "--name", "plain")
    repo.syncd("plan", "spec", "--name", "asked", "--model", "subject")
    assert list_owned_criteria(repo, "plain") == ["A0", "A1", "A2", "A3"]
    assert list_owned_criteria(repo, "asked") == ["A0", "A1", "A2", "A3"]
    for diagnostic in repo.diagnostics():
        assert "has no criteria" in diagnostic["message"]


def test_a_reply_that_is_no_plan_writes_nothing(repo, server):
    repo.write(SPEC)
    server.answer = lambda _: "I would rather not."
    assert repo.refused("plan", "spec", "--model", "subject")["code"] == "bad-plan"
    assert not (repo.path / "paths/deliver_spec.yaml").exists()


def test_plan_follows_a_models_grouping(repo, server):
    repo.write(SPEC)
    groups = [
        {"id": "rest", "requirement_ids": ["R3"], "depends_on": ["core"]},
        {"id": "core", "requirement_ids": ["R1", "R2"]},
    ]
    server.answer = lambda _: json.dumps({"contracts": groups})
    assert repo.syncd("plan", "spec", "--model", "subject")["contracts"] == ["core", "rest"]


def test_plan_never_overwrites_a_chain(repo):
    repo.write(SPEC)
    assert repo.syncd("plan", "spec")["file"] == "paths/deliver_spec.yaml"
    assert repo.refused("plan", "spec")["code"] == "already-there"
