"""Fetches from a git server on loopback, which can fail part of the way."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.operations.libraries.team import HARMLESS, read_files, refuse

PASSWORD = "open-sesame"


class GitHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if server.fault == "silence":
            server.is_over.wait()
        elif server.login and self.headers["Authorization"] != f"Basic {server.login}":
            self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=git\r\n\r\n")
        elif server.fault == "plain files":
            file = server.folder / self.path.partition("?")[0].lstrip("/")
            if file.is_file():
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + file.read_bytes())
            else:
                self.send_error(404)
        else:
            reply = self.ask_git()
            if server.fault == "cut" and b"PACK" in reply:
                reply = reply[: reply.index(b"PACK") + 100]
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

    def do_POST(self):
        self.do_GET()

    def ask_git(self):
        path, _, query = self.path.partition("?")
        environment = os.environ | {
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        command = ["git", "http-backend"]
        return subprocess.run(command, input=body, env=environment, capture_output=True).stdout


@pytest.fixture
def host(team, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GIT_TERMINAL_PROMPT", "0")
    with ThreadingHTTPServer(("127.0.0.1", 0), GitHandler) as server:
        server.folder = team.path.parent
        server.fault = None
        server.login = None
        server.is_over = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/team"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.is_over.set()
        server.shutdown()


@pytest.fixture
def private_host(host):
    host.login = base64.b64encode(f"me:{PASSWORD}".encode()).decode()
    return host


def test_a_lost_connection_changes_nothing(repo, team, host):
    repo.syncd("library", "add", host.url, "--as", "team")
    team.commit(HARMLESS)
    host.fault = "cut"
    assert refuse(repo, "update", code=3)["code"] == "remote-failed"


def test_a_silent_server_is_given_up_on(repo, host):
    host.fault = "silence"
    error = refuse(repo, "add", host.url, "--as", "team", "--timeout", "0.2", code=3)
    assert error["code"] == "remote-timeout"


def test_a_server_of_plain_files_will_do(repo, team, host):
    team.git("update-server-info")
    host.fault = "plain files"
    assert repo.syncd("library", "add", f"{host.url}/.git", "--as", "team")["written"]


def test_a_credential_helper_is_used(repo, private_host):
    helper = f"!f() {{ echo username=me; echo password={PASSWORD}; }}; f"
    repo.git("config", "credential.helper", helper)
    assert repo.syncd("library", "add", private_host.url, "--as", "team")["written"]


def test_a_password_that_works_is_neither_written_nor_printed(repo, private_host):
    url = private_host.url.replace("//", f"//me:{PASSWORD}@")
    ran = repo.run("library", "add", url, "--as", "team")
    assert ran.code == 0
    assert PASSWORD not in str([ran, read_files(repo)])


@pytest.mark.parametrize("password", ["sesame", "sesame@1", "sesame/1", "sesame#1", "sesame 1"])
def test_a_password_that_fails_is_not_printed(repo, private_host, password):
    url = private_host.url.replace("//", f"//me:{password}@")
    ran = repo.run("library", "add", url, "--as", "team")
    assert ran.code != 0
    assert "sesame" not in str(ran)
