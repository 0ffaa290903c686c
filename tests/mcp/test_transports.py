import json
import signal
import subprocess
import sys

import pytest

from tests.mcp.clients import agent_in
from tests.repos import eventually

REPORTS = {
    "reproduce_bug": {"bug.test": "test_cart"},
    "write_fix": {},
    "run_tests": {},
    "review_change": {"review.verdict": "approved"},
    "open_pull_request": {"pull_request": "fix-cart"},
}
ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n"


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_a_client_completes_a_starter_path(starter, transport, mode, revision):
    with agent_in(starter, transport, mode) as agent:
        assert agent.client.protocol_version == revision
        assert "Follow the path" in agent.client.instructions
        assert "fix_bug" in [option["path"] for option in agent.call("next")["options"]]
        reply = agent.call("start", path="fix_bug")
        for step, report in REPORTS.items():
            assert (reply["step"], reply["report"].keys()) == (step, report.keys())
            assert agent.refused("done", step="another")["code"] == "out-of-order"
            starter.have_a_bug(is_there=step == "reproduce_bug")
            reply = agent.call("done", step=step, visit=reply["visit"], set=report)
    assert reply["status"] == "completed"
    assert starter.column("select status from walks") == ["completed"]


@pytest.mark.parametrize("has_daemon", [False, True])
def test_a_commit_is_served_by_the_next_reply_in_its_own_worktree(repo, has_daemon):
    repo.commit({"directives/a.yaml": "description: Old\n"})
    other = repo.worktree("other")
    if has_daemon:
        repo.syncd("daemon", "start")
    with agent_in(repo, "stdio") as here, agent_in(other, "stdio") as there:

        def read_descriptions():
            return [
                agent.call("next", **{"from": "a"})["directive"]["description"]
                for agent in (here, there)
            ]

        assert read_descriptions() == ["Old", "Old"]
        other.commit({"directives/a.yaml": "description: There\n"})
        assert read_descriptions() == ["Old", "There"]
        repo.commit({"directives/a.yaml": "description: Here\n"})
        assert read_descriptions() == ["Here", "There"]
        assert here.call("next")["project"] != there.call("next")["project"]


def test_reads_go_through_a_daemon_for_as_long_as_one_runs(starter, agent):
    alone = agent.call("next")
    starter.syncd("daemon", "start")
    before = starter.syncd("daemon", "status")["requests"]
    assert agent.call("next") == alone
    assert starter.syncd("daemon", "status")["requests"] == before + 1
    starter.syncd("daemon", "stop")
    assert agent.call("next") == alone


def test_slow_queries_do_not_hold_up_next(starter, agent):
    agent.call("next")
    starter.syncd("daemon", "start")
    queries = [agent.begin("sql", query=ENDLESS, timeout=5) for _ in range(4)]
    eventually(lambda: starter.syncd("daemon", "status")["requests"] >= len(queries))
    assert agent.call("next")["status"] == "idle"
    assert not any(query.done() for query in queries)
    assert all("sql-timeout" in query.result().content[0].text for query in queries)


def test_one_visit_reported_many_times_at_once_is_recorded_once(starter, agent):
    visit = agent.call(
        "start", path="project_task_management_path", set={"project.initialized": True}
    )["visit"]
    calls = [agent.begin("done", step="project_task_create", visit=visit) for _ in range(6)]
    assert (
        sorted("repeated" in call.result().structured_content for call in calls)
        == [False] + [True] * 5
    )
    assert starter.column("select count(*) from records") == [2]


@pytest.mark.parametrize("ending", ["end of input", "interrupt"])
def test_stdio_ends_quietly_after_a_bad_line(repo, ending):
    with repo.spawn("mcp", stdin=subprocess.PIPE) as server:
        print(
            'not json\n{"jsonrpc": "2.0", "id": 7, "method": "ping"}', file=server.stdin, flush=True
        )
        replies = map(json.loads, server.stdout)
        pong = next(reply for reply in replies if reply.get("id") == 7)
        assert pong["result"] == {}
        if ending == "interrupt":
            server.send_signal(signal.SIGINT)
            server.wait(60)
        assert "Traceback" not in server.communicate(timeout=60)[1]
        assert server.returncode == (-signal.SIGINT if ending == "interrupt" else 0)


def test_outside_a_repository_it_refuses_to_start(repo, tmp_path):
    assert repo.refused("mcp", "-C", tmp_path, code=3)["code"] == "no-repository"


def test_listing_the_commands_does_not_load_the_sdk():
    script = (
        "import sys; from syncd.cli.main import run; "
        "run(['--help']); sys.exit('mcp' in sys.modules)"
    )
    listed = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert listed.returncode == 0 and "over MCP" in listed.stdout
