import json
import signal
import socket
import stat
from urllib.parse import urlsplit

import httpx2
import pytest

from tests.mcp.clients import http_server

START = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "tools/call",
    "params": {"name": "start", "arguments": {}},
}


def post(served, headers):
    accept = {"Accept": "application/json, text/event-stream"}
    return httpx2.post(
        served.url, json=START, headers=accept | headers, trust_env=False, timeout=60
    )


def test_only_a_request_with_the_token_and_the_servers_own_host_and_origin_gets_through(starter):
    with http_server(starter) as served:
        url, token = urlsplit(served.url), served.token_file.read_text()
        assert url.hostname == "127.0.0.1"
        for wrong in (
            "Bearer",
            "Bearer wrong",
            f"Bearer {token[:-1]}",
            f"Basic {token}",
            "Bearer é".encode(),
        ):
            assert post(served, {"Authorization": wrong}).status_code == 401
        assert post(served, {}).headers["WWW-Authenticate"] == "Bearer"
        for host in (
            "example.invalid",
            f"example.invalid:{url.port}",
            f"localhost.example.invalid:{url.port}",
        ):
            assert post(served, served.authorization | {"Host": host}).status_code == 421
        for origin in ("https://example.invalid", "null", f"http://localhost:{url.port + 1}"):
            assert post(served, served.authorization | {"Origin": origin}).status_code == 403
        assert starter.syncd("next")["status"] == "idle"

        own = {"Host": f"localhost:{url.port}", "Origin": f"http://localhost:{url.port}"}
        assert (
            post(served, served.authorization | own).json()["result"]["structuredContent"]["status"]
            == "active"
        )
        served.process.send_signal(signal.SIGINT)
        printed = "".join(served.process.communicate(timeout=60))
    assert served.process.returncode == 130
    assert token[:-1] not in printed and "Traceback" not in printed


def test_the_token_is_private_and_outlasts_a_restart_on_the_same_port(starter):
    with http_server(starter) as first:
        authorization = first.authorization
        assert post(first, authorization).status_code == 200
    assert stat.S_IMODE(first.token_file.stat().st_mode) == 0o600
    assert starter.git("status", "--porcelain", "--ignored") == ""
    with http_server(starter, urlsplit(first.url).port) as second:
        assert post(second, authorization).status_code == 200


@pytest.mark.parametrize(("content", "mode"), [("x" * 40, 0o644), ("", 0o600), ("short", 0o600)])
def test_a_token_that_others_can_read_or_guess_is_refused(repo, content, mode):
    repo.write({".git/syncd/local/mcp-token": content})
    (repo.path / ".git/syncd/local/mcp-token").chmod(mode)
    assert repo.refused("mcp", "--http", 0, code=3)["code"] == "unsafe-token"


def test_a_port_in_use_is_named(repo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        error = repo.refused("mcp", "--http", port, code=3)
    assert error["code"] == "port-unavailable"
    assert f"{port}: another program" in json.dumps(error)


@pytest.mark.parametrize("port", ["70000", "-1", "web"])
def test_what_is_not_a_port_is_wrong_usage(repo, port):
    assert repo.refused("mcp", "--http", port, code=2)["code"] == "usage"
