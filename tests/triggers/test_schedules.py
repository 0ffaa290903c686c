import time
from datetime import datetime

import pytest

from syncd.base.location import locate
from syncd.daemon.scheduler import Scheduler
from tests.models import Raw
from tests.repos import eventually
from tests.triggers.building import activate, directive, helper, list_calls, post, read_status, use


def at(text):
    return datetime.fromisoformat(f"{text}Z").timestamp()


@pytest.fixture
def schedule(repo, monkeypatch):
    """Activate a time trigger, as if that were done at the time `since`."""

    def activate_at(since, **trigger):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: at(since))
            return activate(repo, helper("act") | directive({"type": "time", **trigger}, "act"))

    return activate_at


def run_scheduler(repo, *moments):
    """Run one daemon's scheduler, whose clock shows each of these times in turn."""
    scheduler = Scheduler(locate(str(repo.path)))
    for moment in moments:
        scheduler.tick(moment if isinstance(moment, float) else at(moment))
        scheduler.wait_for_children()


def half_hours(start, count):
    return [at(start) + 1800 * number for number in range(count)]


def list_firings(repo):
    """List the minute for which each firing was due, from the name of its project."""
    return [name[2:18] for name in repo.column("select project_id from walks order by 1")]


@pytest.mark.parametrize(
    ("since", "due"),
    [
        ("2027-03-27T12:00", ["2027-03-28T01:00", "2027-03-29T00:30"]),
        ("2027-10-30T12:00", ["2027-10-31T00:30", "2027-11-01T01:30"]),
    ],
    ids=["skipped", "repeated"],
)
def test_a_time_that_a_change_of_clocks_skips_or_repeats_fires_once(
    repo, home, schedule, since, due
):
    schedule(since, time="02:30", timezone="Europe/Berlin")
    run_scheduler(repo, *half_hours(since, 96))
    assert list_firings(repo) == due
    assert list_calls(home) == ["act", "act"]


def test_a_daemon_started_in_the_repeated_hour_does_not_fire_again(repo, schedule):
    schedule("2027-10-30T12:00", time="02:30", timezone="Europe/Berlin")
    for moment in half_hours("2027-10-31T00:00", 5):
        run_scheduler(repo, moment)
    assert list_firings(repo) == ["2027-10-31T00:30"]


@pytest.mark.parametrize(("missed", "made_up"), [("skip", []), ("run_once", ["2027-01-01T21:00"])])
def test_missed_firings_are_skipped_or_made_up_once(repo, schedule, missed, made_up):
    schedule("2027-01-01T12:00", time="21:00", timezone="UTC", missed=missed)
    run_scheduler(repo, "2027-01-04T09:00", "2027-01-04T09:01")
    run_scheduler(repo, "2027-01-04T10:00", "2027-01-04T21:00")
    assert list_firings(repo) == [*made_up, "2027-01-04T21:00"]


@pytest.mark.parametrize("loses_progress", [False, True])
def test_a_restart_in_the_firings_minute_fires_nothing_twice(repo, home, schedule, loses_progress):
    schedule("2027-01-01T12:00", time="21:00", timezone="UTC")
    progress = repo.path / ".git/syncd/local/progress/d.json"
    before = progress.read_bytes()
    run_scheduler(repo, "2027-01-01T21:00:10")
    if loses_progress:
        progress.write_bytes(before)
    run_scheduler(repo, "2027-01-01T21:00:20", "2027-01-01T21:00:59")
    assert list_calls(home) == ["act"]


def test_a_clock_that_is_set_back_fires_each_time_once(repo, home, schedule):
    schedule("2027-01-01T12:00", time="21:00", timezone="UTC")
    moments = ["2027-01-01T21:00", "2027-01-01T20:59", "2027-01-01T21:00", "2031-01-01T21:00"]
    run_scheduler(repo, *moments)
    run_scheduler(repo, "2027-01-01T20:59", "2027-01-01T21:00", "2027-01-02T21:00")
    assert list_firings(repo) == ["2027-01-01T21:00", "2027-01-02T21:00", "2031-01-01T21:00"]
    assert len(home.asked) == 3


