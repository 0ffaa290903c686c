"""A client of the older protocol, written by hand, for what the SDK's client will not do."""

import itertools
import json
import subprocess
from contextlib import contextmanager


class Wire:
    """Talks to `syncd mcp` on stdio. While `roots` is None, a request for them gets no answer."""

    def __init__(self, server, roots):
        self.roots = roots
        self.progress = []
        self._server = server
        self._ids = itertools.count(1)
        self._results = {}

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._server.stdin, flush=True)

    def request(self, method, **parameters):
        number = next(self._ids)
        self.send(id=number, method=method, params=parameters)
        return number

    def begin(self, tool, /, **arguments):
        return self.request(
            "tools/call", name=tool, arguments=arguments, _meta={"progressToken": "token"}
        )

    def cancel(self, number):
        self.send(method="notifications/cancelled", params={"requestId": number})
        self._await_result(self.request("ping"))

    def finish(self, number):
        return json.loads(self._await_result(number)["content"][0]["text"])

    def call(self, tool, /, **arguments):
        return self.finish(self.begin(tool, **arguments))

    def await_progress(self, words):
        self.progress.clear()
        while not any(words in notice["message"] for notice in self.progress):
            self._read()

    def _await_result(self, number):
        while number not in self._results:
            self._read()
        return self._results[number]

    def _read(self):
        message = json.loads(self._server.stdout.readline())
        method = message.get("method")
        if method is None:
            self._results[message["id"]] = message.get("result")
        elif method == "notifications/progress":
            self.progress.append(message["params"])
        elif method == "roots/list" and self.roots is not None:
            self.send(id=message["id"], result={"roots": [{"uri": uri} for uri in self.roots]})


@contextmanager
def wire_to(repo, *options, capabilities=None, roots=None):
    with repo.spawn("mcp", *options, stdin=subprocess.PIPE) as server:
        wire = Wire(server, roots)
        greeting = {"protocolVersion": "2025-06-18", "clientInfo": {"name": "wire", "version": "1"}}
        wire.request("initialize", capabilities=capabilities or {}, **greeting)
        wire._await_result(1)
        wire.send(method="notifications/initialized")
        try:
            yield wire
        finally:
            server.terminate()
