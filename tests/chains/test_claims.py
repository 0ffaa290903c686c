import json
import subprocess
import sys

import pytest

from tests.chains.building import chain, contract, criterion, deliver, specification, statuses
from tests.repos import eventually

AGENT = """
import pathlib, subprocess, sys, time
import syncd
repo = syncd.open(".")
git = lambda *arguments: subprocess.run(["git", *arguments], check=True, capture_output=True)
while (reply := repo.claim("c", agent="same-name"))["status"] != "completed":
    if reply["status"] != "active":
        time.sleep(0.1)
        continue
    name, held = reply["step"], reply["contract"]
    for one in held["builds_on"]:
        if not one["present"]:
            git("merge", "--no-edit", one["commit"])
    if name != "k7" and (name != "k3" or "made: It has made" in reply["directive"].get("rework_instructions", "")):
        pathlib.Path(name).write_text(name)
        git("add", name)
    git("commit", "--allow-empty", "-m", name)
    repo.done(f"c/{name}")
"""
NEEDS = {0: [], 1: [], 2: [], 3: [0], 4: [0, 1], 5: [2], 6: [3, 4], 7: [5], 8: [6, 7], 9: [8, 1]}


def test_three_agents_in_three_worktrees_finish_ten_contracts_with_a_rework_and_an_escalation(repo):
    repo.commit(
        chain(
            *(contract(f"k{name}", *(f"k{one}" for one in needs)) for name, needs in NEEDS.items()),
            max_retries=1,
        )
    )
    places = [repo.worktree(f"agent{number}") for number in range(3)]
    agents = [
        subprocess.Popen([sys.executable, "-P", "-c", AGENT], cwd=place.path) for place in places
    ]
    try:
        eventually(lambda: [one["step"] for one in repo.syncd("status")["waiting"]] == ["k7"], 120)
        assert statuses(repo)["k8"] == "pending"
        repo.syncd("resolve", "c/k7", "--accept", "--reason", "Not needed after all")
        assert [agent.wait(120) for agent in agents] == [0, 0, 0]
    finally:
        for agent in agents:
            agent.kill()
    assert (set(statuses(repo).values()), repo.syncd("status")["conflicts"]) == ({"passed"}, [])
    assert repo.column(
        "select name || evaluation_retry_count from chain_contracts where evaluation_retry_count order by 1"
    ) == ["k31", "k72"]
    held, passed = {}, set()
    for line in repo.git("log", "--reverse", "--format=%s", "refs/syncd/records").split("\n"):
        _, event, name, *_, status = line.partition(" (")[0].partition(": Not")[0].split()
        if event == "claim":
            assert name not in held and {f"k{one}" for one in NEEDS[int(name[1])]} <= passed, line
            held[name] = True
        elif event != "submit":
            held.pop(name, None)
            passed |= {name} if status == "passed" else set()
    assert len(passed) == 10
    [last] = repo.column("select commit_id from chain_contracts where name = 'k9'")
    assert (
        len(
            [
                file
                for file in repo.git("ls-tree", "--name-only", last).split()
                if file.startswith("k")
            ]
        )
        == 9
    )


def test_clones_that_claim_with_sync_get_one_winner(repo, remote):
    repo.commit(chain(contract("a")))
    repo.git("push", "-q")
    clones = [remote.clone(f"clone{number}") for number in range(4)]
    rivals = [clone.spawn("claim", "c", "--sync", "--json") for clone in clones]
    assert (
        sorted(json.loads(rival.communicate()[0])["status"] for rival in rivals)
        == ["active"] + ["waiting"] * 3
    )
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
    assert (statuses(other), [one["project"] for one in other.syncd("status")["conflicts"]]) == (
        {"a": "passed"},
        ["c/a"],
    )


