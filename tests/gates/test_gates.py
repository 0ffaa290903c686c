import json
import shutil

import pytest

import syncd
from syncd.base.location import locate
from syncd.mcp.call import Caller
from syncd.mcp.tools import TOOLS
from tests.chains.building import chain, contract, criterion, deliver, specification, statuses
from tests.models import Raw, as_usual, verdict

MANUAL = criterion("legal", verification_method="manual")


def gated(*criteria, **more):
    return contract("a", acceptance_criteria=list(criteria), **more)


def evaluation(reply):
    return reply["previous"]["evaluation"]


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
    words = " ".join(one["id"] for one in criteria[:-1])
    found = evaluation(deliver(repo, "c/a", {"a": words}, code=int(not passed)))
    assert (found["passed"], found["score"]) == (
        passed,
        pytest.approx(1 - weights[-1] / sum(weights)),
    )
    assert (found["model"], found["criteria_results"][0]["evidence"]) == ("judge", ["w0"])


@pytest.mark.parametrize(
    ("small", "passed"),
    [
        (criterion("small", requirement="SHOULD"), True),
        (criterion("small", requirement="MUST"), False),
        (criterion("small", {"contains": "small"}, "SHOULD"), False),
    ],
)
def test_a_check_or_a_must_fails_the_gate_whatever_the_score(repo, small, passed):
    spec = specification(
        {"MUST": {"priority": "must"}, "SHOULD": {}},
        [criterion("big", None, "MUST", weight=99), small],
    )
    repo.commit(
        spec | chain({"id": "a", "requirement_ids": ["MUST", "SHOULD"]}, specification="spec")
    )
    assert evaluation(deliver(repo, "c/a", {"a": "big"}, code=int(not passed)))["passed"] is passed


def test_a_contract_overrides_its_chains_defaults(repo, server):
    half = [criterion("yes"), criterion("no")]
    contracts = [
        contract("off", acceptance_criteria=half),
        contract("lenient", acceptance_criteria=half, evaluation_enabled=True, pass_threshold=0.5),
        contract("strict", acceptance_criteria=half, evaluation_enabled=True, max_retries=0),
    ]
    repo.commit(chain(*contracts, evaluation_enabled=False, pass_threshold=1))
    assert (evaluation(deliver(repo, "c/off")), server.asked) == (None, [])
    deliver(repo, "c/lenient", {"l": "yes"})
    deliver(repo, "c/strict", {"s": "yes"}, code=1)
    assert statuses(repo) == {"off": "passed", "lenient": "passed", "strict": "escalated"}


def test_rework_gets_the_evidence_and_the_fourth_failure_escalates(repo):
    repo.commit(chain(gated(criterion("first"), criterion("second"))))
    deliver(repo, "c/a", {"a": "first"}, code=1)
    assert statuses(repo) == {"a": "failed"}
    reply = repo.syncd("claim", "c")
    assert (
        "- second: It has second\n  It lacks second." in reply["directive"]["rework_instructions"]
    )
    assert ([one["passed"] for one in evaluation(reply)["criteria_results"]], statuses(repo)) == (
        [True, False],
        {"a": "rework"},
    )
    assert [deliver(repo, "c/a", {}, code=1)["contract"]["status"] for _ in range(3)] == [
        "failed",
        "failed",
        "escalated",
    ]
    assert repo.refused("claim", "c/a")["code"] == "not-ready"
    repo.syncd("resolve", "c/a", "--reject", "--reason", "Once more")
    assert deliver(repo, "c/a", {}, code=1)["status"] == "escalated"
    assert (
        repo.syncd("resolve", "c/a", "--retry", "--reason", "Say second")["contract"]["failures"]
        == 0
    )
    # The diff is still that since the first claim, so the first criterion goes on passing.
    assert evaluation(deliver(repo, "c/a", {"b": "second"}))["number"] == 6


@pytest.mark.parametrize(
    ("decision", "status", "failures"),
    [("accept", "passed", 0), ("reject", "failed", 1), ("retry", "failed", 0)],
)
def test_a_manual_criterion_waits_for_a_person(repo, decision, status, failures):
    repo.commit(chain(gated(criterion("made", {"file_exists": "a"}, weight=99), MANUAL)))
    assert deliver(repo, "c/a", {}, code=1)["contract"]["status"] == "failed"
    repo.syncd("resolve", "c/a", "--retry", "--reason", "Make it")
    assert (deliver(repo, "c/a")["status"], repo.syncd("claim", "c")["status"]) == (
        "waiting",
        "waiting",
    )
    held = repo.syncd("resolve", "c/a", f"--{decision}", "--reason", "I read it")["contract"]
    assert (held["status"], held["failures"]) == (status, failures)
    assert repo.column("select passed from contract_evaluations where evaluation_number = 2") == [
        {"accept": 1, "reject": 0}.get(decision)
    ]


