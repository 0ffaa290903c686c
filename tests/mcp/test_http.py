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


def post(served, headers, request=START):
    accept = {"Accept": "application/json, text/event-stream"}
    return httpx2.post(
        served.url, json=request, headers=accept | headers, trust_env=False, timeout=60
    )


@pytest.fixture
def served(starter):
    with http_server(starter) as served:
        yield served


def test_a_request_without_the_token_is_turned_away(starter, served):
    token = served.token_file.read_text()
    wrong = [
        "Bearer",
        "Bearer wrong",
        f"Bearer {token[:-1]}",
        f"Basic {token}",
        "Bearer é".encode(),
    ]
    for authorization in wrong:
        assert post(served, {"Authorization": authorization}).status_code == 401
    assert post(served, {}).headers["WWW-Authenticate"] == "Bearer"
    assert starter.syncd("next")["status"] == "idle"


def test_a_request_for_another_site_is_turned_away(starter, served):
    port = urlsplit(served.url).port
    for host in ("example.invalid", f"example.invalid:{port}", f"localhost.example.invalid:{port}"):
        assert post(served, served.authorization | {"Host": host}).status_code == 421
    for origin in ("https://example.invalid", "null", f"http://localhost:{port + 1}"):
        assert post(served, served.authorization | {"Origin": origin}).status_code == 403
    assert starter.syncd("next")["status"] == "idle"


def test_a_request_from_this_machine_gets_through(served):
    url = urlsplit(served.url)
    own = {"Host": f"localhost:{url.port}", "Origin": f"http://localhost:{url.port}"}
    reply = post(served, served.authorization | own).json()
    assert url.hostname == "127.0.0.1"
    assert reply["result"]["structuredContent"]["status"] == "active"


def test_the_server_ends_on_an_interrupt_without_having_printed_the_token(served):
    token = served.token_file.read_text()
    post(served, {"Authorization": f"Bearer {token[:-1]}"})
    post(served, served.authorization)
    served.process.send_signal(signal.SIGINT)
    printed = "".join(served.process.communicate(timeout=60))
    assert served.process.returncode == 130
    assert token[:-1] not in printed
    assert "Traceback" not in printed


def test_the_private_token_outlasts_a_restart_on_the_same_port(starter):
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


def test_a_greeting_whose_name_is_no_text_gets_an_error_of_the_protocol(served):
    client = {"name": 5, "version": "1"}
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    greeting = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    response = post(served, served.authorization, greeting)
    assert response.status_code < 500
    assert "error" in response.json()
