import json
import re

import pytest
from jsonschema import Draft202012Validator
from mcp import MCPError

from syncd.cli.main import syncd
from syncd.mcp.paging import page_failures
from syncd.mcp.tools import INSTRUCTIONS, TOOLS
from tests.docs.pages import read

BUDGET = 8000
PLANNED_TOOLS = 10
ROOM_FOR_A_TOOL = 750
PROPOSED = {
    "paths/p.yaml": "steps: [a]\n",
    "directives/old.yaml": None,
    "directives/a.yaml": "description: \u00c4\n",
}


def test_the_tools_fit_their_budget_with_room_for_ten(agent):
    tools = agent.tools().values()
    listed = [
        {"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema}
        for tool in tools
    ]
    assert len(json.dumps(listed).encode()) <= BUDGET - ROOM_FOR_A_TOOL * (
        PLANNED_TOOLS - len(listed)
    )


def test_the_start_of_the_instructions_stands_alone():
    first_paragraph = INSTRUCTIONS.partition("\n")[0]
    assert len(first_paragraph) <= 512
    assert re.findall(r"`(next|start|done)`", first_paragraph) == ["next", "start", "done"]


def test_each_tool_has_sound_schemas(agent):
    for tool in agent.tools().values():
        Draft202012Validator.check_schema(tool.input_schema)
        Draft202012Validator.check_schema(tool.output_schema)


def test_each_tool_has_honest_annotations(agent):
    tools = agent.tools()
    hints = {
        name: tools[name].annotations
        for name in ("next", "start", "done", "set_state", "find", "show", "sql")
    }
    assert {name for name, hint in hints.items() if hint.read_only_hint} == {
        "next",
        "find",
        "show",
        "sql",
    }
    assert {name for name, hint in hints.items() if hint.destructive_hint} == {"start", "set_state"}
    assert {name for name, hint in hints.items() if not hint.idempotent_hint} == {"start", "done"}
    assert {name for name, tool in tools.items() if tool.annotations.open_world_hint} == {
        "done",
        "claim",
        "propose",
    }


@pytest.mark.parametrize("name", sorted(TOOLS.keys() - {"set_state"}))
def test_a_tools_parameters_are_named_as_its_commands_are(name):
    spellings = {
        spelling.lstrip("-")
        for parameter in syncd.get_command(None, name).params
        for spelling in parameter.opts
    }
    assert TOOLS[name].parameters.keys() <= spellings | {"offset"}


def test_every_parameter_of_a_tool_is_documented():
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*)", read("docs/reference/mcp.md"), re.MULTILINE))
    assert [
        (tool.name, name)
        for tool in TOOLS.values()
        for name in tool.parameters
        if name not in rows[tool.name]
    ] == []


def test_next_gives_the_commands_reply_with_only_what_the_step_needs(starter, agent):
    agent.call("start", path="fix_bug")
    reply = agent.call("next")
    assert reply == starter.syncd("next")
    assert reply["directive"].keys() == {
        "edits",
        "name",
        "description",
        "instructions",
        "roadblocks",
        "acceptance_criteria",
    }
    assert reply["options"] == []


def test_values_keep_their_json_types(repo, agent):
    values = {"a": "true", "b": True, "c": "1.10", "d": 1.5, "e": "", "f": "é☃"}
    assert agent.call("set_state", set=values)["state"] == values == repo.syncd("state")["state"]


def test_the_project_comes_from_the_call_or_else_the_environment(repo, agent, monkeypatch):
    monkeypatch.setenv("SYNCD_PROJECT", "shop")
    assert agent.call("next", project=None)["project"] == "shop"
    assert agent.call("next", project="blog")["project"] == "blog"


def all_pages(agent, tool, field, **arguments):
    pages, offset = [], 0
    while offset is not None:
        reply = agent.call(tool, offset=offset, **arguments)
        assert not reply.get("warnings")
        pages.append(reply[field])
        offset = reply.get("next_offset")
    return pages


def test_pages_hold_every_item_once(repo, agent):
    names = [f"p{number:02}" for number in range(45)]
    paths = {f"paths/{name}.yaml": {"description": "Ship it", "steps": ["a"]} for name in names}
    repo.commit({"directives/a.yaml": "description: A\n", **paths})
    for pages, key, sizes in (
        (all_pages(agent, "next", "options"), "path", [20, 20, 5]),
        (all_pages(agent, "find", "matches", text="ship"), "name", [20, 20, 5]),
        (
            all_pages(
                agent, "sql", "rows", query="select id from directive_paths order by 1", limit=15.0
            ),
            "id",
            [15] * 3,
        ),
    ):
        assert list(map(len, pages)) == sizes
        assert [item[key] for page in pages for item in page] == names


def test_a_page_of_long_rows_is_cut_short(repo, agent):
    query = "select value, hex(zeroblob(value)) as text from json_each(?)"
    pages = all_pages(agent, "sql", "rows", query=query, parameters=["[30000, 9000, 9001, 9002]"])
    assert [[row["value"] for row in page] for page in pages] == [[30000], [9000, 9001], [9002]]


def test_a_page_of_long_failures_is_cut_short():
    runs = [{"output": "語" * 2000}] * 9
    page = page_failures({"failures": runs, "commented": runs[:2], "next_offset": None}, 10)
    assert (len(page["failures"]), len(page["commented"]), page["next_offset"]) == (4, 2, 14)


def test_show_serves_a_skills_file(repo, agent):
    skill = "---\nname: ads\ndescription: Write ads\n---\nSee tone.md\n"
    repo.commit(
        {"directives/ads.yaml": "skill: ads\n", "ads/SKILL.md": skill, "ads/tone.md": "Be brief"}
    )
    assert agent.call("show", name="directive:ads", file="tone.md")["content"] == "Be brief"


