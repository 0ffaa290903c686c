"""Why a run stops or never begins, and how it goes on."""

import signal

import psutil
import pytest

from tests.agents.driver.agents import list_outcomes
from tests.repos import eventually

MANUAL = [{"id": "looks", "description": "It looks right.", "verification_method": "manual"}]
HANG = (
    '[ $try = 1 ] && { touch half; echo $$ > "$seen/pid"; touch "$seen/ready"; sleep 600; }; report'
)


@pytest.fixture
def waiting(scene):
    """A run that has stopped at a wait for `approved`."""
    scene.define({"steps": ["build", {"directive": "ship", "waits_for": "approved"}]})
    scene.first = scene.stops("--set", "ticket=7")
    return scene


@pytest.fixture
def hanging(scene):
    """A run in a process of its own, whose second conversation does not end."""
    scene.define({"steps": ["plan", "build"]})
    scene.script(build=HANG)
    process = scene.repo.spawn(*scene.word_command())
    eventually((scene.seen / "ready").exists, seconds=90)
    yield process
    process.kill()
    process.communicate()


def count_failures(repo):
    return sum(repo.column("SELECT failures FROM walk_steps"))


def test_wait_for_a_person_stops_the_run(waiting):
    assert waiting.first["ending"] == "waiting"
    assert "syncd state set" in waiting.first["hint"]


def test_run_goes_on_with_the_recorded_task(waiting):
    waiting.repo.syncd("state", "set", "approved=true")
    assert list_outcomes(waiting.run(task=None)["run"]) == [("ship", "success")]
    assert "Mend the cart." in waiting.prompts("ship")[0]


def test_same_command_goes_on(waiting):
    waiting.repo.syncd("state", "set", "approved=true")
    assert list_outcomes(waiting.run("--set", "ticket=7")["run"]) == [("ship", "success")]


def test_another_task_is_refused(waiting):
    assert waiting.run(task="Paint it.", code=1)["error"]["code"] == "other-task"


def test_another_input_is_refused(waiting):
    assert waiting.run("--set", "ticket=8", code=1)["error"]["code"] == "other-task"


def test_another_path_is_refused(waiting):
    waiting.repo.commit({"paths/other.yaml": {"description": "Other.", "steps": ["build"]}})
    assert waiting.repo.refused("run", "other", "--agent", "own")["code"] == "walk-unfinished"


def test_walk_that_was_started_by_hand_takes_the_task(scene):
    scene.define({"steps": ["build", {"directive": "ship", "waits_for": "approved"}]})
    scene.repo.syncd("start", "job")
    scene.stops()
    assert scene.stops(task=None)["task"] == "Mend the cart."


def test_task_that_a_persons_verdict_completed_is_not_done_again(scene):
    scene.define({"steps": [{"directive": "build", "acceptance_criteria": MANUAL}]})
    assert list_outcomes(scene.stops()) == [("build", "waiting")]
    scene.repo.syncd("resolve", "build", "--accept", "--reason", "Fine.")
    assert scene.run()["run"]["conversations"] == []


def test_new_task_after_a_completed_one_gets_a_new_walk(scene):
    scene.define({"steps": ["build"]})
    scene.run()
    assert list_outcomes(scene.run(task="Paint it.")["run"]) == [("build", "success")]


def test_escalated_walk_goes_on_with_the_persons_words(scene):
    scene.define({"steps": ["build"], "max_retries": 0})
    scene.script(build="[ $try = 2 ] && report")
    assert "syncd resolve build --retry" in scene.stops()["hint"]
    scene.repo.syncd("resolve", "build", "--retry", "--reason", "Look in cart.py.")
    scene.run()
    assert "Look in cart.py." in scene.prompts()[1]


def test_blocked_walk_stops_the_run(scene):
    needy = {"ship": {"requires_state": {"open": True}}}
    scene.define({"steps": ["build", "ship"], "applies_when": "open"}, directives=needy)
    scene.script(build="syncd state set open=false; report")
    assert scene.stops("--set", "open=true")["ending"] == "blocked"


def test_step_that_needs_confirming_is_left_to_a_person(scene):
    risky = {"build": {"confidence_threshold": 0.9}}
    scene.define({"steps": ["build"], "confidence": 0.5}, directives=risky)
    assert scene.stops()["ending"] == "waiting"
    assert scene.prompts() == []


def test_step_that_reports_an_awaited_key_is_left_to_a_person(scene):
    steps = ["ask", {"directive": "ship", "waits_for": "approved"}]
    scene.define({"steps": steps}, directives={"ask": {"reports_state": {"approved": "boolean"}}})
    assert scene.stops()["ending"] == "waiting"
    assert scene.prompts() == []


def test_walk_that_a_person_stops_ends_the_run(scene):
    scene.define({"steps": ["plan", "build"]})
    scene.script(plan="SYNCD_RUN= SYNCD_AGENT= syncd stop")
    assert scene.stops()["ending"] == "stopped"


def test_hint_names_the_project(scene):
    scene.define({"steps": [{"directive": "ship", "waits_for": "approved"}]})
    assert "--project shop" in scene.stops("--project", "shop")["hint"]


def test_max_cost_stops_between_steps(scene):
    scene.define({"steps": ["plan", "build", "ship"]})
    scene.script(plan="report; spend 0.75", build="report; spend 0.5")
    run = scene.stops("--max-cost", "1")
    assert (run["ending"], run["cost"]) == ("max-cost", 1.25)
    assert scene.prompts("ship") == []


def test_max_cost_ends_a_conversation_with_no_retry_used(scene):
    scene.define({"steps": ["build"]})
    scene.script(build="spend 2; sleep 600")
    assert scene.stops("--max-cost", "1")["ending"] == "max-cost"
    assert count_failures(scene.repo) == 0


