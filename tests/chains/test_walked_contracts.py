"""A contract that names a path is claimed with its walk, and handed in after it."""

import subprocess

import pytest

from syncd.base.location import locate
from syncd.operations.guard.edits import check_edit
from syncd.operations.retry import open_checkout
from tests.chains.building import chain, contract, statuses

STEPS = [
    {"id": "red", "directive": "d", "edits": ["tests/**"]},
    {"id": "green", "directive": "d", "edits": ["src/**"]},
]
PATH = {"directives/d.yaml": "description: D\n", "paths/tdd.yaml": {"steps": STEPS}}
LINES = "".join(f"line {number}\n" for number in range(20))


def walked(name, *depends_on, **more):
    criteria = [{"id": "it", "description": "It", "check": {"file_exists": f"src/{name}"}}]
    keys = {"path": "tdd", "description": f"Make {name}.", "acceptance_criteria": criteria}
    return contract(name, *depends_on, **keys | more)


def define(repo, *contracts, files=None):
    contracts = contracts or (walked("a"), walked("b"))
    repo.commit(PATH | {"src/shared": LINES} | chain(*contracts) | (files or {}))
    repo.git("checkout", "-qb", "topic")


def walk(repo, name, source=None):
    repo.write({f"tests/{name}": "Test\n"})
    repo.syncd("done", "red")
    repo.write({f"src/{name}": "Code\n"} if source is None else source)
    return repo.syncd("done", "green")


def deliver(repo, name, source=None, code=0):
    repo.syncd("claim", f"c/{name}")
    walk(repo, name, source)
    repo.commit({})
    return repo.syncd("done", f"c/{name}", code=code)


def list_walks(repo):
    return [row["status"] for row in repo.syncd("sql", "select status from walks order by id")]


def list_codes(repo, code):
    return [each["code"] for each in repo.syncd("check", code=code)["diagnostics"]]


@pytest.fixture
def claimed(repo):
    define(repo)
    repo.syncd("claim", "c/a")
    return repo


@pytest.fixture
def completed(claimed):
    walk(claimed, "a")
    claimed.commit({})
    return claimed


def test_claim_gives_the_first_step_with_the_brief(repo):
    define(repo)
    reply = repo.syncd("claim", "c")
    assert (reply["path"], reply["step"]) == ("tdd", "red")
    assert reply["contract"]["brief"]["description"] == "Make a."


def test_next_keeps_the_brief_in_sight(claimed):
    assert "Make a." in claimed.run("next").out


def test_next_says_to_hand_in_after_the_walk(completed):
    assert "syncd done c/a" in completed.run("next").out


def test_hand_in_waits_for_the_walk(claimed):
    claimed.commit({"src/a": "Code\n"})
    assert claimed.refused("done", "c/a")["code"] == "walk-unfinished"


def test_walked_work_passes(completed):
    completed.syncd("done", "c/a")
    assert statuses(completed)["a"] == "passed"


def test_renewal_keeps_the_walks_place(claimed):
    claimed.syncd("done", "red")
    assert claimed.syncd("claim", "c/a")["step"] == "green"


def test_renewal_after_the_walk_begins_no_other(completed):
    assert completed.syncd("claim", "c/a")["status"] == "completed"


@pytest.mark.parametrize("file", ["src/a", "src/shared", "src/new", "tests/a"])
def test_edit_after_the_walk_is_refused(completed, file):
    completed.commit({file: "Later\n"})
    error = completed.refused("done", "c/a")
    assert (error["code"], error["files"]) == ("unwalked-edits", [file])


def test_backup_branch_hides_no_edit(completed):
    completed.commit({"src/a": "Later\n"})
    completed.git("branch", "backup")
    assert completed.refused("done", "c/a")["code"] == "unwalked-edits"


def test_test_that_was_removed_after_the_walk_is_refused(completed):
    completed.commit({"tests/a": None})
    assert completed.refused("done", "c/a")["files"] == ["tests/a"]


