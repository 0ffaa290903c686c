"""Included directives in the features that were made for YAML."""

import json
import queue
import threading
from contextlib import closing

import pytest

import syncd
from syncd.base.location import locate
from syncd.operations.retry import open_checkout
from syncd.repo.editing.edits import write_contract
from syncd.storage.index.definitions.applying import list_applying
from tests.cli.test_completion import list_offers
from tests.core.check.test_include import RULE, RULE_FILE, include, show
from tests.mcp.clients import agent_in

DEPLOY = "---\ndescription: Deploy\ndisable-model-invocation: true\n---\nShip it.\n"


@pytest.fixture
def repo(repo):
    repo.commit(
        include("**/AGENTS.md", ".cursor/rules", "skills/*")
        | {"AGENTS.md": "Top\n", RULE_FILE: RULE}
        | {"skills/deploy/SKILL.md": DEPLOY, "skills/deploy/hosts.txt": "one\n"}
    )
    return repo


@pytest.fixture
def checkout(repo):
    with closing(open_checkout(locate(str(repo.path)))) as checkout:
        yield checkout


@pytest.fixture
def agent(repo):
    with agent_in(repo) as agent:
        yield agent


@pytest.mark.parametrize(
    "file, names",
    [
        ("a.tsx", ["style", "agents"]),
        ("deep/down/a.ts", ["style", "agents"]),
        ("lib/a/b.py", ["style", "agents"]),
        ("src/lib/b.py", ["agents"]),
        ("app/[id]/page.js", ["page", "agents"]),
        ("web [old]/a.js", ["web-old-agents", "agents"]),
    ],
)
def test_what_applies_to_a_file(repo, checkout, file, names):
    page = {"description": "Page", "applies_to": ["app/[id]/*.{js,jsx}"]}
    manual = {"description": "Manual", "applies_to": ["*"], "manual_only": True}
    repo.write({"directives/page.yaml": page, "directives/manual.yaml": manual})
    repo.commit({"web [old]/AGENTS.md": "Web\n"})
    found = list_applying(checkout.definitions().database, file)
    assert [match["name"] for match in found] == names


def test_a_scope_of_all_files_comes_after_a_narrow_one(repo, checkout):
    repo.commit({"directives/all.yaml": {"description": "All", "applies_to": ["**/*"]}})
    found = list_applying(checkout.definitions().database, "a.ts")
    assert [match["name"] for match in found] == ["style", "all", "agents"]


def test_a_person_is_shown_all_of_a_manual_directive(repo):
    shown = show(repo, "deploy")
    assert (shown["manual_only"], shown["instructions"]) == (True, "Ship it.\n")


def test_an_agent_is_shown_a_manual_directive_without_its_text(agent):
    shown = agent.call("show", name="deploy")["definition"]
    assert shown["manual_only"]
    assert "instructions" not in shown


@pytest.mark.parametrize(
    "tool, arguments",
    [
        ("next", {"from": "deploy"}),
        ("next", {"from": "directive:deploy"}),
        ("show", {"name": "deploy", "file": "hosts.txt"}),
    ],
)
def test_an_agent_cannot_invoke_a_manual_directive(agent, tool, arguments):
    assert agent.refused(tool, **arguments)["code"] == "manual-only"


def test_a_manual_directive_is_not_offered(repo):
    links = [{"directive": "deploy"}, {"directive": "style"}]
    always = {"description": "B", "available_when": True, "manual_only": True}
    repo.write({"directives/a.yaml": {"description": "A", "interactions": links}})
    repo.commit({"directives/b.yaml": always})
    options = repo.syncd("next", "--from", "a")["options"]
    assert [option["directive"] for option in options] == ["style"]


def test_a_manual_step_asks_for_confirmation(repo, agent):
    repo.commit({"paths/p.yaml": "steps: [deploy]\n"})
    assert agent.call("start", path="p")["confirm"]
    assert agent.call("show", name="deploy", file="hosts.txt")["content"] == "one\n"


def test_a_manual_contract_asks_for_confirmation(repo):
    repo.commit({"paths/c.yaml": "contracts: [{id: k, directive: deploy}]\n"})
    repo.syncd("start", "c")
    assert repo.syncd("claim", "c")["confirm"]


@pytest.mark.parametrize("path", ["steps: [deploy]", "contracts: [{id: k, directive: deploy}]"])
def test_an_unattended_run_leaves_a_manual_directive_to_a_person(repo, monkeypatch, path):
    monkeypatch.setenv("SYNCD_TRUST", "all")
    config = include("skills/*")[".syncd.yaml"] | {"agents": {"a": {"command": ["false"]}}}
    repo.commit({".syncd.yaml": config, "paths/p.yaml": path})
    ran = repo.run("run", "p", "--agent", "a", "--task", "Ship")
    assert "only one may invoke" in ran.out + ran.err
    assert repo.column("select count(*) from records where type = 'conversation'") == [0]


def test_yaml_can_free_a_manual_skill(repo, agent):
    repo.commit({"directives/deploy.yaml": {"skill": "skills/deploy", "manual_only": False}})
    assert agent.call("next", **{"from": "deploy"})["directive"]["instructions"] == "Ship it.\n"


def test_new_included_files_are_uncommitted_definitions(repo):
    repo.write({"a/AGENTS.md": "A", ".cursor/rules/b.mdc": "B", "AGENTS.md": "C", "a/x.md": "D"})
    with syncd.open(repo.path) as opened:
        assert opened.uncommitted() == [".cursor/rules/b.mdc", "AGENTS.md", "a/AGENTS.md"]


def test_a_query_notes_a_new_rule(repo):
    repo.write({".cursor/rules/b.mdc": "B"})
    assert ".cursor/rules/b.mdc" in repo.run("show", "style").err


def test_tab_offers_included_names(repo):
    assert list_offers(repo, "syncd show sty") == "style"


def test_the_log_of_an_included_directive_is_that_of_its_file(repo):
    repo.commit({RULE_FILE: RULE + "More.\n"}, "Say more")
    assert [event["summary"] for event in repo.syncd("log", "style")] == ["Say more", "Change"]


def test_an_edit_writes_yaml_in_the_files_place(repo, checkout):
    write_contract(checkout, "style", contract={"produces_state": {"ok": True}}, draft=False)
    assert repo.git("status", "--porcelain", "-uall") == "?? directives/style.yaml"
    repo.commit()
    assert show(repo, "style").keys() >= {"produces_state", "applies_to", "instructions"}


def test_an_included_file_is_proposed_as_its_directive(repo):
    repo.write({RULE_FILE: RULE + "More.\n"})
    assert repo.syncd("propose", RULE_FILE, "-m", "More")["changes"] == ["directive style"]


@pytest.mark.parametrize("file", ["src/old/AGENTS.md", "new/deep/AGENTS.md"])
def test_watching_notices_a_new_file(repo, file):
    repo.commit({"src/old/a.py": ""})
    counts = queue.Queue()
    with repo.spawn("check", "--watch", "--json") as process:

        def read_counts():
            for line in process.stdout:
                counts.put(json.loads(line)["checked"]["directive"])

        reader = threading.Thread(target=read_counts)
        reader.start()
        try:
            assert counts.get(timeout=60) == 3
            repo.write({file: "New\n"})
            assert 4 in iter(lambda: counts.get(timeout=60), None)
        finally:
            process.terminate()
            reader.join()
