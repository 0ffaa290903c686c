"""Which version of a directive a clone fires, and what it must have approved first."""

import pytest

from tests.repos import script
from tests.triggers.building import MANUAL, activate, directive, helper, list_calls, post


@pytest.mark.parametrize(
    ("change", "exit_code_after_trust"),
    [("script", 0), ("request", 0), ("service", 0), ("status", 1)],
)
def test_a_changed_helper_needs_approval_again(repo, home, change, exit_code_after_trust):
    script(repo.path / "act.sh", "true")
    helpers = helper("ask") | helper("act", command=["./act.sh"])
    activate(repo, helpers | directive(MANUAL, "ask", "act"))
    changes = {
        "script": {"act.sh": "#!/bin/sh\necho\n"},
        "request": helper("ask", http=post("/ask", more=1)),
        "service": {".syncd.yaml": {"format": 1, "services": {"home": {"base_url": home.url}}}},
        "status": helper("ask", status="tested"),
    }
    repo.commit(changes[change])
    assert repo.refused("fire", "d")["code"] == "cannot-fire"
    assert list_calls(home) == []

    repo.syncd("trust", "--yes")
    assert repo.run("fire", "d").code == exit_code_after_trust


def test_a_command_runs_the_script_of_the_branch_that_is_followed(repo):
    script(repo.path / "act.sh", "echo main > ran")
    activate(repo, helper("act", command=["./act.sh"]) | directive(MANUAL, "act"))
    repo.git("checkout", "-qb", "other")
    repo.commit({"act.sh": "#!/bin/sh\necho other > ran\n"})
    repo.syncd("fire", "d")
    assert (repo.path / "ran").read_text() == "main\n"


def test_trust_covers_the_branch_that_is_followed(repo, home):
    activate(repo, helper("act") | directive(MANUAL, "act"))
    repo.commit(helper("act", http=post("/changed")))
    repo.git("checkout", "-qb", "old", "HEAD~2")
    repo.syncd("trust", "--yes")
    repo.syncd("fire", "d")
    assert list_calls(home) == ["changed"]


def test_a_directive_that_is_deleted_says_so_until_it_is_deactivated(repo):
    activate(repo, helper("act") | directive(MANUAL, "act"))
    repo.commit({"directives/user/d.yaml": None})
    assert "no directive `d` on main" in repo.syncd("list", "automations")[0]["missing"][0]
    repo.syncd("deactivate", "d")
    assert repo.syncd("list", "automations") == []


def test_a_time_with_no_zone_is_warned_of_where_the_shell_has_its_own(repo, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    repo.commit(helper("act") | directive({"type": "time", "time": "12:00"}, "act"))
    assert "has no `timezone`" in repo.run("activate", "d").err


def test_a_time_with_a_zone_needs_no_warning(repo, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    trigger = {"type": "time", "time": "12:00", "timezone": "UTC"}
    activate(repo, helper("act") | directive(trigger, "act"))
    assert "timezone" not in repo.run("activate", "d").err


@pytest.mark.parametrize(
    ("more", "command", "code"),
    [
        ({}, "fire", "not-active"),
        ({}, "deactivate", "not-active"),
        ({"unsupported": ["sunset"]}, "activate", "unsupported"),
    ],
)
def test_what_cannot_fire_is_refused(repo, more, command, code):
    repo.commit(helper("act") | directive(MANUAL, "act", **more))
    assert repo.refused(command, "d")["code"] == code
