"""A run takes a task through a path."""

import os
import pty
import re
from contextlib import suppress

import pytest

import syncd
from syncd.storage.git.versions import LARGEST_TEXT
from tests.agents.driver.agents import list_outcomes, needs_file


@pytest.fixture
def two_steps(scene):
    scene.define({"steps": ["plan", "build"]})
    return scene


def test_each_step_is_recorded_under_a_conversation_of_its_own(two_steps):
    assert two_steps.run()["status"] == "completed"
    first, second = two_steps.repo.column("SELECT agent FROM visits")
    assert first != second
    assert re.fullmatch(r"own/\w+", first)


def test_prompt_has_the_task_the_step_the_state_and_the_notes(scene):
    reports = {"plan": {"reports_state": {"size": "count"}}}
    scene.define({"steps": ["plan", "check", "build"]}, directives=reports)
    scene.script(plan="report --set size=3 --note 'Mind the tax.'")
    scene.run("--set", "ticket=T-7")
    (prompt,) = scene.prompts("build")
    for part in ("Mend the cart.", "All about build.", "size: 3", "ticket: T-7", "Mind the tax."):
        assert part in prompt
    assert "All about build." not in scene.prompts("plan")[0]


def test_try_after_a_failed_gate_gets_its_evidence(scene):
    check = {"command": ["sh", "-c", "test -e cart || { echo no-cart-$((6*7)); exit 1; }"]}
    criteria = [{"id": "cart", "description": "It works.", "check": check}]
    scene.define({"steps": [{"directive": "build", "acceptance_criteria": criteria}]})
    scene.script(build="[ $try = 2 ] && exit; [ $try = 3 ] && touch cart; report")
    outcomes = list_outcomes(scene.run()["run"])
    assert outcomes == [("build", "failure"), ("build", "failure"), ("build", "success")]
    assert ["no-cart-42" in prompt for prompt in scene.prompts()] == [False, True, True]


def test_step_is_done_by_the_agent_that_it_names(scene):
    other = {"command": ["syncd", "done", "build"]}
    scene.define(
        {"steps": ["plan", {"directive": "build", "agent": "other"}]}, agents={"other": other}
    )
    actors = [each["actor"] for each in scene.run()["run"]["conversations"]]
    assert [actor.partition("/")[0] for actor in actors] == ["own", "other"]


def test_path_whose_steps_all_name_an_agent_needs_no_other(scene):
    scene.define({"steps": [{"directive": "build", "agent": "own"}]})
    assert scene.repo.syncd("run", "job", "--task", "Go.")["status"] == "completed"


def test_two_conversations_of_one_agent_are_independent(scene):
    scene.define({"steps": ["build", {"directive": "check", "independent_of": ["build"]}]})
    assert scene.run()["status"] == "completed"


def test_visit_links_to_a_transcript_that_can_be_shown(scene):
    scene.define({"steps": ["build"]})
    scene.script(build="report; echo 'I built the cart.'")
    scene.run()
    (reference,) = scene.repo.column("SELECT transcript FROM visits")
    assert "I built the cart." in scene.repo.git("show", reference)
    (project,) = scene.repo.column("SELECT project_id FROM walks")
    event = scene.repo.syncd("log", project)[0]
    assert f"(transcript:{event['transcript']})" in event["summary"]
    assert "I built the cart." in scene.repo.run("show", f"transcript:{event['transcript']}").out


def test_secret_in_the_task_is_not_recorded(scene):
    secret = "ghp_" + "a1" * 18
    scene.define({"steps": ["build"]})
    scene.run(task=f"Use {secret}.")
    assert not scene.repo.column("SELECT id FROM records WHERE body LIKE ?", f"%{secret}%")


def test_redacting_the_start_removes_the_task(scene):
    scene.define({"steps": ["build"]})
    scene.run()
    (walk,) = scene.repo.column("SELECT id FROM walks")
    scene.repo.syncd("redact", walk)
    assert not scene.repo.column("SELECT id FROM records WHERE body LIKE '%Mend the cart%'")


