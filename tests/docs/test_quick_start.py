"""The README's quick start, with no client or forge. test_real_forge.py has it with both."""

import subprocess

from tests.docs import quick_start
from tests.repos import Repo


def walk_by_hand(repo):
    repo.syncd("start", "fix_bug")
    for step, command, values in quick_start.STEPS:
        subprocess.run(["sh", "-c", command], cwd=repo.path, check=True, capture_output=True)
        repo.syncd("done", step, *[f"--set={key}={value}" for key, value in values.items()])


def test_the_quick_start_takes_ten_commands_at_most():
    installing_and_opening_the_request = 2
    assert len(quick_start.list_commands()) + installing_and_opening_the_request <= 10


def test_help_begins_with_the_commands_of_the_quick_start(bare_repo):
    section = bare_repo.run("--help").out.split("\n\n")[3]
    listed = {line.split()[0] for line in section.splitlines()[1:]}
    used = {command[1] for command in quick_start.list_commands() if command[0] == "syncd"}
    assert used <= listed


def test_help_cuts_no_summary_short(bare_repo):
    commands = bare_repo.run("--help").out.partition("Options:")[2]
    assert "..." not in commands


def test_a_colleague_sees_the_walk_and_the_results(bare_repo, tmp_path):
    bare_repo.commit(quick_start.PROJECT_FILES)
    bare_repo.git("clone", "-q", "--bare", ".", tmp_path / "origin.git")
    bare_repo.git("remote", "add", "origin", tmp_path / "origin.git")
    quick_start.follow_up_to_the_review(bare_repo, lambda command: walk_by_hand(bare_repo))

    bare_repo.git("clone", "-q", "-b", "first-fix", tmp_path / "origin.git", tmp_path / "other")
    review = Repo(tmp_path / "other").syncd("review", "origin/main")
    assert [walk["status"] for walk in review["walks"]] == ["completed"]
    assert {suite["after"]["pass_rate"] for suite in review["results"]} == {1}
