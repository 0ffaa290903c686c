"""A run takes a chain's contracts through worktrees of their own."""

import re
import signal
from pathlib import Path

import pytest

from syncd.agents.driver import chain as chain_run
from tests.agents.driver.agents import list_outcomes, needs_file
from tests.repos import eventually, script

RESULT = "syncd-run/job"
MANUAL = [{"id": "looks", "description": "It looks right.", "verification_method": "manual"}]


def contract(name, *depends_on, **keys):
    """A contract that is met by a file of its name."""
    criteria = needs_file(name)
    return {"id": name, "depends_on": list(depends_on), "acceptance_criteria": criteria, **keys}


def make(*names):
    return {name: f"echo {name} > {name}; report" for name in names}


def list_made(repo, branch=RESULT):
    return repo.git("diff", "--name-only", "HEAD", branch).split()


def list_branches(repo):
    return repo.git("branch", "--format=%(refname:short)").split()


def count_worktrees(repo):
    return len(repo.git("worktree", "list").splitlines())


def test_contracts_run_at_once_on_the_work_that_they_depend_on(scene):
    scene.define({"contracts": [contract("a"), contract("b"), contract("c", "a", "b")]})
    scene.script(
        a='touch "$seen/a"; await b; echo 1 > a; report --note "Use A."',
        b='touch "$seen/b"; await a; echo 2 > b; report',
        c="cat a b > c; report",
    )
    reply = scene.run("--jobs", "2", "--timeout", "2m")
    assert reply["run"]["branches"] == [RESULT]
    assert scene.repo.git("show", f"{RESULT}:c") == "1\n2"
    assert "Use A." in scene.prompts("c")[0]


def test_users_worktree_is_left_as_it_was(scene):
    scene.define({"contracts": [contract("a"), contract("b")]})
    scene.script(**make("a", "b"))
    scene.repo.write({"mine.txt": "Mine.\n"})
    head = scene.repo.git("rev-parse", "HEAD")
    assert f"git merge {RESULT}" in scene.run(task=None)["run"]["hint"]
    assert scene.repo.git("rev-parse", "HEAD") == head
    assert scene.repo.git("status", "--short") == "?? mine.txt"
    assert list_made(scene.repo) == ["a", "b"]


def test_worktrees_are_tidied(scene):
    scene.define({"contracts": [contract("a")]})
    scene.script(**make("a"))
    scene.run()
    assert count_worktrees(scene.repo) == 1
    assert list_branches(scene.repo) == ["main", RESULT]
    assert not list((Path.home() / ".local/state/syncd/worktrees").iterdir())


def test_merged_work_passes_its_checks_again(scene):
    scene.define({"contracts": [contract("a"), contract("b")]})
    scene.script(**make("a", "b"))
    scene.run()
    scene.repo.git("merge", "-q", RESULT)
    rows = scene.repo.syncd("coverage", "job", "--verify")["rows"]
    assert [row["verified"] for row in rows] == ["passed", "passed"]


def test_gate_sees_only_the_contracts_own_work(scene):
    scene.define({"contracts": [contract("a"), contract("b", "a")]})
    scene.script(**make("a", "b"))
    scene.run()
    query = "SELECT key FROM contract_evaluations, json_each(deliverables_snapshot, '$.files')"
    assert scene.repo.column(f"{query} WHERE step_id = 'b'") == ["b"]


def test_rework_goes_back_with_its_evidence(scene):
    scene.define({"contracts": [contract("a")]})
    scene.script(a="[ $try = 1 ] && touch draft || mv draft a; report")
    assert list_outcomes(scene.run()["run"]) == [("job/a", "failure"), ("job/a", "success")]
    assert "# Why a failed its gate" in scene.prompts()[1]


def test_escalated_contract_keeps_its_work_while_others_go_on(scene):
    scene.define({"contracts": [contract("a", max_retries=0), contract("b")]})
    scene.script(a="touch draft", **make("b"))
    run = scene.stops()
    assert run["ending"] == "escalated"
    assert list_outcomes(run) == [("job/a", "failure"), ("job/b", "success")]
    assert list_made(scene.repo, "syncd-work/job/a") == ["draft"]
    assert count_worktrees(scene.repo) == 1


def test_work_from_before_an_interruption_is_judged_too(scene):
    scene.define({"contracts": [contract("a", max_retries=0)]})
    scene.script(a="[ $try = 1 ] && touch draft || { touch a; report; }")
    scene.stops()
    scene.repo.syncd("resolve", "job/a", "--retry", "--reason", "Again.")
    scene.run()
    query = "SELECT key FROM contract_evaluations, json_each(deliverables_snapshot, '$.files')"
    assert scene.repo.column(query) == ["a", "draft"]


