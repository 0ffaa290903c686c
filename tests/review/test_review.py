"""What a review finds."""

import pytest

from tests.evals.suites import case, directive, evaluate, suite
from tests.review.branches import CASES, CHANGED_PATH, commit_to_base, leave_measured_main, review

BRIEF = case("c", {"contains": "brief"})


@pytest.fixture
def repo(repo):
    return leave_measured_main(repo)


def list_weakened(repo):
    return [weakening["name"] for weakening in review(repo)["weakened"]]


def test_a_change_is_stale_until_it_is_measured(repo):
    repo.commit(directive("Ramble."))
    reply = review(repo)
    assert reply["verdict"] == "attention"
    assert reply["stale"] == ["s"]
    assert reply["suites"] == {}
    assert review(repo, "--fail-on", "weakened,stale", code=1)["failed"] == ["stale"]


def test_a_change_is_described_by_its_meaning(repo):
    repo.commit(directive("Ramble."))
    change = review(repo)["changes"][0]
    assert change["affects"] == ["path:p", "suite:s"]
    assert change["details"] == [{"text": "instructions changed", "diff": "-Be brief.\n+Ramble."}]


@pytest.fixture
def worse(repo):
    repo.commit(directive("Ramble."))
    evaluate(repo, code=1)
    return repo


def test_a_branch_stays_worse_through_a_rebase(worse):
    worse.git("checkout", "-q", "main")
    worse.commit({"directives/later.yaml": "description: Not this branch's\n"})
    worse.git("checkout", "-q", "topic")
    before_rebase = review(worse, code=1)
    worse.git("rebase", "-q", "main")
    for reply in (before_rebase, review(worse, code=1)):
        assert reply["verdict"] == "worse"
        assert reply["suites"]["s"]["regressed"] == ["c0", "c1", "c2"]
        assert [change["name"] for change in reply["changes"]] == ["d"]


def test_fail_on_none_lets_a_worse_branch_pass(worse):
    assert review(worse, "--fail-on", "none")["failed"] == []


def test_formatting_alone_is_no_change(repo):
    moved = {"directives/e.yaml": None, "directives/deep/e.yml": "---\n# Why\ndescription: 'E'\n"}
    respelt = {"paths/p.yaml": "steps:\n  - directive: d\n  - e\n"}
    repo.commit(moved | respelt | suite(*reversed(CASES), repeats=1))
    reply = review(repo, "--fail-on", "regressed,stale,weakened")
    assert reply["verdict"] == "clear"
    assert reply["changes"] == []


def add_an_assertion(repo):
    assertions = [{"contains": "brief"}, "It has say"]
    repo.write(suite(BRIEF | {"assertions": assertions}, deterministic=True))


def rename_the_case(repo):
    repo.write(suite(BRIEF | {"id": "other"}, deterministic=True))


def rename_the_suite(repo):
    repo.git("mv", "evals/s.yaml", "evals/t.yaml")


@pytest.mark.parametrize("touch", [add_an_assertion, rename_the_case, rename_the_suite])
def test_touching_a_case_does_not_hide_its_regression(repo, touch):
    commit_to_base(repo, suite(BRIEF, deterministic=True))
    evaluate(repo)
    touch(repo)
    repo.commit(directive("Ramble."))
    repo.run("eval")
    assert review(repo, "--fail-on", "worse,regressed", code=1)["failed"] == ["worse", "regressed"]


def test_a_renamed_directive_is_one_change(repo):
    renamed = {"directives/e.yaml": None, "directives/f.yaml": "description: E\n"}
    repo.commit(renamed | {"paths/p.yaml": "steps: [d, f]\n"})
    [change] = review(repo, "--fail-on", "weakened")["changes"]
    assert change["name"] == "f"
    assert change["change"] == "renamed"


def test_ways_round_a_requirement_are_called_out(repo):
    strict = {"description": "E", "requires_state": "ok", "reports_state": {"fine": "boolean"}}
    commit_to_base(repo, {"directives/e.yaml": strict})
    producer = directive("Be brief.")["directives/d.yaml"] | {"produces_state": {"ok": True}}
    with_default = strict | {"reports_state": {"fine": {"type": "boolean", "default": True}}}
    repo.commit(
        {
            "directives/d.yaml": producer,
            "directives/e.yaml": with_default,
            "paths/user/quick.yaml": "path_type: user_override\nsteps: [d]\n",
        }
    )
    assert sorted(list_weakened(repo)) == ["d", "e", "quick"]


def test_a_broken_configuration_is_a_new_error(repo):
    repo.commit({".syncd.yaml": "x: [\n"})
    assert [diagnostic["code"] for diagnostic in review(repo)["diagnostics"]] == ["yaml-syntax"]


