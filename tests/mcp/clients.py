"""The SDK's client, connected to a real `syncd mcp` and driven from synchronous code."""

import json
import os
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

from syncd.base.location import locate
from syncd.mcp.server import Server
from tests.repos import SYNCD


class Served(NamedTuple):
    url: str
    token_file: Path
    process: object

    @property
    def authorization(self):
        return {"Authorization": f"Bearer {self.token_file.read_text()}"}


@contextmanager
def http_server(repo, port=0):
    with repo.spawn("mcp", "--json", "--http", port) as process:
        try:
            line = process.stdout.readline()
            assert "url" in line, line + process.stderr.read()
            told = json.loads(line)
            yield Served(told["url"], Path(told["token_file"]), process)
        finally:
            process.terminate()


def _build_options(mode, roots=None, name=None):
    """`roots` is a list of paths, which the test may change while the client runs."""

    async def list_roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri()) for root in roots])

    return {
        "mode": mode,
        "list_roots_callback": None if roots is None else list_roots,
        "client_info": types.Implementation(name=name, version="1") if name else None,
    }


@asynccontextmanager
async def client_of(repo, transport, mode="auto", **more):
    """`memory` leaves out the process, for tests that are not about a transport."""
    options = _build_options(mode, **more)
    if transport == "memory":
        server = Server(locate(str(repo.path)))
        async with Client(server, **options) as client:
            yield client
        server.close()
    elif transport == "stdio":
        command = StdioServerParameters(
            command=SYNCD[0], args=[*SYNCD[1:], "mcp"], cwd=repo.path, env=dict(os.environ)
        )
        async with Client(command, **options) as client:
            yield client
    else:
        with http_server(repo) as served:
            async with (
                httpx2.AsyncClient(
                    headers=served.authorization, trust_env=False, timeout=60
                ) as http,
                Client(streamable_http_client(served.url, http_client=http), **options) as client,
            ):
                yield client


class Agent:
    def __init__(self, portal, client):
        self.client = client
        self._portal = portal

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self.client.list_tools).tools}

    def begin(self, tool, /, **arguments):
        """A future of the result."""
        return self._portal.start_task_soon(self.client.call_tool, tool, arguments)

    def call(self, tool, /, **arguments):
        """The client checks each result against the tool's output schema."""
        result = self.begin(tool, **arguments).result()
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refused(self, tool, /, **arguments):
        result = self.begin(tool, **arguments).result()
        assert result.is_error, result.content
        return json.loads(result.content[0].text)["error"]


@contextmanager
def agent_in(repo, transport="memory", mode="auto", **more):
    with start_blocking_portal() as portal:
        connection = portal.wrap_async_context_manager(client_of(repo, transport, mode, **more))
        client = connection.__enter__()
        try:
            yield Agent(portal, client)
        finally:
            # The client's task groups would bury a failed assertion in exception groups.
            connection.__exit__(None, None, None)
