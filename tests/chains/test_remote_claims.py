"""Claims that are made in several clones."""

import json

from tests.chains.building import chain, contract, deliver, statuses


def test_clones_that_claim_with_sync_get_one_winner(repo, remote):
    repo.commit(chain(contract("a")))
    repo.git("push", "-q")
    clones = [remote.clone(f"clone{number}") for number in range(4)]
    rivals = [clone.spawn("claim", "c", "--sync", "--json") for clone in clones]
    answers = [json.loads(rival.communicate()[0])["status"] for rival in rivals]
    assert sorted(answers) == ["active", "waiting", "waiting", "waiting"]
    for clone in clones:
        assert clone.syncd("sync")["conflicts"] == []
    assert clones[0].column("select count(*) from records where type = 'contract'") == [1]


def test_without_sync_the_line_that_passed_wins_though_it_is_shorter(repo, remote):
    repo.commit(chain(contract("a")))
    repo.git("push", "-q")
    other = remote.clone("other")
    for _ in range(5):
        other.syncd("claim", "c/a")
    deliver(repo, "c/a")
    for clone in (other, repo, other):
        clone.syncd("sync")
    assert statuses(other) == {"a": "passed"}
    assert [conflict["project"] for conflict in other.syncd("status")["conflicts"]] == ["c/a"]


def test_the_hint_of_a_refused_claim_keeps_sync(repo, remote):
    repo.commit(chain(contract("a"), contract("b")))
    repo.git("push", "-q", "origin", "HEAD")
    repo.syncd("claim", "c/a", "--sync")
    refusal = remote.clone("other").refused("claim", "c/a", "--sync")
    assert "`syncd claim c --sync` takes" in refusal["hint"]