def test_a_claim_is_exclusive_until_it_is_released_or_runs_out(repo, wait):
    repo.commit(chain(contract("a"), contract("b", "a")))
    other = repo.worktree("other")
    first = repo.syncd("claim", "c", "--agent", "x", "--lease", "10m")
    assert (first["project"], first["step"], first["ready"]) == ("c", "a", [])
    assert other.refused("claim", "c/a", "--agent", "x")["code"] == "already-claimed"
    assert other.refused("claim", "c/b")["code"] == "not-ready"
    assert other.refused("done", "c/a")["code"] == "not-claimed"
    wait(500)
    assert repo.syncd("claim", "c", "--agent", "x", "--lease", "600")["visit"] == first["visit"]
    wait(500)
    assert other.syncd("claim", "c")["status"] == "waiting"
    wait(101)
    assert other.syncd("claim", "c")["step"] == "a"
    assert repo.refused("done", "c/a")["code"] == "not-claimed"
    assert other.syncd("claim", "c", "--release")["ready"] == ["a"]
    assert repo.syncd("claim", "c")["contract"]["failures"] == 0


def test_a_chain_is_its_own_project_and_a_worktree_keeps_its_walk(repo):
    repo.commit(
        chain(contract("a"))
        | {"directives/d.yaml": "description: D\n", "paths/p.yaml": "steps: [d]\n"}
    )
    assert (repo.syncd("next", "--project", "c")["status"], repo.syncd("start")["path"]) == (
        "idle",
        "p",
    )
    visit = repo.syncd("claim", "c")["visit"]
    assert [repo.syncd("next", *named)["step"] for named in ([], ["--project", "c"])] == ["d", "a"]
    assert repo.refused("state", "set", "k=1", "--project", "c")["code"] == "is-a-chain"
    assert repo.refused("claim", "p")["code"] == "not-a-chain"
    repo.commit({"a": "Made"})
    assert [repo.syncd("done", "a", "--visit", visit).get("repeated") for _ in range(2)] == [
        None,
        True,
    ]
    assert (repo.syncd("next", "--project", "c")["status"], repo.syncd("next")["step"]) == (
        "completed",
        "d",
    )


@pytest.mark.parametrize("who", ["the holder", "another"])
def test_a_process_killed_while_evaluating_is_recovered_from(repo, tmp_path, wait, who):
    mark = tmp_path / "mark"
    check = {
        "command": [
            "sh",
            "-c",
            f"test -f {mark} && exit; touch {mark}; while kill -0 $PPID; do sleep 0.1; done",
        ]
    }
    repo.commit(chain(contract("a", acceptance_criteria=[criterion("slow", check)])))
    other = repo.worktree("other")
    repo.syncd("claim", "c")
    child = repo.spawn("done", "c/a")
    eventually(mark.exists)
    assert (statuses(repo), repo.refused("done", "c/a")["code"]) == (
        {"a": "evaluating"},
        "being-evaluated",
    )
    child.kill()
    child.communicate()
    assert other.syncd("claim", "c")["status"] == "waiting"
    if who == "another":
        wait(3601)
        other.syncd("claim", "c/a")
    reply = (other if who == "another" else repo).syncd("done", "c/a")
    assert (reply["status"], reply["contract"]["failures"]) == ("completed", 0)


def test_a_claim_names_the_commits_that_it_builds_on(repo):
    repo.commit(chain(contract("a"), contract("b", "a")))
    other = repo.worktree("other")
    made = deliver(repo, "c/a")["contract"]["commit"]
    builds_on = other.syncd("claim", "c")["contract"]["builds_on"]
    assert builds_on == [{"contract": "a", "commit": made, "present": False, "fetched": True}]
    other.git("merge", "-q", made)
    assert other.syncd("claim", "c")["contract"]["builds_on"][0]["present"]


def test_an_external_dependency_is_asked_of_head_and_does_not_outdate_the_chain(repo):
    def needing(status):
        dependency = {"id": "D", "name": "OAuth app", "status": status, "required_by": ["R"]}
        return specification({"R": {}}, external_dependencies=[dependency])

    repo.commit(
        needing("pending") | chain(contract("a", requirement_ids=["R"]), specification="spec")
    )
    reply = repo.syncd("claim", "c")
    assert (reply["status"], "a waits for OAuth app (D), which is pending" in reply["why"]) == (
        "waiting",
        True,
    )
    repo.commit(needing("available"))
    reply = repo.syncd("claim", "c")
    assert (reply["step"], reply["outdated"]) == ("a", False)