@pytest.mark.parametrize(
    "said",
    [
        verdict(True, quote="words that are not there"),
        verdict(True),
        "Looks good!",
        Raw(500, headers={"Retry-After": "0"}),
    ],
)
def test_a_judge_that_invents_its_quotation_or_errs_passes_nothing_and_uses_no_retry(
    repo, server, said
):
    repo.commit(chain(gated(criterion("word")), max_retries=0))
    server.answer = lambda _: said
    assert deliver(repo, "c/a", {"a": "word"}, code=3)["error"]["code"] == "gate-error"
    assert (statuses(repo), repo.column("select count(*) from contract_evaluations")) == (
        {"a": "pending"},
        [0],
    )
    server.answer = as_usual
    assert repo.syncd("done", "c/a")["status"] == "completed"


def test_a_quotation_may_run_over_the_lines_of_a_diff(repo, server):
    repo.commit(chain(gated(criterion("poem"))))
    server.answer = lambda _: verdict(True, quote="one\ntwo")
    assert deliver(repo, "c/a", {"a": "one\ntwo\n"})["status"] == "completed"


def test_with_no_judge_checks_still_work_and_a_judged_criterion_says_what_to_configure(repo):
    both = contract(
        "b", acceptance_criteria=[criterion("made", {"file_exists": "b"}), criterion("kind")]
    )
    repo.commit({".syncd.yaml": "format: 1\n"} | chain(contract("a"), both))
    assert deliver(repo, "c/a")["contract"]["status"] == "passed"
    assert [
        one["passed"]
        for one in evaluation(deliver(repo, "c/b", {"other": "Work"}, code=1))["criteria_results"]
    ] == [False, None]
    error = deliver(repo, "c/b", code=1)["error"]
    assert (error["code"], "`judge: NAME`" in error["hint"]) == ("no-judge", True)


def test_deliverables_must_be_there_be_committed_and_fit(repo, server, monkeypatch):
    check = criterion("ok", {"command": ["true"]})
    repo.commit(chain(gated(criterion("word"), check, deliverables=["src/**"])))
    repo.syncd("claim", "c")
    assert repo.refused("done", "c/a")["code"] == "no-deliverables"
    repo.write({"src/big.txt": "word " * 90_000})
    assert repo.refused("done", "c/a")["files"] == ["src/big.txt"]
    repo.commit()
    assert (repo.refused("done", "c/a")["code"], server.asked) == ("too-large", [])
    repo.commit({"src/big.txt": "word", "src/logo.png": b"\x89PNG\0\0"})
    repo.write({"notes.txt": "No deliverable"})
    monkeypatch.delenv("SYNCD_TRUST")
    assert repo.refused("done", "c/a")["code"] == "untrusted"
    repo.syncd("trust", "--yes")
    assert repo.syncd("done", "c/a")["contract"]["failures"] == 0
    assert (
        server.asked[0].section("output")
        == "=== src/big.txt ===\nword\n=== src/logo.png ===\n(a binary file)"
    )


def test_an_old_evaluation_is_shown_as_it_was_judged_after_its_branch_is_gone(repo):
    old = specification({"R": {}}, [criterion("before", requirement="R")], version=1)
    repo.git("checkout", "-qb", "topic")
    repo.commit(old | chain({"id": "a", "requirement_ids": ["R"]}, specification="spec"))
    name = evaluation(deliver(repo, "c/a", {"a": "The words before"}))["id"]
    shown = repo.syncd("show", f"evaluation:{name[-10:]}")
    repo.git("checkout", "-q", "main")
    repo.commit(specification({"R": {}}, [criterion("after", requirement="R")], version=2))
    for command in ("branch -D topic", "reflog expire --expire=now --all", "gc -q --prune=now"):
        repo.git(*command.split())
    shutil.rmtree(repo.path / ".git/syncd/index")
    assert repo.try_git("cat-file", "-e", shown["definition"]["deliverables"]["commit"]).code
    assert repo.syncd("show", f"evaluation:{name}") == shown
    assert ("+The words before" in shown["content"], shown["definition"]["directive_snapshot"]) == (
        True,
        old["directives/spec.yaml"] | {"version": "1"},
    )
    assert (
        json.loads(repo.column("select directive_snapshot from contract_evaluations")[0])["version"]
        == "1"
    )


