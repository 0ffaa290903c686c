import re

import pytest
from markdown_it import MarkdownIt

from syncd.review.markdown import review_markdown
from tests.evals.suites import case, directive, evaluate, suite

CASES = [case(f"c{number}", {"contains": "brief"}, "It has say") for number in range(3)]
PATH = {"directives/e.yaml": "description: E\n", "paths/p.yaml": "steps: [d, e]\n"}
NASTY = "@team #12 !3 <script>alert(1)</script> [x](http://example.invalid) **b** `c` | a |\n# H\n/close ``` </details> $x$"


@pytest.fixture
def repo(repo):
    """On a branch that has left a measured main."""
    repo.commit(suite(*CASES) | PATH)
    evaluate(repo)
    repo.git("checkout", "-qb", "topic")
    return repo


def review(repo, *options, code=0):
    return repo.syncd("review", "main", *options, code=code)


def test_it_is_stale_until_measured_and_then_worse_through_a_rebase(repo):
    repo.commit(directive("Ramble."))
    found = review(repo)
    assert (found["verdict"], found["stale"], found["suites"]) == ("attention", ["s"], {})
    assert found["changes"][0]["affects"] == ["path:p", "suite:s"]
    assert found["changes"][0]["details"] == [
        {"text": "instructions changed", "diff": "-Be brief.\n+Ramble."}
    ]
    assert review(repo, "--fail-on", "weakened,stale", code=1)["failed"] == ["stale"]
    evaluate(repo, code=1)
    repo.git("checkout", "-q", "main")
    repo.commit({"directives/later.yaml": "description: Not this branch's\n"})
    repo.git("checkout", "-q", "topic")
    for _ in range(2):
        found = review(repo, code=1)
        assert (found["verdict"], found["suites"]["s"]["regressed"]) == (
            "worse",
            ["c0", "c1", "c2"],
        )
        assert [change["name"] for change in found["changes"]] == ["d"]
        repo.git("rebase", "-q", "main")
    assert review(repo, "--fail-on", "none")["failed"] == []


def test_formatting_alone_is_no_change(repo):
    moved = {"directives/e.yaml": None, "directives/deep/e.yml": "---\n# Why\ndescription: 'E'\n"}
    repo.commit(
        moved
        | {"paths/p.yaml": "steps:\n  - directive: d\n  - e\n"}
        | suite(*CASES[::-1], repeats=1)
    )
    found = review(repo, "--fail-on", "regressed,stale,weakened")
    assert (found["verdict"], found["changes"]) == ("clear", [])


@pytest.mark.parametrize("cover", ["add an assertion", "rename the case", "rename the suite"])
def test_touching_a_case_does_not_hide_its_regression(repo, cover):
    kept = case("c", {"contains": "brief"})
    repo.commit(suite(kept, deterministic=True))
    evaluate(repo)
    repo.git("branch", "-f", "main")
    if cover == "rename the suite":
        repo.git("mv", "evals/s.yaml", "evals/t.yaml")
    else:
        change = (
            {"id": "other"}
            if cover == "rename the case"
            else {"assertions": [{"contains": "brief"}, "It has say"]}
        )
        repo.write(suite(kept | change, deterministic=True))
    repo.commit(directive("Ramble."))
    repo.run("eval")
    assert review(repo, "--fail-on", "worse,regressed", code=1)["failed"] == ["worse", "regressed"]


def test_a_renamed_directive_is_one_change(repo):
    repo.commit(
        {
            "directives/e.yaml": None,
            "directives/f.yaml": "description: E\n",
            "paths/p.yaml": "steps: [d, f]\n",
        }
    )
    assert [
        (one["name"], one["change"]) for one in review(repo, "--fail-on", "weakened")["changes"]
    ] == [("f", "renamed")]


