import pytest

from syncd.base.errors import UsageError


def define(repo, path, name="p", **directives):
    """Commits a path. Each directive that is not given is an empty one."""
    files = {
        f"directives/{one}.yaml": {"description": one} | directives.get(one, {})
        for one in [*"abc", *directives]
    }
    repo.commit(files | {f"paths/{name}.yaml": path})


def where(reply):
    return reply["status"], reply["step"]


def tip(repo):
    return repo.git("rev-parse", "refs/syncd/records")


def test_success_invalidates_then_produces_then_reports_and_takes_the_first_branch(repo):
    branches = [
        {"when": "n > 5", "next": "end"},
        {"when": "n > 1", "next": "c"},
        {"when": "n > 0", "next": "b"},
    ]
    contract = {
        "invalidates_state": ["old", "made"],
        "produces_state": {"made": 1, "n": 0},
        "reports_state": {"n": "count", "risk": {"type": ["low", "high"], "default": "low"}},
    }
    define(repo, {"steps": [{"directive": "a", "branches": branches}, "b", "c"]}, a=contract)
    assert repo.syncd("start", "--set", "old=1")["report"] == {
        "n": {"type": "count"},
        "risk": {"type": ["low", "high"], "default": "low"},
    }
    reply = repo.syncd("done", "a", "--set", "n=2", "--note", "Mind the gap")
    assert (reply["step"], reply["state"]) == ("c", {"made": 1, "n": 2, "risk": "low"})
    assert reply["previous"] == {
        "step": "a",
        "outcome": "success",
        "note": "Mind the gap",
        "evaluation": None,
    }
    assert reply["why"] == "a succeeded, and n > 1"
    assert repo.syncd("next") == reply


