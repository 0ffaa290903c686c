"""Times a warm `next` with 10,000 directives: `python -m tests.benchmarks.serving`."""

import json
import os
import statistics
import subprocess
import sys
import time

import anyio

from syncd.base.client.daemon import Client
from syncd.base.location import locate
from tests.benchmarks.library import library, scratch_repo
from tests.benchmarks.timing import median_seconds
from tests.mcp.clients import client_of

DIRECTIVES, WARM_UPS, CALLS = 10_000, 100, 1000
PROJECTS = {"active": "walking", "idle": "resting"}


async def report(name, ask, start):
    for status, project in PROJECTS.items():
        taken = []
        for _ in range(WARM_UPS + CALLS):
            began = time.perf_counter()
            reply = await ask({"project": project})
            taken.append(time.perf_counter() - began)
            assert reply["status"] == status and not reply["warnings"], reply
        cuts = statistics.quantiles(taken[WARM_UPS:], n=100)
        median, slow = cuts[49], cuts[94]
        print(
            f"{name:24}{status:8}{median * 1000:6.2f} ms {median / start:6.3f} starts   "
            f"95%: {slow * 1000:6.2f} ms"
        )


async def through_the_socket(repo, start):
    client = Client(locate(str(repo.path)))

    async def ask(arguments):
        return client.ask("next", arguments)["result"]

    await report("socket", ask, start)
    client.close()


async def over_mcp(repo, transport, name, start):
    async with client_of(repo, transport) as client:

        async def ask(arguments):
            return (await client.call_tool("next", arguments)).structured_content

        await report(name, ask, start)


async def over_bare_stdio(repo, start):
    """The server's share: a client that only writes a line and reads one."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    with repo.spawn("mcp", stdin=subprocess.PIPE) as server:

        async def ask(arguments):
            call = {"name": "next", "arguments": arguments, "_meta": meta}
            request = {
                "jsonrpc": "2.0",
                "id": time.monotonic_ns(),
                "method": "tools/call",
                "params": call,
            }
            print(json.dumps(request), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]["structuredContent"]

        await report("MCP, stdio, bare client", ask, start)


def main():
    with scratch_repo(library(DIRECTIVES)) as repo:
        repo.syncd("start", "--set", "job=7", "--project", PROJECTS["active"])
        start = median_seconds(
            lambda: subprocess.run([sys.executable, "-c", "pass"], check=True), 21
        )
        print(f"{DIRECTIVES:,} directives. One start of Python: {start * 1000:.0f} ms")
        anyio.run(over_mcp, repo, "stdio", "MCP, stdio, no daemon", start)
        repo.syncd("daemon", "start")
        anyio.run(through_the_socket, repo, start)
        anyio.run(over_mcp, repo, "stdio", "MCP, stdio", start)
        anyio.run(over_bare_stdio, repo, start)
        anyio.run(over_mcp, repo, "http", "MCP, HTTP", start)
        print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