def test_progress_goes_to_stderr(two_steps):
    ran = two_steps.repo.run(*two_steps.word_command())
    assert re.search(r"plan: begun by own/\w+\n.*plan: succeeded .*\nbuild: begun", ran.err, re.S)
    assert "\x1b" not in ran.err
    assert "begun" not in ran.out


def test_terminal_has_a_live_line_that_is_cleared(scene, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    scene.define({"steps": ["build"]})
    screen, terminal = pty.openpty()
    process = scene.repo.spawn(*scene.word_command(), stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError), open(screen, "rb", buffering=0) as stream:
        for chunk in iter(lambda: stream.read(4096), b""):
            shown += chunk
    process.communicate()
    assert b"\r\x1b[Kbuild 0 s" in shown
    assert shown.endswith(b"\r\x1b[K")


def test_end_names_what_is_left_to_commit(two_steps):
    two_steps.script(build="touch cart.py; report")
    assert "cart.py" in two_steps.run()["run"]["hint"]


def test_python_runs_a_path(two_steps):
    with syncd.open(two_steps.repo.path) as repository:
        reply = repository.run("job", agent="own", task="Mend the cart.", timeout="10m")
    assert reply["run"]["ending"] == "completed"


def test_agent_that_never_reports_is_escalated(scene):
    scene.define({"steps": ["build"], "max_retries": 1})
    scene.script(build="echo 'I am lost.'; exit 3")
    run = scene.stops()
    assert run["ending"] == "escalated"
    assert list_outcomes(run) == [("build", "failure")] * 2
    assert "I am lost." in scene.prompts()[1]


def test_last_words_are_the_end_of_a_long_output(scene):
    scene.define({"steps": ["build"], "max_retries": 0})
    scene.script(build="seq 2000; echo 'No disk.'")
    assert scene.run(code=1)["previous"]["note"].endswith("2000\nNo disk.")


def test_last_words_have_no_terminal_codes(scene):
    scene.define({"steps": ["build"], "max_retries": 0})
    scene.script(build=r"printf '\033[31mI am\000 lost.'")
    assert scene.run(code=1)["previous"]["note"].endswith("Its last words: I am lost.")


def test_note_of_several_lines_is_indented(scene):
    scene.define({"steps": ["build"], "max_retries": 0})
    scene.script(build="echo Lost.")
    assert "\n    Its last words: Lost." in scene.repo.run(*scene.word_command()).out


def test_agent_that_always_sends_the_work_back_is_escalated(scene):
    check = {"directive": "check", "next_on_success": "build"}
    check["branches"] = [{"when": "good", "next": "end"}]
    reports = {"check": {"reports_state": {"good": "boolean"}}}
    scene.define({"steps": ["build", check], "max_visits": 1}, directives=reports)
    scene.script(check="report --set good=false")
    assert scene.stops()["ending"] == "escalated"


def test_next_try_hears_why_a_report_was_refused(scene):
    reports = {"build": {"reports_state": {"size": "count"}}}
    scene.define({"steps": ["build"]}, directives=reports)
    scene.script(build="[ $try = 2 ] && report --set size=1 || report --set size=huge > /dev/null")
    scene.run()
    assert "huge" in scene.prompts()[1]


def test_silent_agents_edits_out_of_scope_are_set_aside(scene):
    step = {"directive": "check", "edits": ["notes.md"], "next_on_failure": "build"}
    scene.define({"steps": [step, "build"]}, {"cart.py": "old\n"})
    scene.script(check="echo new > cart.py; echo kept > notes.md")
    reply = scene.run()
    assert list_outcomes(reply["run"]) == [("check", "failure"), ("build", "success")]
    assert scene.repo.git("status", "--short") == "?? notes.md"
    (ref,) = re.findall(r"`git show --binary (\S+)", " ".join(reply["warnings"]))
    assert scene.repo.git("show", f"{ref}:cart.py") == "new"


def test_edits_after_the_report_do_not_reach_the_next_step(scene):
    scene.define({"steps": ["plan", "build"]}, {"cart.py": "old\n", "tax.py": "old\n"})
    scene.script(
        plan="""
            echo one > plan.md; report
            echo two > plan.md; echo new > cart.py; rm tax.py; touch x.py
        """,
        build='cat plan.md *.py > "$seen/found"; ls > "$seen/listed"; report',
    )
    reply = scene.run()
    assert (scene.seen / "found").read_text() == "one\nold\nold\n"
    assert "x.py" not in (scene.seen / "listed").read_text().split()
    (ref,) = re.findall(r"`git show --binary (\S+)", " ".join(reply["warnings"]))
    scene.repo.git("apply", input=scene.repo.try_git("show", "--binary", ref).out)
    assert (scene.repo.path / "plan.md").read_text() == "two\n"
    assert scene.repo.git("status", "--short", "*.py") == "M cart.py\n D tax.py\n?? x.py"


def test_late_edit_to_a_file_that_git_never_had_is_kept(two_steps):
    large = "mine\n" * LARGEST_TEXT
    two_steps.repo.write({"scratch.txt": large})
    two_steps.script(plan="report; echo more >> scratch.txt")
    assert "cannot be put back" in " ".join(two_steps.run()["warnings"])
    assert (two_steps.repo.path / "scratch.txt").read_text() == large + "more\n"


def test_gate_holds_an_agent_that_only_says_it_is_done(scene):
    step = {"directive": "build", "acceptance_criteria": needs_file("cart"), "max_retries": 0}
    scene.define({"steps": [step]})
    assert scene.run(code=1)["status"] == "escalated"


def test_edit_after_the_last_report_draws_a_warning(two_steps):
    two_steps.script(build="touch cart.py; report; touch late.py")
    assert two_steps.run()["warnings"] == [
        "this walk does not cover what is uncommitted in late.py"
    ]


def test_renamed_file_is_covered(scene):
    scene.define({"steps": ["build"]}, {"cart.py": "old\n"})
    scene.script(build="git mv cart.py basket.py; report")
    assert not scene.run().get("warnings")


def test_escalation_names_the_transcript_of_the_last_try(scene):
    scene.define({"steps": ["build"], "max_retries": 0})
    scene.script(build="exit")
    run = scene.stops()
    assert f"`syncd show transcript:{run['conversations'][0]['transcript']}`" in run["hint"]


@pytest.mark.parametrize("variable", ["PGPASSWORD", "MYSQL_PWD", "npm_config__authToken"])
def test_password_in_the_agents_environment_is_masked(scene, monkeypatch, variable):
    monkeypatch.setenv(variable, "correct-horse-battery")
    scene.define({"steps": ["build"]})
    scene.script(build=f"report; echo Using ${variable}")
    scene.run()
    (reference,) = scene.repo.column("SELECT transcript FROM visits")
    assert "Using [masked]" in scene.repo.git("show", reference)


def test_run_takes_a_task_through_a_call(scene):
    scene.define({"steps": ["plan", "build"]})
    paths = {"inner": ["plan", "build"], "job": [{"path": "inner"}]}
    scene.repo.commit({f"paths/{name}.yaml": {"steps": steps} for name, steps in paths.items()})
    outcomes = list_outcomes(scene.run()["run"])
    assert outcomes == [("inner.plan", "success"), ("inner.build", "success")]


def test_calls_agent_does_the_steps_inside(scene):
    other = {"command": ["syncd", "done", "inner.build"]}
    scene.define({"steps": ["build"]}, agents={"other": other})
    paths = {"inner": ["build"], "job": [{"path": "inner", "agent": "other"}]}
    scene.repo.commit({f"paths/{name}.yaml": {"steps": steps} for name, steps in paths.items()})
    scene.run()
    assert scene.repo.column("SELECT agent FROM visits")[0].startswith("other/")
