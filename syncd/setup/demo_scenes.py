"""The scenes of the demo. To add one, write a function and list it in SCENES."""

import time
from collections.abc import Callable

from syncd.setup.demo import PATIENCE_SECONDS, Stage, expect

_QUICK_FIX = """\
description: Fix a small bug, with no review.
path_type: maintenance
steps:
  - reproduce_bug
  - write_fix
  - {directive: run_test, next_on_failure: write_fix}
"""
_RULES = """\
format: 1
require:
  - {files: ["src/**"], paths: [fix_bug, add_feature]}
"""
_TEST = '. src/cart.sh && [ "$total" = 0 ]\n'


def _set_up(stage: Stage) -> None:
    stage.say(
        "An agent's instructions are YAML files in git."
        " This new repository gets the starter library."
    )
    stage.run("syncd init --starter", says="Installed the pre-commit hook", lines=3)
    stage.run("git add --all")
    stage.run("git commit --quiet -m 'Add the starter library'", says="cases passed")
    stage.run("syncd daemon start", says="Started the daemon")


def _refuse_a_bad_commit(stage: Stage) -> None:
    before = stage.run_quietly("git rev-parse HEAD")
    stage.say("A path puts directives in order. This one misspells its last step.")
    stage.write("paths/quick_fix.yaml", _QUICK_FIX)
    stage.run("git add paths")
    stage.run("git commit -m 'Add quick_fix'", says="did you mean `run_tests`?", code=1)
    after = stage.run_quietly("git rev-parse HEAD")
    expect(after == before, "the refused commit to leave HEAD where it was")


def _compile_a_good_commit(stage: Stage) -> None:
    stage.say(
        "With the spelling mended, the commit passes."
        " The daemon sees it and compiles it into SQLite."
    )
    stage.write_quietly("paths/quick_fix.yaml", _QUICK_FIX.replace("run_test", "run_tests"))
    stage.run("git commit --all -m 'Add quick_fix'", says="Add quick_fix", lines=1)
    commit = stage.run_quietly("git rev-parse HEAD")
    # Any other question would compile the commit itself, and so show nothing about the watcher.
    deadline = time.monotonic() + PATIENCE_SECONDS
    while commit not in stage.read_json("syncd daemon status").get("worktrees", {}).values():
        expect(time.monotonic() < deadline, "the daemon to compile the commit")
        time.sleep(0.05)
    stage.run("syncd daemon status", says=f"compiled {commit[:10]}")


def _walk_a_path(stage: Stage) -> None:
    stage.say("The demo now plays the agent. It is given one step at a time.")
    stage.run("syncd start quick_fix", says="active at reproduce_bug")
    stage.say("It cannot jump ahead.")
    stage.run("syncd done run_tests", says="error[out-of-order]", code=1)
    stage.say("Each report moves the walk on. Failing tests send it back, with a note.")
    stage.run(
        "syncd done reproduce_bug --set bug.test=test_empty_cart",
        says="active at write_fix",
        lines=1,
    )
    stage.run("syncd done write_fix", says="active at run_tests", lines=1)
    stage.run(
        "syncd done run_tests --outcome failure --note 'test_total fails'",
        says="active at write_fix",
        lines=5,
    )
    stage.run("syncd done write_fix", says="active at run_tests", lines=1)
    stage.run("syncd done run_tests", says="quick_fix: completed", lines=1)


def _read_the_records(stage: Stage) -> None:
    stage.say("Every move is a commit on a ref of its own, and can be read with git or with SQL.")
    stage.run(
        "git log --oneline --reverse -6 refs/syncd/records", says="run_tests failed -> write_fix"
    )
    stage.run(
        "syncd sql 'select step_id, status, visits from walk_steps order by step_order'",
        says="completed",
    )
    moves = stage.run_quietly("git rev-list --count --grep ^demo: refs/syncd/records")
    expect(moves == "6", "a record commit for each of six moves")
    requests = stage.read_json("syncd daemon status").get("requests", 0)
    expect(requests > 0, "the daemon to have answered the queries")
    stage.say(
        "The branch holds only the two commits that were made on it, and the work tree is clean."
    )
    stage.run("git log --oneline")
    commits = stage.run_quietly("git rev-list --count HEAD")
    expect(commits == "2", "the walk to add no commit to the branch")
    changes = stage.run_quietly("git status --porcelain")
    expect(changes == "", "the walk to leave the work tree clean")