@pytest.mark.parametrize(
    ("trigger", "first"),
    [
        (
            {"time": "21:00", "days": ["monday"], "timezone": "Asia/Tokyo"},
            "2027-01-04T21:00:00+09:00",
        ),
        ({"cron": "*/15 9 * * *", "timezone": "UTC"}, "2027-01-02T09:00:00+00:00"),
        ({"every": 90}, "2027-01-01T12:01:30Z"),
    ],
)
def test_activation_tells_what_the_next_firing_waits_for(schedule, trigger, first):
    reply = schedule("2027-01-01T12:00", **trigger)
    assert datetime.fromisoformat(reply["next_firing"]) == datetime.fromisoformat(first)
    assert reply["missing"] == ["no daemon is running: `syncd daemon start`"]


def test_checking_out_another_branch_changes_no_schedule(repo, schedule):
    schedule("2027-01-01T12:00", time="21:00", timezone="UTC")
    repo.git("checkout", "-qb", "other")
    repo.commit(directive({"type": "time", "time": "20:00", "timezone": "UTC"}, "act"))
    run_scheduler(repo, "2027-01-01T20:00", "2027-01-01T21:00")
    repo.commit({"directives/user/d.yaml": None})
    run_scheduler(repo, "2027-01-02T20:00", "2027-01-02T21:00")
    repo.git("branch", "-f", "main", "HEAD~")
    run_scheduler(repo, "2027-01-03T19:00", "2027-01-03T20:00", "2027-01-03T21:00")
    assert list_firings(repo) == ["2027-01-01T21:00", "2027-01-02T21:00", "2027-01-03T20:00"]


def test_another_clone_does_not_fire(repo, schedule):
    schedule("2027-01-01T12:00", time="21:00", timezone="UTC", missed="run_once")
    clone = repo.clone("clone")
    run_scheduler(clone, "2027-01-01T21:00")
    assert list_firings(clone) == []
    assert read_status(clone) == "pending"


def test_a_paused_directive_does_not_fire(repo, schedule):
    schedule("2027-01-01T12:00", time="21:00", timezone="UTC", missed="run_once")
    repo.syncd("deactivate", "d")
    run_scheduler(repo, "2027-01-01T21:00")
    assert list_firings(repo) == []
    assert read_status(repo) == "paused"


def test_a_condition_fires_each_time_that_it_turns_true(repo, home):
    readings = iter([30, 30, 5, 25, None, 26, 5, None, 40])

    def answer(asked):
        level = next(readings) if "read" in asked.path else 0
        return Raw(500) if level is None else Raw(200, {"stove": {"on": level}})

    home.answer = answer
    trigger = {"type": "condition", "poll": "read", "when": "stove.on > 20", "every": 60}
    helpers = helper("read") | helper("warn", "n", http=post("/warn/${n}"))
    warn = use("warn", parameters_mapping={"n": "${stove.on}"})
    activate(repo, helpers | directive(trigger, warn))
    run_scheduler(repo, *(at("2027-01-01T12:00") + 30 * number for number in range(18)))
    assert [call for call in list_calls(home) if call != "read"] == ["warn/25", "warn/40"]


def test_a_poll_that_lacks_the_conditions_key_is_told_of(repo):
    trigger = {"type": "condition", "poll": "read", "when": "okay"}
    activate(repo, helper("read") | directive(trigger))
    repo.syncd("daemon", "start")
    assert eventually(lambda: repo.syncd("list", "automations")[0]["missing"]) == [
        "in its last poll, read gave no okay; it has ok"
    ]


def test_a_firing_is_not_started_over_one_that_still_runs(repo, home, schedule):
    schedule("2027-01-01T12:00", every=60)
    home.answer = lambda _: home.hang()
    scheduler = Scheduler(locate(str(repo.path)))
    scheduler.tick(at("2027-01-01T12:01"))
    eventually(lambda: home.asked)
    scheduler.tick(at("2027-01-01T12:02"))
    assert read_status(repo) != "failed"
    home.released.set()
    scheduler.wait_for_children()
    assert list_firings(repo) == ["2027-01-01T12:01"]
