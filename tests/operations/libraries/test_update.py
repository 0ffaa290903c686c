import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from syncd.base import files
from tests.operations.libraries.team import BREAKING, HARMLESS, read_files, refuse

COPIED_SKILL = "libraries/team/skills/tidy/SKILL.md"
SUITE = {
    "evals/tidying.yaml": """
        directives: [team.tidy]
        subject: {model: echo}
        cases: [{id: one, prompt: Tidy., assertions: [{contains: Tidy}]}]
    """
}
# Runs syncd, and kills it just before it renames anything to a path with the given ending.
KILLED = """
import os, signal, sys
from syncd.cli.main import run

def kill_at_rename(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill_at_rename)
run(sys.argv[2:])
"""


def update(repo, *options, code=0):
    return repo.syncd("library", "update", *options, code=code)


def add_suite(repo):
    config = (repo.path / ".syncd.yaml").read_text() + "models: {echo: {command: [cat]}}\n"
    repo.commit(SUITE | {".syncd.yaml": config})


def read_listing(repo, *options):
    return repo.syncd("library", "list", *options)[0]


def test_an_update_moves_the_pin(user, team):
    commit = team.commit(HARMLESS)
    update(user)
    assert read_listing(user)["commit"] == commit


def test_an_update_rewrites_only_the_commit_and_the_digest(user, team):
    team.commit(HARMLESS)
    update(user)
    assert user.git("diff", "--numstat", ".syncd.yaml").split()[:2] == ["2", "2"]


def test_a_file_that_the_library_dropped_goes(user, team):
    team.commit({"directives/tidy.yaml": None})
    update(user)
    assert not (user.path / "libraries/team/skills").exists()


def test_a_current_library_is_not_written(user):
    assert update(user)["written"] is False


def test_a_dry_run_writes_nothing(user, team):
    team.commit(HARMLESS)
    before = read_files(user)
    update(user, "--dry-run")
    assert read_files(user) == before


def test_changes_are_told_by_meaning(user, team):
    team.commit(HARMLESS | {"directives/tidy.yaml": "# A comment\nskill: 'skills/tidy'\n"})
    (change,) = update(user, "--dry-run")["changes"]
    assert (change["name"], change["change"]) == ("team.tidy", "changed")


def test_a_dropped_criterion_is_a_weakening(user, team):
    text = "description: Run the tests.\nproduces_state: {tests.green: true}\n"
    team.commit({"directives/run_tests.yaml": text})
    assert "team.run_tests" in [item["name"] for item in update(user)["weakened"]]


def test_a_changed_script_weakens_the_paths_that_run_it(user, team):
    team.commit({"scripts/test.sh": "exit 0\n"})
    assert [item["name"] for item in update(user)["weakened"]] == ["release"]


def test_a_changed_script_needs_approval_again(user, team):
    user.syncd("trust", "--yes")
    team.commit({"scripts/test.sh": "exit 0\n"})
    (approval,) = update(user)["approvals"]
    assert approval["changed"] == ["libraries/team/scripts/test.sh"]


def test_a_suite_of_a_changed_directive_goes_stale(user, team):
    add_suite(user)
    team.commit(HARMLESS)
    assert update(user)["stale"] == ["tidying"]


def test_a_suite_of_an_unchanged_directive_stays_fresh(user, team):
    add_suite(user)
    team.commit({"scripts/test.sh": "exit 0\n"})
    assert update(user)["stale"] == []


def test_an_update_that_breaks_a_path_is_refused(user, team):
    team.commit(BREAKING)
    assert refuse(user, "update")["update"]["broken_paths"] == ["release"]


def test_a_path_that_calls_a_broken_one_is_broken_too(user, team):
    user.commit({"paths/ship.yaml": "description: Ship.\nsteps: [{path: release}]\n"})
    team.commit(BREAKING)
    assert update(user, "--dry-run", code=1)["broken_paths"] == ["release", "ship"]


def test_a_dry_run_exits_as_the_update_would(user, team):
    team.commit({"directives/run_tests.yaml": None})
    assert update(user, "--dry-run", code=1)["broken_paths"] == ["release"]


def test_a_breaking_update_can_be_allowed(user, team):
    team.commit(BREAKING)
    assert update(user, "--allow-broken")["written"]