def test_new_file_outside_a_steps_scope_is_refused(claimed):
    claimed.write({"src/a": "Too early\n"})
    walk(claimed, "a", {})
    claimed.commit({})
    assert claimed.refused("done", "c/a")["files"] == ["src/a"]


def test_edit_between_walks_is_held_to_the_first_steps_scope(completed):
    completed.commit({"src/a": "Later\n"})
    completed.syncd("claim", "c/a")
    assert completed.refused("done", "red")["code"] == "out-of-scope"


def test_edit_between_walks_can_be_the_first_steps_work(completed):
    completed.commit({"tests/a": "Later\n"})
    completed.syncd("claim", "c/a")
    completed.syncd("done", "red")
    completed.syncd("done", "green")
    assert completed.syncd("done", "c/a")["contract"]["status"] == "passed"


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_base_may_come_in_after_the_walk(claimed, command):
    walk(claimed, "a", {"src/a": "Code\n", "src/shared": LINES + "mine\n"})
    claimed.commit({})
    claimed.git("checkout", "-q", "main")
    claimed.commit({"src/shared": "theirs\n" + LINES, "src/other": "Theirs\n"})
    claimed.git("checkout", "-q", "topic")
    claimed.git(command, "-q", "main")
    assert claimed.syncd("done", "c/a")["contract"]["status"] == "passed"


def test_rework_takes_another_walk(repo):
    define(repo)
    deliver(repo, "a", {"src/wrong": "Code\n"}, code=1)
    reply = repo.syncd("claim", "c/a")
    assert reply["step"] == "red"
    assert "rework_instructions" in reply["contract"]["brief"]


def test_rework_passes_with_the_work_of_both_walks(repo):
    define(repo)
    deliver(repo, "a", {"src/wrong": "Code\n"}, code=1)
    assert deliver(repo, "a")["contract"]["status"] == "passed"


def test_contracts_follow_each_other_in_one_worktree(repo):
    define(repo)
    deliver(repo, "a")
    assert deliver(repo, "b")["status"] == "completed"


def test_worktree_walks_one_contract_at_a_time(completed):
    assert completed.refused("claim", "c/b")["code"] == "walk-unfinished"


def test_claim_beside_another_walk_records_nothing(repo):
    define(repo)
    repo.syncd("start", "tdd")
    assert repo.refused("claim", "c/a")["code"] == "walk-unfinished"
    assert repo.syncd("next", "--project", "c")["status"] == "idle"


@pytest.mark.parametrize(
    "command", [("claim", "c/a", "--release"), ("done", "c/a", "--outcome", "failure")]
)
def test_end_of_the_claim_stops_its_walk(claimed, command):
    claimed.run(*command)
    assert list_walks(claimed) == ["stopped"]


def test_stopped_walks_work_is_inherited(claimed):
    claimed.write({"tests/a": "Test\n"})
    claimed.syncd("done", "red")
    claimed.syncd("stop")
    assert deliver(claimed, "a")["contract"]["status"] == "passed"


def test_walk_goes_on_after_the_lease_ran_out(claimed, wait):
    claimed.syncd("done", "red")
    wait(4000)
    assert claimed.syncd("claim", "c/a")["step"] == "green"


@pytest.mark.parametrize("outcome", ["success", "failure"])
def test_reported_step_renews_the_lease(claimed, wait, outcome):
    other = claimed.worktree("other")
    wait(3000)
    claimed.run("done", "red", "--outcome", outcome)
    wait(3000)
    assert other.refused("claim", "c/a")["code"] == "already-claimed"


def test_reported_step_renews_for_the_length_that_was_claimed(repo, wait):
    define(repo)
    repo.syncd("claim", "c/a", "--lease", "10m")
    repo.syncd("done", "red")
    wait(700)
    assert repo.worktree("other").syncd("claim", "c/a")["step"] == "red"


def test_step_that_outlasts_the_lease_takes_a_free_contract_back(claimed, wait):
    wait(4000)
    reply = claimed.syncd("done", "red")
    assert (reply["contract"]["id"], reply["warnings"]) == ("a", [])