@pytest.mark.parametrize(
    ("step", "outcome", "to", "keeps_key"),
    [
        ({}, "failure", "a", True),
        ({"next_on_failure": "c"}, "failure", "c", False),
        ({"required": False}, "failure", "b", False),
        ({"required": False, "next_on_success": "c"}, "failure", "c", False),
        ({"required": False, "branches": [{"when": "key", "next": "c"}]}, "skip", "b", True),
        ({"required": False, "next_on_success": "c"}, "skip", "c", True),
    ],
)
def test_failure_and_skip(repo, step, outcome, to, keeps_key):
    contract = {
        "invalidates_state": ["key"],
        "produces_state": {"made": True},
        "reports_state": {"n": "count"},
    }
    define(repo, {"steps": [{"directive": "a", **step}, "b", "c"]}, a=contract)
    repo.syncd("start", "--set", "key=true")
    reply = repo.syncd("done", "a", "--outcome", outcome)
    assert (reply["step"], reply["state"]) == (to, {"key": True} if keeps_key else {})


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["b"], "out-of-order", "the walk is at a"),
        (["a"], "bad-report", "`n` is missing"),
        (["a", "--set", "n=-1"], "bad-report", "must be a count"),
        (["a", "--set", "n=1.5"], "bad-report", "must be a count"),
        (["a", "--set", "n=true"], "bad-report", "must be a count"),
        (["a", "--set", "n='1'"], "bad-report", "not '1'"),
        (["a", "--set", "n=1", "--set", "other=1"], "bad-report", "`other` is not a key"),
        (["a", "--set", "n=1", "--outcome", "failure"], "bad-report", "only a success"),
        (["a", "--outcome", "skip"], "step-required", "cannot be skipped"),
        (["a", "--set", "n=1", "--visit", "nonsense"], "unknown-visit", "not a visit"),
        (["a", "--set", "n=1", "--note", "x" * 70_000], "too-large", "64 KiB"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_call_is_refused_and_changes_nothing(repo, arguments, code, words):
    define(repo, {"steps": ["a", "b"]}, a={"reports_state": {"n": "count"}})
    before = repo.syncd("start"), tip(repo)
    error = repo.refused("done", *arguments)
    assert (error["code"], words in error["message"], bool(error["hint"])) == (code, True, True)
    assert (repo.syncd("next"), tip(repo)) == before


def test_a_value_is_a_yaml_scalar_that_keeps_its_spelling_where_text_is_wanted(repo):
    define(
        repo,
        {"steps": ["a", "b"]},
        a={"reports_state": {"version": "string", "code": ["007", "x"]}},
    )
    pairs = ["t=true", "n=007", "q='1'", "no=no", "eq=a=b", "text=fix: #1 [x]", 'empty=""']
    expected = {
        "t": True,
        "n": 7,
        "q": "1",
        "no": "no",
        "eq": "a=b",
        "text": "fix: #1 [x]",
        "empty": "",
    }
    assert repo.syncd("state", "set", *pairs)["state"] == expected
    repo.syncd("start")
    state = repo.syncd("done", "a", "--set", "version=1.10", "--set", "code=007")["state"]
    assert (state["version"], state["code"]) == ("1.10", "007")
    for pair in ("k", "k=", "k=null", "a b=1", "not=1"):
        assert repo.refused("state", "set", pair, code=2)["hint"]


def test_a_number_that_loses_its_spelling_is_pointed_out(repo):
    assert "branch=1.10 is the number 1.1" in repo.run("state", "set", "branch=1.10", "n=1.5").err
    assert repo.run("state", "set", "n=2").err == ""


def test_true_replaces_one(repo):
    repo.syncd("state", "set", "k=1")
    repo.syncd("state", "set", "k=true")
    assert repo.syncd("state")["state"]["k"] is True


@pytest.mark.parametrize(
    ("ending", "status"), [(("done", "a"), "completed"), (("stop",), "stopped")]
)
def test_only_project_keys_outlast_a_walk(repo, ending, status):
    define(repo, {"steps": ["a"]})
    repo.syncd("start", "--set", "project.name=x", "--set", "tests.green=true")
    assert where(repo.syncd(*ending)) == (status, None)
    assert repo.syncd("state")["state"] == {"project.name": "x"}
    assert repo.refused("done", "a")["code"] == "no-walk"
    assert repo.column("select json_extract(final_state, '$.\"tests.green\"') from walks") == [1]


def test_arrival_checks_the_invariant_then_the_wait_then_the_requirement(repo):
    path = {
        "invariant": "safe",
        "escalate_to": "c",
        "steps": ["a", {"directive": "b", "waits_for": "go"}],
    }
    define(repo, {"path_type": "error_recovery", "steps": ["c"]}, "recover")
    define(
        repo,
        path,
        a={"invalidates_state": ["safe"]},
        b={"requires_state": {"x": 1, "y": {"gt": 2}}},
    )
    repo.syncd("start", "--set", "safe=true")
    reply = repo.syncd("done", "a")
    assert (where(reply), reply["unmet"]) == (("blocked", "b"), ["safe == true (safe is not set)"])
    assert [(one["directive"], one.get("path")) for one in reply["options"]] == [
        ("c", None),
        ("c", "recover"),
    ]
    assert repo.refused("done", "b")["code"] == "walk-blocked"
    assert where(repo.syncd("state", "set", "safe=true")) == ("waiting", "b")
    assert [walk["why"] for walk in repo.syncd("status")["waiting"]] == [
        "b waits for go == true (go is not set)"
    ]
    repo.syncd("state", "set", "go=true", "y=1")
    assert repo.syncd("next")["unmet"] == ["x == 1 (x is not set)", "y > 2 (y is 1)"]
    assert where(repo.syncd("state", "set", "x=1", "y=3")) == ("active", "b")
    assert repo.column("select visits from walk_steps where step_id = 'b'") == [1]


def test_the_invariant_is_not_checked_at_the_end(repo):
    define(repo, {"invariant": "safe", "steps": ["a"]}, a={"invalidates_state": ["safe"]})
    assert repo.refused("start", "p")["unmet"] == ["invariant needs safe == true (safe is not set)"]
    repo.syncd("start", "--set", "safe=true")
    assert repo.syncd("done", "a")["status"] == "completed"


def test_an_optional_step_whose_requirement_is_unmet_is_skipped(repo):
    define(repo, {"steps": [{"directive": "a", "required": False}, "b"]}, a={"requires_state": "x"})
    assert repo.syncd("start")["step"] == "b"
    assert repo.column("select status from walk_steps order by step_order") == ["skipped", "active"]


def test_failures_since_the_last_success_escalate(repo):
    define(
        repo,
        {"max_retries": 9, "steps": [{"directive": "a", "max_retries": 1, "next_on_success": "a"}]},
    )
    repo.syncd("start")
    outcomes = ["failure", "success", "failure", "failure"]
    assert [repo.syncd("done", "a", "--outcome", one)["status"] for one in outcomes] == [
        "active"
    ] * 3 + ["escalated"]
    assert repo.refused("done", "a")["code"] == "walk-escalated"
    assert repo.syncd("state", "set", "x=1")["status"] == "escalated"


def test_arrivals_past_max_visits_escalate(repo):
    define(repo, {"max_visits": 2, "steps": [{"directive": "a", "next_on_success": "a"}]})
    repo.syncd("start")
    assert [repo.syncd("done", "a")["status"] for _ in range(2)] == ["active", "escalated"]


def test_a_loop_of_skipped_steps_escalates_however_high_the_limit(repo):
    step = {"directive": "a", "required": False, "next_on_success": "a"}
    define(repo, {"max_visits": 10**9, "steps": [step]}, a={"requires_state": "x"})
    assert repo.syncd("start")["status"] == "escalated"


def test_the_best_path_is_picked_by_type_then_confidence_then_name(repo):
    paths = {
        "override": {"path_type": "user_override", "confidence": 0.1},
        "z_sure": {"confidence": 0.9},
        "a_unsure": {"confidence": 0.5},
        "b_unsure": {"confidence": 0.5},
        "upkeep": {"path_type": "maintenance"},
    }
    define(repo, {"path_type": "error_recovery", "steps": ["a"]}, "recover")
    repo.commit(
        {
            f"paths/{name}.yaml": path | {"applies_when": "go", "steps": ["a"]}
            for name, path in paths.items()
        }
    )
    assert "upkeep needs go == true" in repo.refused("start")["message"]
    repo.syncd("state", "set", "go=true")
    assert [option["path"] for option in repo.syncd("next")["options"]] == list(paths)
    assert repo.syncd("start")["path"] == "override"


def test_leaving_a_walk_takes_a_reason_and_keeps_the_state(repo):
    define(repo, {"steps": ["a"]})
    define(repo, {"steps": ["b"]}, "q")
    repo.syncd("start", "p", "--set", "bug=7")
    assert repo.refused("start", "q")["code"] == "walk-unfinished"
    assert repo.syncd("start", "q", "--reason", "Wrong path")["state"] == {"bug": 7}
    assert repo.column("select why from walks where path_id = 'p'") == ["stopped at a: Wrong path"]


def test_a_step_asks_for_confirmation_below_its_threshold(repo):
    define(repo, {"steps": ["c"], "confidence": 0.1}, "other")
    thresholds = {"a": {"confidence_threshold": 0.8}, "b": {"confidence_threshold": 0.9}}
    define(repo, {"steps": ["a", "b"], "confidence": 0.8}, **thresholds)
    assert repo.syncd("start")["confirm"] is False
    unsure = repo.syncd("next", "--confidence", "0.5")
    assert (unsure["confirm"], [option["path"] for option in unsure["options"]]) == (
        True,
        ["other"],
    )
    assert repo.syncd("done", "a")["confirm"] is True


def test_a_repeated_call_with_its_visit_is_harmless(repo):
    define(
        repo,
        {"steps": [{"directive": "a", "next_on_success": "a"}]},
        a={"reports_state": {"v": "string"}},
    )
    call = ("done", "a", "--visit", repo.syncd("start")["visit"], "--set")
    first, recorded = repo.syncd(*call, "v=1.10"), tip(repo)
    assert repo.syncd(*call, "v=1.10") == first | {"repeated": True}
    assert repo.refused(*call, "v=2")["code"] == "already-done"
    assert tip(repo) == recorded
    retry = repo.syncd("done", "a", "--outcome", "failure", "--visit", first["visit"])
    assert retry["visit"] not in (first["visit"], None)


def test_a_walk_is_pinned_until_it_is_refreshed(repo):
    define(repo, {"steps": ["a", "b"]}, b={"instructions": "Old"})
    repo.syncd("start")
    repo.commit({"paths/p.yaml": "# Only the layout changes.\nsteps:\n  - a\n  - b\n"})
    assert repo.syncd("next")["outdated"] is False
    define(repo, {"steps": ["a", "b", "c"]}, b={"instructions": "New"})
    reply = repo.syncd("done", "a")
    assert (reply["outdated"], reply["directive"]["instructions"]) == (True, "Old")
    reply = repo.syncd("start", "--refresh")
    assert (reply["outdated"], reply["step"], reply["directive"]["instructions"]) == (
        False,
        "b",
        "New",
    )
    define(repo, {"steps": ["a"]})
    assert repo.refused("start", "--refresh")["code"] == "step-gone"
    assert repo.syncd("done", "b")["step"] == "c"


def test_a_walk_outlives_the_commit_that_it_started_from(repo):
    define(repo, {"steps": ["a", "b"]})
    repo.syncd("start")
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert repo.syncd("done", "a")["directive"]["name"] == "b"


def test_each_worktree_has_its_own_project_unless_one_is_named(repo, monkeypatch):
    define(repo, {"steps": ["a", "b"]})
    other = repo.worktree("other")
    name = repo.syncd("start")["project"]
    assert other.syncd("next")["status"] == "idle"
    assert other.syncd("done", "a", "--project", name)["step"] == "b"
    monkeypatch.setenv("SYNCD_PROJECT", name)
    assert other.syncd("next")["step"] == "b"
    assert other.syncd("state", "--project", "third", "set", "x=1")["project"] == "third"


def test_hints_stay_with_the_project_that_was_named(repo):
    define(repo, {"steps": ["a"], "max_retries": 0})
    repo.syncd("start", "--project", "my own")
    repo.syncd("done", "a", "--outcome", "failure", "--project", "my own")
    assert (
        "`syncd stop --project 'my own'`"
        in repo.refused("done", "a", "--project", "my own")["hint"]
    )
    define(repo, {"steps": ["a", "b"]})
    assert (
        "`syncd start --refresh --project 'my own'`" in repo.run("next", "--project", "my own").out
    )
    repo.commit({"paths/p.yaml": None})
    assert (
        "`syncd stop --project 'my own'`"
        in repo.refused("start", "--refresh", "--project", "my own")["hint"]
    )


def test_a_key_cannot_be_both_set_and_unset(repo):
    with pytest.raises(UsageError, match="both set and unset"):
        repo.change_state({"a": 1}, ["a"], None)


def test_starting_from_the_work_tree_does_not_advise_that(bare_repo):
    bare_repo.syncd("init", "--starter")
    assert bare_repo.syncd("start", "fix_bug", "--worktree")["warnings"] == []