def test_walk_that_completes_over_its_cost_has_completed(scene):
    scene.define({"steps": ["build"]})
    scene.script(build="report; spend 2")
    assert scene.run("--max-cost", "1")["run"]["ending"] == "completed"


def test_unknown_cost_stops_a_run_with_max_cost(scene):
    scene.define({"steps": ["plan", "build"]})
    run = scene.stops("--max-cost", "1")
    assert (run["ending"], run["cost"]) == ("unknown-cost", None)
    assert list_outcomes(run) == [("plan", "success")]


def test_timeout_uses_no_retry(scene):
    scene.define({"steps": ["build"]})
    scene.script(build="sleep 600")
    assert scene.stops("--timeout", "2")["ending"] == "timeout"
    assert count_failures(scene.repo) == 0


def test_agents_own_timeout_stops_the_run(scene):
    scene.define({"steps": ["build"]}, agents={"own": {"command": ["sleep", "600"], "timeout": 1}})
    assert scene.stops()["ending"] == "timeout"


def test_gate_that_cannot_run_uses_no_retry(scene):
    criteria = [{"id": "a", "description": "A.", "check": {"command": ["no-such-program"]}}]
    scene.define({"steps": [{"directive": "build", "acceptance_criteria": criteria}]})
    assert "no-such-program" in scene.stops()["why"]
    assert count_failures(scene.repo) == 0


def test_gate_that_outlasts_its_conversation_uses_no_retry(scene):
    check = {"command": ["sh", "-c", f"touch {scene.seen}/gate; sleep 600"]}
    criteria = [{"id": "a", "description": "A.", "check": check}]
    scene.define({"steps": [{"directive": "build", "acceptance_criteria": criteria}]})
    scene.script(build="report & await gate")
    assert list_outcomes(scene.stops()) == [("build", None)]


def test_agent_that_changes_its_own_program_needs_approval_again(scene):
    program = {"agent.sh": 'syncd done "$SYNCD_STEP"; exit\n'}
    agents = {"own": {"command": ["sh", "agent.sh"]}}
    program["agent.sh"] = "echo '# More' >> agent.sh; " + program["agent.sh"]
    scene.define({"steps": ["plan", "build"]}, program, agents=agents)
    run = scene.stops()
    assert (run["ending"], list_outcomes(run)) == ("refused", [("plan", "success")])


@pytest.mark.parametrize(
    ("last_step", "code"),
    [
        ({"agent": "codex"}, "untrusted"),
        ({"acceptance_criteria": [{"id": "a", "description": "It reads well."}]}, "no-judge"),
        (
            {
                "acceptance_criteria": [
                    {"id": "a", "description": "A.", "check": {"command": ["true"]}}
                ]
            },
            "untrusted",
        ),
    ],
)
def test_last_step_that_cannot_run_is_refused_before_the_first(scene, last_step, code):
    scene.define({"steps": ["plan", "build"]})
    steps = ["plan", {"directive": "build", **last_step}]
    scene.repo.commit({"paths/job.yaml": {"description": "A job.", "steps": steps}})
    assert scene.run(code=1)["error"]["code"] == code
    assert scene.repo.column("SELECT id FROM records") == []


def test_missing_program_is_refused(scene):
    scene.define({"steps": ["build"]}, agents={"own": {"command": ["no-such-agent"]}})
    assert scene.run(code=1)["error"]["code"] == "no-agent"


def test_approval_by_the_environment_reaches_the_gate(scene, monkeypatch):
    criteria = [{"id": "a", "description": "A.", "check": {"command": ["true"]}}]
    scene.define({"steps": [{"directive": "build", "acceptance_criteria": criteria}]})
    scene.repo.syncd("trust", "--revoke")
    monkeypatch.setenv("SYNCD_TRUST", "all")
    assert scene.run()["status"] == "completed"


@pytest.mark.parametrize(
    "arguments",
    [
        "job --agent own",
        "job --task Go",
        "job --agent own --task Go --jobs 2",
        "job --agent own --task Go --jobs 0",
        "job --agent own --task Go --max-cost nan",
        "job --agent own --task Go --max-cost 0",
        "job --agent own --task Go --timeout soon",
        "job/build --agent own --task Go",
    ],
)
def test_bad_request_records_nothing(scene, arguments):
    scene.define({"steps": ["build"]})
    assert scene.repo.refused("run", *arguments.split(), code=2)["hint"]
    assert scene.repo.column("SELECT id FROM records") == []


def test_second_run_is_refused(scene, hanging):
    assert scene.run(code=1)["error"]["code"] == "already-running"
    assert scene.run("--project", "other", code=1)["error"]["code"] == "already-running"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_interrupted_conversation_is_kept(scene, hanging, ending):
    hanging.send_signal(ending)
    assert hanging.wait() == 130
    (project,) = scene.repo.column("SELECT project_id FROM walks")
    transcript = scene.repo.syncd("log", project)[0]["transcript"]
    assert "All about build." in scene.repo.run("show", f"transcript:{transcript}").out
    assert list_outcomes(scene.run()["run"]) == [("build", "success")]
    assert "cut short" in scene.prompts("build")[1]


def test_killed_run_goes_on_without_its_old_agent(scene, hanging):
    agent = psutil.Process(int((scene.seen / "pid").read_text()))
    hanging.kill()
    eventually(lambda: not agent.is_running() or agent.status() == psutil.STATUS_ZOMBIE)
    reply = scene.run(task=None)
    assert list_outcomes(reply["run"]) == [("build", "success")]
    assert "half changed since the last report" in " ".join(reply["warnings"])