def _break_a_case(stage: Stage) -> None:
    stage.say(
        "Suites in evals/ run on each commit that affects them."
        " This edit is valid, but lets an agent try on and on."
    )
    path = (stage.top / "paths/fix_bug.yaml").read_text("utf-8")
    stage.write_quietly("paths/fix_bug.yaml", path.replace("max_retries: 2", "max_retries: 20"))
    stage.run("git diff --unified=1", says="max_retries: 20")
    stage.run("git commit --quiet --all -m 'Allow more tries'", says="Worse than iteration 1")
    stage.say(
        "The results are records too,"
        " so anyone can compare the two commits without running anything."
    )
    stage.run(
        "syncd compare fix_bug_walks HEAD~ HEAD", says="no-fix-without-a-reproduction: 100% to 0%"
    )


def _rework_a_contract(stage: Stage) -> None:
    stage.say(
        "A chain delivers a specification."
        " Agents claim its contracts, and a gate checks what they hand in."
    )
    stage.run("syncd claim prepare_release --agent writer", says="active at notes")
    stage.write("CHANGELOG.md", "## 1.0\n\nTODO\n")
    stage.run_quietly("git add CHANGELOG.md")
    stage.run_quietly("git commit -m 'Start the notes'")
    stage.run("syncd done prepare_release/notes", says="AC-2 must pass, and did not", code=1)
    stage.say("Whoever claims the rework is told what failed, and why.")
    stage.run("syncd claim prepare_release --agent writer", says="Make each of these true", lines=2)
    stage.write("CHANGELOG.md", "## 1.0\n\nAn empty cart no longer crashes.\n")
    stage.run_quietly("git commit --all -m 'Finish the notes'")
    stage.run("syncd done prepare_release/notes", says="notes has passed", lines=2)
    stage.run("syncd coverage prepare_release", says="meets 1 of 3 requirements")


def _require_a_walk(stage: Stage) -> None:
    stage.say("From here on, only a walk may change src/. This agent mends a bug without one.")
    stage.write(".syncd.yaml", _RULES)
    stage.write_quietly(".syncd/run-test.sh", 'sh "$1"\n')
    stage.write_quietly("src/cart.sh", "total=1\n")
    stage.run_quietly("git add --all")
    stage.run_quietly("git commit -m 'Require a walk'")
    stage.run_quietly("git switch -c shortcut")
    stage.write("src/cart.sh", "total=0\n")
    stage.run("git commit --quiet --all -m 'Mend the total'")
    stage.run("syncd review main", says="Not walked: src/cart.sh", code=1, lines=4)


def _walk_within_scopes(stage: Stage) -> None:
    stage.say("On another branch it walks fix_bug, and first writes a test that fails.")
    stage.run_quietly("git switch -c honest main")
    stage.run_quietly("syncd trust --yes")
    stage.run("syncd start fix_bug", says="active at reproduce_bug", lines=1)
    stage.write("tests/cart.sh", _TEST)
    stage.run(
        "syncd done reproduce_bug --set bug.test=tests/cart.sh", says="active at write_fix", lines=1
    )
    stage.say("It cannot make the test pass by changing the test.")
    stage.write("tests/cart.sh", "true\n")
    stage.run("syncd done write_fix", says="error[out-of-scope]", code=1)
    stage.say("With the test put back and the code mended, the same change passes its review.")
    stage.write_quietly("tests/cart.sh", _TEST)
    stage.write("src/cart.sh", "total=0\n")
    for report in ("write_fix", "run_tests", "review_change --set review.verdict=approved"):
        stage.run(f"syncd done {report}", says="fix_bug: active", lines=1)
    stage.run_quietly("git add --all")
    stage.run("git commit --quiet -m 'Mend the total'")
    stage.run("syncd done open_pull_request --set pull_request=honest", says="completed", lines=1)
    stage.run("syncd review main", says="walks cover 2 files", lines=1)
    stage.say("That is what the records say. Whoever can push can still forge a record.")


# Each scene finds the repository as the one before left it.
SCENES: list[tuple[str, Callable[[Stage], None]]] = [
    ("Set up", _set_up),
    ("A bad commit is refused", _refuse_a_bad_commit),
    ("A good commit is compiled", _compile_a_good_commit),
    ("An agent walks the path", _walk_a_path),
    ("The walk is on record", _read_the_records),
    ("A commit breaks a case", _break_a_case),
    ("A contract is reworked", _rework_a_contract),
    ("A shortcut fails the review", _require_a_walk),
    ("An honest walk passes it", _walk_within_scopes),
]


def play(stage: Stage) -> None:
    for title, scene in SCENES:
        stage.show({"kind": "scene", "text": title})
        scene(stage)
