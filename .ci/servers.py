"""Uses an installed syncd's language server and web page, in the repository at the current folder.

`.ci/installed` runs it with that environment's Python, so it needs only the standard library.
"""

import json
import re
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from html import unescape
from pathlib import Path
from urllib.parse import urljoin

SYNCD = Path(sys.executable).with_name("syncd")


@contextmanager
def start_syncd(*arguments):
    pipe = subprocess.PIPE
    with subprocess.Popen([SYNCD, *arguments], stdin=pipe, stdout=pipe) as server:
        try:
            yield server
        finally:
            server.terminate()


def send(server, method, params, **fields):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive(server):
    header = b"".join(iter(lambda: server.stdout.readline().strip(), b""))
    assert header, "the language server ended"
    length = re.search(rb"Content-Length: (\d+)", header)[1]
    return json.loads(server.stdout.read(int(length)))


def try_language_server():
    uri = Path("paths/unsaved.yaml").resolve().as_uri()
    document = {"uri": uri, "languageId": "yaml", "version": 1, "text": "steps: [absent]\n"}
    with start_syncd("lsp") as server:
        send(server, "initialize", {"rootUri": Path.cwd().as_uri(), "capabilities": {}}, id=1)
        while receive(server).get("id") != 1:
            pass
        send(server, "initialized", {})
        send(server, "textDocument/didOpen", {"textDocument": document})
        published = {}
        while published.get("uri") != uri:
            published = receive(server).get("params", {})
    codes = [diagnostic["code"] for diagnostic in published["diagnostics"]]
    assert "unknown-reference" in codes, published


def try_web_page():
    """Open the home page, and all that it loads or links to."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with start_syncd("ui", "--port", "0", "--json") as server:
        url = json.loads(server.stdout.readline())["url"]
        home = opener.open(url).read().decode()
        assert "reproduce_bug" in home, home
        kinds = set()
        for link in set(re.findall(r'(?:href|src)="(/[^"]*)"', home)):
            with opener.open(urljoin(url, unescape(link))) as reply:
                assert reply.read(), link
                kinds.add(reply.headers.get_content_subtype())
    assert kinds >= {"html", "css", "javascript", "svg+xml"}, kinds


try_language_server()
try_web_page()