def test_persons_verdict_stops_the_run_until_it_is_given(scene):
    scene.define({"contracts": [{"id": "a", "acceptance_criteria": MANUAL}, contract("b", "a")]})
    scene.script(**make("a", "b"))
    assert "syncd resolve job/a --accept" in scene.stops()["hint"]
    scene.repo.syncd("resolve", "job/a", "--accept", "--reason", "Fine.")
    assert scene.run(task=None)["run"]["task"] == "Mend the cart."
    assert list_made(scene.repo) == ["a", "b"]


def test_another_task_is_refused(scene):
    scene.define({"contracts": [contract("a", max_retries=0)]})
    scene.stops()
    assert scene.run(task="Paint it.", code=1)["error"]["code"] == "other-task"


@pytest.mark.parametrize("dependants", [[], [{"id": "c", "depends_on": ["a", "b"]}]])
def test_conflict_stops_the_run_until_it_is_resolved(scene, dependants):
    scene.define({"contracts": [{"id": "a"}, {"id": "b"}, *dependants]})
    scene.script(a="echo A > both; report", b="echo B > both; report")
    run = scene.stops()
    assert run["ending"] == "conflict"
    assert "both" in run["why"]
    assert scene.stops()["conversations"] == []

    worktree = type(scene.repo)(re.search(r"resolve it in (\S+),", run["hint"])[1])
    worktree.write({"both": "AB\n"})
    worktree.git("add", "both")
    scene.run()
    assert scene.repo.git("show", f"{RESULT}:both") == "AB"
    assert list_branches(scene.repo) == ["main", RESULT]


def test_spawned_chains_build_on_their_spawners_dependencies(scene):
    files = {
        "paths/inner.yaml": {"description": "In.", "contracts": [{"id": "go", "chain": "deep"}]},
        "paths/deep.yaml": {"description": "Deep.", "contracts": [contract("b")]},
    }
    spawner = {"id": "more", "chain": "inner", "depends_on": ["a"], "agent": "other"}
    other = {"command": ["sh", "-c", "cp a b; syncd done b"]}
    contracts = [contract("a"), spawner, contract("c", "more")]
    scene.define({"contracts": contracts}, files, agents={"other": other})
    scene.script(c="cp b c; report", **make("a"))
    run = scene.run()["run"]
    assert [each["step"] for each in run["conversations"]] == ["job/a", "deep/b", "job/c"]
    assert scene.repo.git("show", f"{RESULT}:c") == "a"


def test_two_conversations_of_one_agent_are_independent(scene):
    scene.define({"contracts": [{"id": "a"}, {"id": "b", "independent_of": ["a"]}]})
    assert scene.run()["status"] == "completed"


def test_agent_cannot_take_another_contract(scene):
    scene.define({"contracts": [{"id": "a"}, {"id": "b"}]})
    scene.script(a='report --json > "$seen/done"; syncd claim job --json > "$seen/claim"')
    scene.run()
    assert scene.read_reply("done")["ready"] == []
    assert scene.read_reply("claim")["error"]["code"] == "not-assigned"


def test_edits_after_the_report_are_set_aside(scene):
    scene.define({"contracts": [contract("a")]})
    scene.script(a="touch a; report; touch late")
    (ref,) = re.findall(r"`git show --binary (\S+)", " ".join(scene.run()["warnings"]))
    assert list_made(scene.repo) == ["a"]
    assert list_made(scene.repo, ref) == ["a", "late"]


def test_agent_may_commit_on_a_branch_of_its_own(scene):
    scene.define({"contracts": [contract("a")]})
    scene.script(a="git switch -qc mine; touch a; git add a; git commit -qm Mine; report")
    scene.run()
    assert scene.repo.git("log", "-1", "--format=%s", RESULT) == "Mine"


def test_report_from_the_users_worktree_commits_nothing_there(scene):
    scene.define({"contracts": [contract("a", max_retries=0)]})
    scene.script(a=f"cd {scene.repo.path}; touch a; report")
    scene.stops()
    assert scene.repo.git("status", "--short") == "?? a"