def test_a_broken_library_is_never_allowed(user, team):
    team.commit({"paths/p.yaml": "description: P.\nsteps: [absent]\n"})
    assert refuse(user, "update", "--allow-broken")["code"] == "bad-library"


def test_no_library_moves_if_one_cannot(user, team):
    other = team.clone("other")
    user.syncd("library", "add", other.path, "--as", "zoo")
    team.commit(HARMLESS)
    shutil.rmtree(other.path)
    assert refuse(user, "update", code=3)["code"] == "remote-failed"


def test_a_new_revision_is_followed_from_then_on(user, team):
    team.git("branch", "stable")
    update(user, "--rev", "stable")
    team.commit(HARMLESS)
    assert update(user)["written"] is False


@pytest.mark.parametrize("command", ["update", "remove"])
@pytest.mark.parametrize("file", [COPIED_SKILL, "libraries/team/mine.txt"])
def test_an_edit_to_the_copy_is_not_lost(user, team, command, file):
    user.commit({file: "Mine.\n", "paths/release.yaml": None})
    team.commit(HARMLESS)
    assert refuse(user, command, "team")["code"] == "library-edited"


def test_a_restore_puts_back_the_pinned_commit(user, team):
    before = read_files(user)
    user.write({COPIED_SKILL: "Mine.\n", "libraries/team/LICENSE": None})
    team.commit(HARMLESS)
    update(user, "team", "--restore")
    assert read_files(user) == before


def test_a_restore_saves_the_edits(user):
    user.write({COPIED_SKILL: "Mine.\n"})
    saved = update(user, "--restore")["libraries"][0]["saved_edits"]
    assert Path(saved, "skills/tidy/SKILL.md").read_text() == "Mine.\n"


def test_a_pin_that_cannot_be_written_leaves_the_old_copy(user, team, monkeypatch):
    replace = files.replace

    def fill_disk(file, *arguments):
        if file.endswith("draft"):
            raise OSError(28, "No space left on device")
        replace(file, *arguments)

    monkeypatch.setattr(files, "replace", fill_disk)
    team.commit(HARMLESS)
    assert refuse(user, "update", code=3)["code"] == "io-error"


@pytest.mark.parametrize("moment", ["SKILL.md", "/old", "libraries/team", ".syncd.yaml"])
def test_running_again_mends_an_update_that_was_killed(user, team, moment):
    team.commit(HARMLESS)
    undisturbed = user.clone("undisturbed")
    update(undisturbed)
    command = [sys.executable, "-c", KILLED, moment, "-C", user.path, "library", "update"]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGKILL
    update(user)
    assert read_files(user) == read_files(undisturbed)


def test_a_library_whose_branch_has_moved_is_behind(user, team):
    commit = team.commit(HARMLESS)
    listing = read_listing(user)
    assert (listing["status"], listing["latest"]) == ("behind", commit)


def test_a_library_at_a_commit_is_never_behind(user, team):
    update(user, "--rev", team.git("rev-parse", "--short", "HEAD"))
    team.commit(HARMLESS)
    assert read_listing(user)["status"] == "fixed"


def test_a_library_out_of_reach_is_still_listed(user, team):
    shutil.rmtree(team.path)
    assert "Could not tell whether team is behind" in user.run("library", "list").out


def test_the_list_names_edited_files(user):
    user.write({COPIED_SKILL: "Mine.\n"})
    assert read_listing(user, "--offline")["edited"] == ["skills/tidy/SKILL.md"]


def test_remove_names_each_place_that_refers_to_the_library(user):
    check = "{id: a, description: A., check: {command: [sh, libraries/team/scripts/test.sh]}}"
    add_suite(user)
    user.commit(
        {
            "directives/mine.yaml": "skill: libraries/team/skills/tidy\n",
            "directives/runs.yaml": f"description: Run.\nacceptance_criteria: [{check}]\n",
        }
    )
    places = refuse(user, "remove", "team")["diagnostics"]
    assert sorted((place["file"], place["line"]) for place in places) == [
        ("directives/mine.yaml", 1),
        ("directives/runs.yaml", 2),
        ("evals/tidying.yaml", 1),
        ("paths/release.yaml", 3),
    ]


def test_remove_undoes_add(repo, team):
    before = read_files(repo)
    repo.syncd("library", "add", team.path, "--as", "team")
    repo.syncd("library", "remove", "team")
    assert read_files(repo) == before