def test_weakening_from_outside_a_suites_file_is_called_out(repo, server):
    checked = case("c", {"command": ["sh", "check.sh"]}, "It has say", files=["in.txt"])
    commit_to_base(repo, {"check.sh": "grep -q say\n", "in.txt": "Hard"} | suite(checked))
    config = server.config()
    config["models"]["judge"]["model"] = "lenient"
    repo.commit({".syncd.yaml": config, "check.sh": "true\n", "in.txt": "Easy"})
    weakened = review(repo, "--fail-on", "weakened", code=1)["weakened"]
    assert [weakening["text"] for weakening in weakened] == [
        "its judge is swapped: model is now lenient, not judge",
        "a file that its checks depend on has changed: check.sh",
        "a file that its cases are given has changed: in.txt",
    ]


@pytest.mark.parametrize(
    "change",
    [
        {"evals/s.yaml": None},
        {"evals/s.yaml": "cases: 1\n"},
        {".syncd.yaml": "format: 1\nignore: [evals]\n"},
    ],
)
def test_a_suite_that_is_removed_broken_or_ignored_is_a_weakening(repo, change):
    repo.commit(change)
    assert list_weakened(repo) == ["s"]


def test_only_new_diagnostics_are_shown(repo):
    commit_to_base(repo, {"paths/old.yaml": "steps: [nope]\n"})
    repo.commit({"paths/old.yaml": "# Moved down\nsteps: [nope]\n"} | CHANGED_PATH)
    [diagnostic] = review(repo)["diagnostics"]
    assert diagnostic["file"] == "paths/p.yaml"
    assert diagnostic["code"] == "unknown-key"


@pytest.fixture
def unmeasured_base(repo):
    """The branch adds a failing case, and is measured. Its base is not."""
    commit_to_base(repo, directive("Be very brief."))
    repo.commit(suite(*CASES, case("new", {"contains": "absent"})))
    evaluate(repo)
    return repo


def test_a_review_says_how_to_measure_a_base_with_no_results(unmeasured_base):
    assert review(unmeasured_base)["missing"] == ["s"]
    assert "--rev" in unmeasured_base.run("review", "main").out


def test_a_new_failing_case_needs_attention(unmeasured_base):
    evaluate(unmeasured_base, "--rev", "main")
    assert review(unmeasured_base)["verdict"] == "attention"
    assert "Fails: s/new" in unmeasured_base.run("review", "main").out


def test_this_branchs_work_is_listed_also_when_detached(repo):
    repo.git("checkout", "-q", "main")
    repo.syncd("start", "p", "--project", "elsewhere")
    repo.git("checkout", "-q", "topic")
    repo.syncd("start", "p")
    repo.syncd("done", "d", "--outcome", "failure")
    repo.syncd("state", "set", "tests.green=true")
    repo.syncd("stop", "--reason", "No time")
    repo.commit(directive("Ramble."))
    evaluate(repo, code=1)
    repo.syncd("feedback", "s/c0", "Fine by me", "--verdict", "pass", "--assertion", "1")
    repo.git("checkout", "-q", "--detach")

    reply = review(repo)
    assert [(walk["status"], walk["failures"]) for walk in reply["walks"]] == [("stopped", 1)]
    overrides = [(override["kind"], override["reason"]) for override in reply["overrides"]]
    assert overrides == [("verdict", "Fine by me"), ("state", None), ("stop", "No time")]


def test_a_forks_records_count_as_unverified_for_one_review(repo, remote):
    repo.git("push", "-q", "origin", "main")
    fork = remote.clone("fork.git", "--bare")
    contributor = fork.clone("contributor")
    contributor.git("checkout", "-qb", "topic")
    contributor.commit(directive("Be very brief."))
    evaluate(contributor)
    contributor.git("push", "-q", "origin", "topic")
    repo.git("pull", "-q", fork.path, "topic")
    assert "has no branch syncd-records" in repo.run("review", "--records-from", fork.path).err

    contributor.syncd("sync")
    refs = repo.git("for-each-ref")
    reply = review(repo, "--records-from", fork.path)
    assert reply["stale"] == []
    assert reply["results"][0]["unverified"] is True
    assert reply["verdict"] == "attention"

    # Nothing of the fork is kept.
    assert review(repo)["stale"] == ["s"]
    assert repo.git("for-each-ref") == refs

    # The repository's own results come first.
    evaluate(repo)
    assert review(repo, "--records-from", fork.path)["verdict"] == "clear"


def test_a_shallow_clone_is_told_how_to_get_the_merge_base(repo, remote):
    repo.commit()
    repo.git("push", "-q", "origin", "main", "topic")
    shallow = remote.clone("shallow", "--depth=1", "--no-single-branch", "--branch=topic")
    assert "--unshallow" in shallow.refused("review", "main")["hint"]
    shallow.git("fetch", "-q", "--unshallow")
    assert review(shallow)["base"] == "origin/main"