def test_late_step_does_not_take_the_contract_from_another(claimed, wait):
    other = claimed.worktree("other")
    wait(4000)
    other.syncd("claim", "c/a", "--agent", "second")
    claimed.run("done", "red")
    assert other.syncd("next")["contract"]["agent"] == "second"


def test_taking_over_stops_the_old_walk(claimed, wait):
    other = claimed.worktree("other")
    wait(4000)
    other.syncd("claim", "c/a")
    assert list_walks(claimed) == ["stopped", "active"]


def test_walk_of_a_weaker_path_does_not_count(claimed):
    claimed.write({"paths/tdd.yaml": {"steps": STEPS[1:]}})
    claimed.syncd("start", "tdd", "--worktree", "--reason", "Shorter")
    claimed.git("restore", "paths")
    claimed.syncd("done", "green")
    assert "weaker" in claimed.refused("done", "c/a")["message"]


def test_walk_of_another_path_does_not_count(repo):
    define(repo, files={"paths/quick.yaml": "steps: [d]\n"})
    repo.syncd("claim", "c/a")
    repo.syncd("start", "quick", "--reason", "Shorter")
    repo.commit({"src/a": "Code\n"})
    repo.syncd("done", "d")
    assert repo.refused("done", "c/a")["code"] == "walk-unfinished"


def test_chain_is_pinned_to_what_its_path_calls(repo):
    outer = {"paths/outer.yaml": {"steps": [{"path": "tdd"}]}}
    define(repo, walked("a", path="outer"), files=outer)
    repo.syncd("start", "c")
    repo.commit({"paths/tdd.yaml": {"steps": STEPS[1:]}})
    assert repo.syncd("next", "--project", "c")["outdated"]
    assert repo.syncd("claim", "c")["step"] == "tdd.red"


def test_pass_lapses_when_the_contract_gains_a_path(repo):
    plain = {key: value for key, value in walked("a").items() if key != "path"}
    define(repo, plain)
    repo.syncd("claim", "c")
    repo.commit({"src/a": "Code\n"})
    repo.syncd("done", "c/a")
    repo.commit(chain(walked("a")))
    repo.syncd("start", "c", "--refresh")
    assert statuses(repo) == {"a": "pending"}


PICKY = {"paths/tdd.yaml": {"applies_when": "kind == 'bug'", "steps": STEPS}}


def test_set_is_the_walks_input(repo):
    define(repo, walked("a", set={"kind": "bug"}), files=PICKY)
    assert repo.syncd("claim", "c")["state"] == {"kind": "bug"}


def test_claim_passes_over_a_walk_that_does_not_apply(repo):
    define(repo, walked("a"), walked("b", set={"kind": "bug"}), files=PICKY)
    assert repo.refused("claim", "c/a")["code"] == "not-applicable"
    assert repo.syncd("claim", "c")["contract"]["id"] == "b"


@pytest.mark.parametrize(
    ("keys", "exit_code", "code"),
    [
        ({}, 0, "unmet-requirement"),
        ({"set": {"kind": "feature"}}, 1, "unmet-requirement"),
        ({"path": "absent"}, 1, "unknown-reference"),
        ({"path": "c"}, 1, "unknown-reference"),
    ],
)
def test_check_finds_a_walk_that_cannot_start(repo, keys, exit_code, code):
    repo.write(PATH | PICKY | {"src/a": "", "tests/a": ""} | chain(walked("a", **keys)))
    assert list_codes(repo, exit_code) == [code]


@pytest.mark.parametrize("keys", [{"set": {"a": 1}}, {"chain": "c", "path": "tdd"}])
def test_check_refuses_keys_that_do_not_go_together(repo, keys):
    repo.write(PATH | chain({"id": "a", **keys}))
    assert "schema" in list_codes(repo, 1)


@pytest.mark.parametrize("keys", [{}, {"path": "quick"}, {"path": "tdd", "set": {"a": 1}}])
def test_review_calls_another_walk_a_weakening(repo, keys):
    define(repo, {"id": "a", "path": "tdd"}, files={"paths/quick.yaml": "steps: [d]\n"})
    repo.commit(chain({"id": "a", **keys}))
    assert [each["name"] for each in repo.syncd("review")["weakened"]] == ["c"]


