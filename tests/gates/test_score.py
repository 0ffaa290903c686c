import pytest

from tests.chains.building import (
    chain,
    contract,
    criterion,
    deliver,
    evaluation,
    gated,
    specification,
    statuses,
)


@pytest.mark.parametrize(
    ("weights", "threshold", "passed"),
    [
        ((4, 1), 0.8, True),
        ((3, 1), 0.8, False),
        ((0.7, 0.1, 0.2), 0.8, True),
        ((4, 1), 0.81, False),
        ((1, 9), 0, True),
    ],
)
def test_the_weighted_score_is_held_to_the_threshold_exactly(repo, weights, threshold, passed):
    criteria = [criterion(f"w{number}", weight=weight) for number, weight in enumerate(weights)]
    repo.commit(chain(gated(*criteria), pass_threshold=threshold))
    all_but_the_last = " ".join(met["id"] for met in criteria[:-1])
    scored = evaluation(deliver(repo, "c/a", {"a": all_but_the_last}, code=0 if passed else 1))
    assert scored["passed"] is passed
    assert scored["score"] == pytest.approx(1 - weights[-1] / sum(weights))
    assert scored["model"] == "judge"
    assert scored["criteria_results"][0]["evidence"] == ["w0"]


@pytest.mark.parametrize(
    ("small", "passed"),
    [
        (criterion("small", requirement="SHOULD"), True),
        (criterion("small", requirement="MUST"), False),
        (criterion("small", {"contains": "small"}, "SHOULD"), False),
    ],
)
def test_a_check_or_a_must_fails_the_gate_whatever_the_score(repo, small, passed):
    big = criterion("big", requirement="MUST", weight=99)
    repo.write(specification({"MUST": {"priority": "must"}, "SHOULD": {}}, [big, small]))
    repo.commit(chain({"id": "a", "requirement_ids": ["MUST", "SHOULD"]}, specification="spec"))
    reply = deliver(repo, "c/a", {"a": "big"}, code=0 if passed else 1)
    assert evaluation(reply)["passed"] is passed


def test_a_contract_overrides_its_chains_defaults(repo, server):
    half = [criterion("yes"), criterion("no")]
    contracts = [
        contract("off", acceptance_criteria=half),
        contract("lenient", acceptance_criteria=half, evaluation_enabled=True, pass_threshold=0.5),
        contract("strict", acceptance_criteria=half, evaluation_enabled=True, max_retries=0),
    ]
    repo.commit(chain(*contracts, evaluation_enabled=False, pass_threshold=1))
    assert evaluation(deliver(repo, "c/off")) is None
    assert server.asked == []
    deliver(repo, "c/lenient", {"l": "yes"})
    deliver(repo, "c/strict", {"s": "yes"}, code=1)
    assert statuses(repo) == {"off": "passed", "lenient": "passed", "strict": "escalated"}