def test_repositorys_hooks_are_not_run(scene):
    scene.define({"contracts": [contract("a"), contract("b")]})
    scene.script(**make("a", "b"))
    for hook in ("pre-commit", "post-commit", "post-checkout", "post-merge", "commit-msg"):
        script(scene.repo.path / ".git/hooks" / hook, f"touch {scene.seen}/hook")
    scene.run()
    assert not (scene.seen / "hook").exists()


def test_work_is_committed_where_git_knows_no_user(scene):
    scene.define({"contracts": [contract("a"), contract("b")]})
    scene.script(**make("a", "b"))
    (Path.home() / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    scene.run()
    assert list_made(scene.repo) == ["a", "b"]


def test_lease_is_renewed(scene, monkeypatch):
    monkeypatch.setattr(chain_run, "LEASE_SECONDS", 3)
    scene.define({"contracts": [{"id": "a"}]})
    scene.script(a="until syncd log job/a | grep -q renew; do sleep 0.5; done; report")
    assert list_outcomes(scene.run("--timeout", "1m")["run"]) == [("job/a", "success")]


def test_max_cost_counts_all_jobs_together(scene):
    scene.define({"contracts": [{"id": "a"}, {"id": "b"}]})
    scene.script(a="spend 0.6; sleep 600", b="spend 0.6; sleep 600")
    reply = scene.run("--jobs", "2", "--max-cost", "1", code=1)
    assert (reply["run"]["ending"], reply["ready"]) == ("max-cost", ["a", "b"])


def test_contract_that_another_holds_is_left_to_them(scene):
    scene.define({"contracts": [{"id": "a"}, {"id": "b"}]})
    scene.repo.syncd("claim", "job/a", "--agent", "someone")
    run = scene.stops()
    assert list_outcomes(run) == [("job/b", "success")]
    assert "claimed by someone" in run["why"]


def test_claim_that_someone_else_ends_stops_the_run(scene):
    scene.define({"contracts": [{"id": "a"}]})
    scene.script(a="SYNCD_RUN= syncd claim job/a --release")
    run = scene.stops()
    assert (run["ending"], list_outcomes(run)) == ("stopped", [("job/a", None)])


def test_worktree_with_what_git_cannot_commit_stays(scene):
    scene.define({"contracts": [{"id": "a", "max_retries": 0}]})
    scene.script(a="git init -q inner; echo kept > inner/file")
    (folder,) = re.findall(r"(\S+) stays", " ".join(scene.run(code=1)["warnings"]))
    assert (Path(folder) / "inner/file").read_text() == "kept\n"


def test_stopped_chain_stays_stopped(scene):
    scene.define({"contracts": [{"id": "a"}]})
    scene.repo.syncd("start", "job")
    scene.repo.syncd("stop", "--project", "job")
    assert scene.stops()["ending"] == "stopped"


def test_contract_links_to_its_transcript(scene):
    scene.define({"contracts": [{"id": "a"}]})
    scene.script(a="report; echo 'I did A.'")
    scene.run()
    (reference,) = scene.repo.column("SELECT transcript FROM chain_contracts")
    assert "I did A." in scene.repo.git("show", reference)
    assert "transcript" in scene.repo.syncd("log", "job/a")[-1]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_ended_run_goes_on_with_nothing_lost(scene, ending):
    scene.define({"contracts": [contract("a", max_retries=0)]})
    scene.script(a='[ $try = 1 ] && { touch half "$seen/ready"; sleep 600; }; mv half a; report')
    process = scene.repo.spawn(*scene.word_command())
    eventually((scene.seen / "ready").exists, seconds=90)
    assert scene.run(code=1)["error"]["code"] == "already-running"
    process.send_signal(ending)
    process.communicate()
    assert list_outcomes(scene.run()["run"]) == [("job/a", "success")]
    assert count_worktrees(scene.repo) == 1


def test_edits_of_a_failed_contract_that_a_person_accepts_are_built_on(scene):
    scene.define({"contracts": [contract("a", max_retries=0), contract("b", "a")]})
    scene.script(a="touch draft", b="cp draft b; report")
    scene.stops()
    scene.repo.syncd("resolve", "job/a", "--accept", "--reason", "It will do.")
    scene.run()
    assert list_made(scene.repo) == ["b", "draft"]


def test_chain_whose_only_contract_was_accepted_has_a_result(scene):
    scene.define({"contracts": [contract("a", max_retries=0)]})
    scene.script(a="touch draft")
    scene.stops()
    scene.repo.syncd("resolve", "job/a", "--accept", "--reason", "It will do.")
    scene.run()
    assert list_made(scene.repo) == ["draft"]