def stepping(*criteria, **more):
    return {
        "directives/d.yaml": {
            "description": "D",
            "reports_state": {"file": "string"},
            "produces_state": {"made": True},
        },
        "directives/e.yaml": {"description": "E"},
        "paths/p.yaml": {
            "steps": [{"directive": "d", "acceptance_criteria": list(criteria), **more}, "e"]
        },
    }


def test_a_failed_evaluation_is_the_steps_failure(repo):
    repo.commit(
        stepping(
            criterion("there", {"command": ["test", "-f", "${file}"]}),
            criterion("word"),
            max_retries=1,
        )
    )
    visit = repo.syncd("start")["visit"]
    for is_repeated in (None, True):
        reply = repo.syncd("done", "d", "--set", "file=new file", "--visit", visit, code=1)
        assert (reply["step"], reply["state"], reply.get("repeated")) == ("d", {}, is_repeated)
    assert evaluation(repo.syncd("next"))["passed"] is False
    repo.write({"new file": "word"})
    assert repo.syncd("done", "d", "--set", "file=new file")["state"] == {
        "file": "new file",
        "made": True,
    }


def test_a_step_that_a_person_accepted_no_longer_shows_as_failed(repo):
    repo.commit(stepping(criterion("there", {"file_exists": "absent"}), max_retries=0))
    repo.syncd("start")
    repo.syncd("done", "d", "--set", "file=x", code=1)
    said = repo.run("resolve", "d", "--accept", "--reason", "Fine").out
    assert "active at e" in said and "fail there" not in said


def test_a_walk_that_is_stopped_no_longer_asks_for_rework(repo):
    repo.commit(stepping(criterion("there", {"file_exists": "absent"})))
    repo.syncd("start")
    assert "fail there" in repo.run("done", "d", "--set", "file=x").out
    assert "fail there" not in repo.run("stop").out


@pytest.mark.parametrize(("decision", "step"), [("accept", "e"), ("reject", "d"), ("retry", "d")])
@pytest.mark.parametrize("held", ["waiting", "escalated"])
def test_only_resolve_moves_a_step_that_waits_for_a_person_or_is_escalated(
    repo, held, decision, step
):
    repo.commit(
        stepping(MANUAL) if held == "waiting" else stepping(criterion("absent"), max_retries=0)
    )
    repo.syncd("start")
    repo.run("done", "d", "--set", "file=f")
    repo.commit(stepping())
    assert [
        repo.syncd(*command.split())["status"] for command in ("state set k=1", "start --refresh")
    ] == [held] * 2
    assert repo.refused("done", "d", "--set", "file=f")["code"] == f"walk-{held}"
    reply = repo.syncd("resolve", "d", f"--{decision}", "--reason", "Seen")
    assert (reply["step"], reply["state"].get("file")) == (
        step,
        "f" if decision == "accept" else None,
    )
    assert reply["status"] == "active"


def test_an_agents_tools_cannot_accept_its_own_escalation(repo):
    repo.commit(chain(contract("a"), max_retries=0))
    caller = Caller(locate(str(repo.path)))
    caller.call(TOOLS["claim"], {"chain": "c"})
    assert caller.call(TOOLS["done"], {"step": "c/a"})["status"] == "escalated"
    repo.commit({"a": "Made"} | chain(contract("a"), evaluation_enabled=False))
    for tool, arguments in (
        ("start", {"path": "c", "refresh": True}),
        ("start", {"path": "c", "reason": "Afresh"}),
        ("claim", {"chain": "c", "agent": "another"}),
    ):
        assert caller.call(TOOLS[tool], arguments)["status"] == "escalated"
    for tool, arguments in (
        ("claim", {"chain": "c/a"}),
        ("claim", {"chain": "c/a", "release": True}),
        ("done", {"step": "c/a"}),
        ("set_state", {"set": {"passed": True}, "project": "c"}),
    ):
        with pytest.raises(syncd.Refusal):
            caller.call(TOOLS[tool], arguments)
    caller.close()
    assert ("resolve" in TOOLS, statuses(repo)) == (False, {"a": "escalated"})