def test_bad_arguments_are_refused_by_name(starter, agent):
    for tool, arguments, words in (
        (
            "done",
            {"outcome": "ok"},
            "`step` is missing; `outcome` must be one of success, failure, skip",
        ),
        ("done", {"step": 3}, "`step` must be text, not 3"),
        ("start", {"paht": "fix_bug"}, "did you mean `path`?"),
        ("start", {"set": ["a=1"]}, "`set` must be an object"),
        ("start", {"worktree": True}, "no parameter `worktree`"),
        ("set_state", {"set": {"a": {"b": 1}}}, '`set["a"]` must be a boolean or a number or text'),
        ("set_state", {"set": {"a": None}}, "not null"),
        ("set_state", {"set": {"a": 1}, "as_agent": False}, "no parameter `as_agent`"),
        ("set_state", {"unset": "a"}, "`unset` must be a list"),
        ("next", {"confidence": 2}, "a number from 0 to 1"),
        ("find", {"text": "a", "limit": True}, "a whole number from 1 to 1,000"),
        ("sql", {"query": "select 1", "offset": 10**30}, "`offset` must be"),
        ("sql", {"query": "select 1", "timeout": 3600}, "from 0 to 60"),
    ):
        error = agent.refused(tool, **arguments)
        assert error["code"] == "bad-arguments"
        assert f"call `{tool}` again" in error["hint"]
        assert words in error["message"]
    assert starter.column("select count(*) from records") == [0]


def test_an_unknown_tool_lists_the_known(agent):
    with pytest.raises(MCPError, match="the tools are next, start"):
        agent.call("stop")


def test_errors_name_a_tool_in_place_of_a_command(starter, agent):
    def check(code, named, tool, /, **arguments):
        error = agent.refused(tool, **arguments)
        assert error["code"] == code
        assert f"`{named}`" in error["hint"], error
        assert not re.search(r"syncd |--\w|KEY=", error["hint"]), error
        return error

    check("no-walk", "start", "done", step="write_fix")
    check("not-found", "find", "start", path="zzz")
    check("not-found", "start", "start", path="fix_bugs")
    check("not-found", "find", "show", name="zzz")
    check("not-applicable", "start", "start", path="git_version_control_path")
    check("bad-key", "set_state", "set_state", set={"a b": 1})
    check("bad-project", "next", "next", project=" ")
    check("bad-text", "find", "find", text="\ud800")
    check("empty-search", "find", "find", text=" ")
    check("sql-error", "sql", "sql", query="")
    check("sql-error", "sql", "sql", query="select * from directive")
    check("sql-error", "sql", "sql", query="select ?", parameters=[10**30])
    check("read-only", "sql", "sql", query="delete from directives")
    agent.call("start", path="fix_bug")
    check("walk-unfinished", "next", "start")
    check("other-path", "start", "start", path="recover_from_error", refresh=True)
    assert check("out-of-order", "next", "done", step="write_fix")["step"] == "reproduce_bug"
    assert "bug.test" in check("bad-report", "done", "done", step="reproduce_bug")["report"]
    check("bad-report", "done", "done", step="reproduce_bug", outcome="failure", set={"a": 1})
    check("step-required", "done", "done", step="reproduce_bug", outcome="skip")
    check("unknown-visit", "next", "done", step="reproduce_bug", visit="x")
    for _ in range(3):
        agent.call("done", step="reproduce_bug", outcome="failure")
    check("walk-escalated", "next", "done", step="reproduce_bug")


def test_an_invalid_proposal_is_sent_back_with_its_diagnostics(repo, agent):
    error = agent.refused("propose", files={"paths/p.yaml": "steps: [a]\n"}, message="Add p")
    assert error["code"] == "invalid-proposal"
    assert error["diagnostics"][0]["code"] == "unknown-reference"
    assert "call `propose` again" in error["hint"]


@pytest.mark.parametrize(
    ("files", "code"),
    [({".syncd.yaml": "format: 1"}, "not-a-definition"), (["paths/p.yaml"], "bad-arguments")],
)
def test_propose_takes_only_the_contents_of_definitions(repo, agent, files, code):
    assert agent.refused("propose", files=files, message="M")["code"] == code


@pytest.fixture
def propose(repo, remote, agent):
    repo.commit({"directives/old.yaml": "description: Old\n"})
    repo.git("push", "-q")
    return lambda: agent.call("propose", files=PROPOSED, message="Add p", push=True)


def test_propose_pushes_contents_without_writing_a_file(repo, remote, propose):
    proposal = propose()
    assert proposal["files"] == sorted(PROPOSED)
    assert remote.git("show", f"{proposal['branch']}:directives/a.yaml") == "description: \u00c4"
    assert repo.git("status", "--porcelain") == ""


def test_proposing_the_same_again_changes_nothing(propose):
    assert propose()["action"] == "created"
    assert propose()["action"] == "unchanged"


def test_propose_is_annotated_as_a_harmless_write(agent):
    hints = agent.tools()["propose"].annotations
    assert not hints.read_only_hint
    assert not hints.destructive_hint
    assert hints.open_world_hint


def test_a_broken_file_is_a_warning_on_every_reply(repo, agent):
    repo.commit({"directives/a.yaml": "description: A\n", "directives/b.yaml": "descripton: B\n"})
    for reply in (agent.call("next"), agent.call("find", text="a"), agent.call("show", name="a")):
        assert "directives/b.yaml); ask the user to run `syncd check" in reply["warnings"][0]