def test_ways_round_a_requirement_are_called_out(repo):
    repo.commit(
        {
            "directives/e.yaml": "description: E\nrequires_state: ok\nreports_state: {fine: boolean}\n"
        }
    )
    repo.git("branch", "-f", "main")
    repo.commit(
        {
            "directives/d.yaml": {
                "description": "Under test",
                "instructions": "Be brief.",
                "produces_state": {"ok": True},
            },
            "directives/e.yaml": "{description: E,requires_state: ok,"
            "reports_state: {fine: {type: boolean,default: true}}}",
            "paths/user/quick.yaml": "path_type: user_override\nsteps: [d]\n",
        }
    )
    assert sorted(one["name"] for one in review(repo)["weakened"]) == ["d", "e", "quick"]


def test_a_broken_configuration_is_a_new_error(repo):
    repo.commit({".syncd.yaml": "x: [\n"})
    assert [one["code"] for one in review(repo)["diagnostics"]] == ["yaml-syntax"]


def test_weakening_from_outside_a_suites_file_is_called_out(repo, server):
    checked = case("c", {"command": ["sh", "check.sh"]}, "It has say", files=["in.txt"])
    repo.commit({"check.sh": "grep -q say\n", "in.txt": "Hard"} | suite(checked))
    repo.git("branch", "-f", "main")
    config = server.config()
    config["models"]["judge"]["model"] = "lenient"
    repo.commit({".syncd.yaml": config, "check.sh": "true\n", "in.txt": "Easy"})
    assert [one["text"] for one in review(repo, "--fail-on", "weakened", code=1)["weakened"]] == [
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
    assert [one["name"] for one in review(repo)["weakened"]] == ["s"]


def test_only_new_diagnostics_are_shown_and_a_changed_path_is_drawn(repo):
    repo.commit({"paths/old.yaml": "steps: [nope]\n"})
    repo.git("branch", "-f", "main")
    optional = "steps: [{directive: d, required: false}, e, {directive: d, id: again, branches: [{when: k, next: end}]}]\n"
    repo.commit({"paths/old.yaml": "# Moved down\nsteps: [nope]\n", "paths/p.yaml": optional})
    assert [(one["file"], one["code"]) for one in review(repo)["diagnostics"]] == [
        ("paths/p.yaml", "unknown-key")
    ]
    comment = repo.run("review", "main", "--format", "markdown").out
    assert (
        comment.index("Needs attention")
        < comment.index("step d is now optional")
        < comment.index("<details>")
    )
    assert re.search(
        r'```mermaid\n.*"d \(optional, changed\)".*"again \(d, new\)"', comment, re.DOTALL
    )


def test_missing_base_results_and_a_new_failing_case_need_attention(repo):
    repo.commit(directive("Be very brief."))
    repo.git("branch", "-f", "main")
    repo.commit(suite(*CASES, case("new", {"contains": "absent"})))
    evaluate(repo)
    assert (review(repo)["missing"], "--rev" in repo.run("review", "main").out) == (["s"], True)
    evaluate(repo, "--rev", "main")
    assert (review(repo)["verdict"], "Fails: s/new" in repo.run("review", "main").out) == (
        "attention",
        True,
    )


def test_it_lists_this_branchs_walks_and_overrides_also_when_detached(repo):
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
    found = review(repo)
    assert [(walk["status"], walk["failures"]) for walk in found["walks"]] == [("stopped", 1)]
    assert [(one["kind"], one["reason"]) for one in found["overrides"]] == [
        ("verdict", "Fine by me"),
        ("state", None),
        ("stop", "No time"),
    ]


def test_commit_adds_the_scorecard_and_nothing_else_whatever_is_staged(repo):
    repo.write({"staged.txt": "Staged"})
    repo.git("add", "-A")
    repo.write({"staged.txt": "Edited since"})
    made = review(repo, "--commit")["scorecard"]
    assert repo.git("show", "--format=", "--name-only", made) == "evals/s.results.md"
    assert (repo.git("status", "--porcelain"), repo.git("show", ":staged.txt")) == (
        "AM staged.txt",
        "Staged",
    )
    assert review(repo, "--commit")["scorecard"] is None
    repo.commit(directive("Ramble."))
    review(repo, "--commit")
    assert "no current results" in repo.git("show", "HEAD:evals/s.results.md")
    evaluate(repo, code=1)
    review(repo, "--commit", code=1)
    assert '| c1 | FAIL | 50% | contains "brief" |' in repo.git("show", "HEAD:evals/s.results.md")
    repo.commit({"evals/s.yaml": None})
    review(repo, "--commit")
    assert repo.git("ls-tree", "HEAD", "evals") == ""


def test_a_scorecard_that_cannot_be_committed_leaves_no_trace(repo):
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", "false")
    assert (
        repo.refused("review", "--commit", code=3)["code"],
        repo.git("status", "--porcelain"),
    ) == (
        "cannot-commit",
        "",
    )
    repo.write({"evals/s.results.md": "Mine"})
    assert repo.refused("review", "--commit")["code"] == "not-a-scorecard"
    repo.git("checkout", "-q", "--detach")
    assert repo.refused("review", "--commit")["code"] == "not-on-a-branch"


def test_a_forks_records_are_read_as_unverified_and_never_kept(repo, remote):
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
    found = review(repo, "--records-from", fork.path)
    assert (found["stale"], found["results"][0]["unverified"], found["verdict"]) == (
        [],
        True,
        "attention",
    )
    assert (review(repo)["stale"], repo.git("for-each-ref")) == (["s"], refs)
    evaluate(repo)
    assert review(repo, "--records-from", fork.path)["verdict"] == "clear"


def test_a_shallow_clone_is_told_how_to_get_the_merge_base(repo, remote):
    repo.commit()
    repo.git("push", "-q", "origin", "main", "topic")
    shallow = remote.clone("shallow", "--depth=1", "--no-single-branch", "--branch=topic")
    assert "--unshallow" in shallow.refused("review", "main")["hint"]
    shallow.git("fetch", "-q", "--unshallow")
    assert review(shallow)["base"] == "origin/main"


def test_markup_and_mentions_stay_text_in_the_comment(repo, server):
    server.answer = lambda _: NASTY
    named = NASTY.replace("\n", " ")
    repo.commit(
        directive(NASTY)
        | suite(case(named, {"equals": NASTY + "!"}, prompt=NASTY), description=NASTY)
    )
    repo.commit(
        {
            "paths/q.yaml": {
                "description": NASTY,
                "steps": [{"directive": "d", "waits_for": {"k": NASTY}}],
            }
        }
    )
    evaluate(repo)
    repo.syncd("start", "p", "--project", named)
    repo.syncd("stop", "--project", named, "--reason", NASTY)
    repo.syncd("review", "--commit")
    for markdown in (
        repo.run("review", "--format", "markdown").out,
        repo.git("show", "HEAD:evals/s.results.md"),
    ):
        html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
        outside_code = re.sub(r"<pre>.*?</pre>|<!--.*?-->", "", html, flags=re.DOTALL)
        assert "&lt;script&gt;alert(1)" in outside_code
        assert (
            re.findall(
                r"<(?:script|a|em|code)\b|<h1>H|<strong>b<|@team|#12|!3|http://", outside_code
            )
            == []
        )
        assert html.count("<details>") == html.count("</details>")
        assert not re.search(r"^/", markdown, re.MULTILINE)


def test_a_huge_change_fits_the_limit_with_its_verdict_first(repo):
    files = {
        f"directives/n{number}.yaml": {
            "description": "D",
            "requires_state": "k",
            "instructions": "Old\n" * 99,
        }
        for number in range(300)
    }
    repo.commit(files)
    repo.git("branch", "-f", "main")
    repo.commit(
        {file: {"description": "D", "instructions": ("\u65b0" * 300 + "\n") * 99} for file in files}
    )
    found = review(repo)
    for limit in (65_000, 5_000):
        comment = review_markdown(found, limit)
        assert len(comment.encode()) <= limit
        assert "Needs attention\n\n300 definitions changed; 300 checks weakened." in comment[:100]
        assert (comment.count("```") % 2, comment.count("<details>")) == (
            0,
            comment.count("</details>"),
        )
