import re

import anyio
import httpx2
import pytest
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client

from tests.chains.building import chain, contract
from tests.mcp.clients import agent_in, client_of, http_server

ACTORS = "select json_extract(body, '$.actor') from records order by id"


@pytest.fixture
def http_repo(repo, monkeypatch):
    """A repository and its server. No client must be taken for the agent that started that."""
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "starter")
    with http_server(repo) as served:
        yield repo, served


def act_over_http(http_repo, name, mode, headers=None):
    """Connect, record twice, and return the one actor of both records."""
    repo, served = http_repo
    info = types.Implementation(name=name, version="1")

    async def act():
        async with (
            httpx2.AsyncClient(
                headers=served.authorization | (headers or {}), trust_env=False, timeout=60
            ) as http,
            Client(
                streamable_http_client(served.url, http_client=http), mode=mode, client_info=info
            ) as client,
        ):
            await client.call_tool("set_state", {"set": {"a": 1}})
            await client.call_tool("set_state", {"unset": ["a"]})

    anyio.run(act)
    [actor] = set(repo.column(ACTORS)[-2:])
    return actor


def test_two_sessions_of_one_http_server_differ(http_repo):
    first, second = (act_over_http(http_repo, "my tool", "legacy") for _ in range(2))
    assert re.fullmatch("my tool/[0-9a-f]{12}", first)
    assert first != second


def test_a_client_without_a_session_has_its_name(http_repo):
    assert act_over_http(http_repo, "claude-code", "auto") == "claude"


def test_a_header_names_the_agent(http_repo):
    assert act_over_http(http_repo, "tool", "auto", {"Syncd-Agent": "ann"}) == "ann"


def test_an_agent_is_the_same_over_stdio_as_in_its_shell(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "7")
    repo.syncd("state", "set", "a=1")
    with agent_in(repo, "stdio", "legacy") as agent:
        agent.call("set_state", set={"a": 2})
    assert repo.column(ACTORS) == ["claude/7", "claude/7"]


def test_two_servers_have_two_connections(repo):
    for number in range(2):
        with agent_in(repo) as agent:
            agent.call("set_state", set={"a": number})
    assert len(set(repo.column(ACTORS))) == 2


def test_codex_is_known_by_its_metadata(repo):
    async def act():
        async with client_of(repo, "memory") as client:
            metadata = {"x-codex-turn-metadata": {"thread_id": "7", "model": "m"}}
            await client.call_tool("set_state", {"set": {"a": 1}}, meta=metadata)

    anyio.run(act)
    assert repo.column(ACTORS) == ["codex/7 (model m)"]


def test_no_argument_makes_an_agent_another(repo, agent):
    repo.commit(chain(contract("code"), contract("check", independent_of=["code"])))
    agent.call("claim", chain="c/code", agent="ann")
    assert agent.refused("claim", chain="c/check", agent="bob")["code"] == "same-agent"