def test_refresh_keeps_the_passes_whose_criteria_did_not_change_and_ends_no_escalation(repo):
    repo.commit(chain(contract("a"), contract("b"), contract("e"), max_retries=0))
    deliver(repo, "c/a")
    deliver(repo, "c/b")
    assert deliver(repo, "c/e", {}, code=1)["status"] == "escalated"
    harder = {"acceptance_criteria": [criterion("more", {"file_exists": "more"})]}
    repo.commit(
        chain(
            contract("a", description="Reworded"),
            contract("b", **harder),
            contract("e", **harder),
            contract("new"),
        )
    )
    assert (repo.syncd("next", "--project", "c")["outdated"], statuses(repo)["b"]) == (
        True,
        "passed",
    )
    assert repo.syncd("start", "c", "--refresh")["ready"] == ["b", "new"]
    assert statuses(repo) == {"a": "passed", "b": "pending", "e": "escalated", "new": "pending"}


def test_a_contract_spawns_a_chain_in_its_turn_and_passes_when_that_completes(repo):
    spawner = {"id": "roll", "chain": "sub", "depends_on": ["a"]}
    repo.commit(
        chain(contract("a"), spawner, contract("z", "roll"))
        | chain(contract("x"), contract("y"), name="sub")
    )
    assert "spawned by c/roll" in repo.refused("claim", "sub")["message"]
    deliver(repo, "c/a")
    reply = repo.syncd("claim", "c")
    assert (reply["project"], reply["step"], reply["contract"]["builds_on"][0]["contract"]) == (
        "sub",
        "x",
        "c/a",
    )
    deliver(repo, "sub/x")
    assert statuses(repo)["roll"] == "pending"
    deliver(repo, "sub/y")
    assert statuses(repo)["roll"] == "passed"
    assert [one["contract"] for one in repo.syncd("claim", "c")["contract"]["builds_on"]] == [
        "sub/x",
        "sub/y",
    ]
    assert repo.column("select directive_contract_id from chains where id = 'sub'") == ["c/roll"]


def test_resolving_a_contract_refuses_a_report_that_would_be_lost(repo):
    repo.commit(chain(contract("a")))
    deliver(repo, "c/a", {"other": "Not it"}, code=1)
    assert (
        repo.refused("resolve", "c/a", "--accept", "--reason", "Fine", "--set", "x=1")["code"]
        == "bad-report"
    )
    assert statuses(repo) == {"a": "failed"}


def test_status_says_how_many_contracts_under_way_it_leaves_out(repo):
    repo.commit(chain(*(contract(f"a{number}") for number in range(11))))
    for number in range(11):
        repo.syncd("claim", "c", "--agent", f"agent{number}")
    assert "\n    and 1 more; --json lists them all\n" in repo.run("status").out


def test_the_log_says_who_claimed_and_whether_for_rework(repo):
    repo.commit(chain(contract("a")))
    deliver(repo, "c/a", {"other": "Not it"}, code=1)
    repo.syncd("claim", "c", "--agent", "second")
    claims = [
        one["summary"]
        for one in repo.syncd("log", "project:c")
        if one["summary"].startswith("claim")
    ]
    assert claims[0] == "claim a by second, for rework" and "rework" not in claims[1]


@pytest.mark.parametrize("decision", ["--accept", "--retry", "--reject"])
def test_accepting_failed_work_says_so_under_its_evaluation(repo, decision):
    repo.commit(chain(contract("a", max_retries=0)))
    deliver(repo, "c/a", {"other": "Not it"}, code=1)
    assert "accepted" not in repo.run("next", "--project", "c").out
    ran = repo.run("resolve", "c/a", decision, "--reason", "Fine")
    assert (ran.code, "A person accepted the work" in ran.out) == (0, decision == "--accept")


def test_the_hint_of_a_refused_claim_keeps_sync(repo, remote):
    repo.commit(chain(contract("a"), contract("b")))
    repo.git("push", "-q", "origin", "HEAD")
    repo.syncd("claim", "c/a", "--sync")
    assert (
        "`syncd claim c --sync` takes"
        in remote.clone("other").refused("claim", "c/a", "--sync")["hint"]
    )