def test_whoever_did_a_step_has_worked_on_the_contract(repo, monkeypatch):
    define(repo, walked("a"), walked("b", "a", independent_of=["a"]))
    monkeypatch.setenv("SYNCD_AGENT", "holder")
    repo.syncd("claim", "c/a")
    monkeypatch.setenv("SYNCD_AGENT", "helper")
    walk(repo, "a")
    repo.commit({})
    monkeypatch.setenv("SYNCD_AGENT", "holder")
    repo.syncd("done", "c/a")
    monkeypatch.setenv("SYNCD_AGENT", "other")
    repo.syncd("claim", "c/b")
    monkeypatch.setenv("SYNCD_AGENT", "helper")
    assert repo.refused("done", "red")["code"] == "same-agent"


@pytest.mark.parametrize("command", ["merge", "cherry-pick"])
def test_walks_cover_their_files_once_the_work_is_merged(repo, command):
    rule = {".syncd.yaml": {"format": 1, "require": [{"files": ["src/**"], "paths": ["tdd"]}]}}
    define(repo, files=rule)
    deliver(repo, "a", {"src/a": "Code\n", "src/shared": "first\n" + LINES})
    repo.git("checkout", "-qb", "second", "main")
    deliver(repo, "b", {"src/b": "Code\n", "src/shared": LINES + "last\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"src/shared": LINES.replace("line 10", "ten")})
    repo.git("checkout", "-qb", "all")
    repo.git(command, "topic")
    repo.git(command, "second")
    assert repo.run("review").code == 0
    repo.commit({"src/b": "By hand\n"})
    assert repo.run("review").code == 1


def test_conflict_with_the_base_is_resolved_in_another_walk(claimed):
    walk(claimed, "a", {"src/a": "Code\n", "src/shared": LINES + "mine\n"})
    claimed.commit({})
    claimed.git("checkout", "-q", "main")
    claimed.commit({"src/shared": LINES + "theirs\n"})
    claimed.git("checkout", "-q", "topic")
    claimed.syncd("start", "tdd")
    claimed.syncd("done", "red")
    subprocess.run(["git", "merge", "main"], cwd=claimed.path, capture_output=True, check=False)
    claimed.commit({"src/shared": LINES + "both\n"})
    claimed.syncd("done", "green")
    assert claimed.syncd("done", "c/a")["contract"]["status"] == "passed"


def test_work_that_it_builds_on_may_be_merged_in_a_step(repo):
    define(repo, walked("a"), walked("b", "a"))
    deliver(repo, "a")
    repo.git("checkout", "-qb", "second", "main")
    repo.syncd("claim", "c/b")
    repo.git("merge", "-q", "topic")
    walk(repo, "b")
    repo.commit({})
    assert repo.syncd("done", "c/b")["status"] == "completed"


def test_claim_goes_on_into_a_spawned_chains_walk(repo):
    define(repo, {"id": "all", "chain": "inner"}, files=chain(walked("a"), name="inner"))
    assert repo.syncd("claim", "c")["contract"]["chain"] == "inner"


def test_remote_claim_shares_its_walk(repo):
    define(repo)
    repo.clone("first").syncd("claim", "c/a", "--sync")
    second = repo.clone("second")
    second.syncd("sync")
    assert second.refused("claim", "c/a", "--sync")["code"] == "already-claimed"
    assert list_walks(second) == ["active"]


def claim_remotely(repo):
    define(repo)
    first = repo.clone("first")
    first.syncd("claim", "c/a", "--sync")
    return first


def test_step_renews_a_remote_claim_for_other_clones(repo, wait):
    first = claim_remotely(repo)
    wait(3000)
    first.syncd("done", "red")
    wait(3000)
    assert repo.clone("second").refused("claim", "c/a", "--sync")["code"] == "already-claimed"


def test_late_step_leaves_another_clones_claim_alone(repo, wait):
    first = claim_remotely(repo)
    wait(4000)
    second = repo.clone("second")
    second.syncd("claim", "c/a", "--sync", "--agent", "second")
    assert "no longer holds c/a" in first.syncd("done", "red")["warnings"][-1]
    second.syncd("sync")
    assert second.syncd("next")["contract"]["agent"] == "second"


@pytest.fixture
def rivals(repo):
    """Two clones that claimed c/a without --sync, and have synced: the winner and the loser."""
    define(repo)
    winner, loser = repo.clone("winner"), repo.clone("loser")
    winner.syncd("claim", "c/a")
    loser.syncd("claim", "c/a")
    winner.syncd("claim", "c/a")  # The longer line wins.
    for clone in (winner, loser, winner):
        clone.syncd("sync")
    return winner, loser


@pytest.mark.parametrize("command", [["next"], ["done", "red"]])
def test_walk_of_a_claim_that_lost_is_warned(rivals, command):
    _, loser = rivals
    [warning] = loser.syncd(*command)["warnings"]
    assert "two clones claimed c/a" in warning


def test_walk_of_a_claim_that_won_is_not_warned(rivals):
    winner, _ = rivals
    assert winner.syncd("next")["warnings"] == []


def test_later_walk_is_not_warned_of_a_claim_that_lost(rivals):
    _, loser = rivals
    loser.syncd("stop")
    loser.syncd("start", "tdd")
    assert loser.syncd("next")["warnings"] == []


def test_step_counts_when_the_remote_is_gone(repo, tmp_path):
    first = claim_remotely(repo)
    first.git("remote", "set-url", "origin", str(tmp_path / "gone"))
    reply = first.syncd("done", "red")
    assert reply["step"] == "green"
    assert "was not renewed" in reply["warnings"][0]


def test_step_after_a_takeover_says_what_happened(claimed, wait):
    wait(4000)
    claimed.worktree("other").syncd("claim", "c/a")
    assert "another took it over" in claimed.refused("done", "red")["message"]


def object_to(repo, file):
    checkout = open_checkout(locate(str(repo.path)))
    try:
        return check_edit(checkout, written=[file])
    finally:
        checkout.close()


def test_guard_holds_the_claimer_to_the_steps_scope(claimed):
    assert "outside the scope" in object_to(claimed, "src/a")


def test_guard_denies_an_edit_after_the_walk(repo):
    define(repo, walked("a", set={"kind": "bug"}))
    repo.syncd("claim", "c")
    walk(repo, "a")
    assert "`syncd start tdd`, and set kind" in object_to(repo, "src/a")


def test_guard_lets_a_late_edit_be_put_back(completed):
    completed.write({"src/a": "Later\n"})
    assert object_to(completed, "src/a") is None


def test_edit_before_a_walk_started_by_hand_is_the_next_claims_to_answer_for(completed):
    completed.commit({"src/a": "Unwalked\n"})
    completed.syncd("start", "tdd")
    walk(completed, "a", {"src/a": "Unwalked\nWalked\n"})
    completed.commit({})
    assert completed.refused("done", "c/a")["files"] == ["src/a"]
    completed.syncd("claim", "c/a")
    assert completed.refused("done", "red")["files"] == ["src/a"]


def test_uncommitted_edit_counts_as_part_of_the_first_step(repo):
    define(repo)
    repo.write({"src/shared": "Early\n"})
    assert "first step" in repo.syncd("claim", "c/a")["warnings"][0]
    assert repo.refused("done", "red")["files"] == ["src/shared"]


def test_show_gives_the_chain_as_it_is_written(claimed):
    assert list(claimed.syncd("show", "c")["definition"]) == ["contracts"]


def test_graph_names_the_path_of_each_contract(claimed):
    assert "a walk of tdd" in claimed.run("graph", "c").out


def test_redacted_claim_keeps_its_walk(completed):
    latest = completed.run("log", "c/a").out.split()[0]
    completed.syncd("redact", latest, "--reason", "A secret")
    assert completed.syncd("done", "c/a")["contract"]["status"] == "passed"
