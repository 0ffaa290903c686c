"""A small editor: it starts `syncd lsp`, and speaks plain JSON to it."""

import json
import queue
import subprocess
import tempfile
import textwrap
import threading
from pathlib import Path

from tests.repos import SYNCD


class Refused(Exception):
    """The server answered a request with an error."""


class Editor:
    """Files are named from `root`. A server takes a second to start, so tests share one."""

    def __init__(self, root, capabilities=None, folders=()):
        self.root = Path(root)
        self.texts = {}
        self.published = {}  # The last diagnostics, by URI.
        self.notices = []  # Every message that is not a reply.
        self._count = 0
        self._inbox = queue.SimpleQueue()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [*SYNCD, "lsp", "--stdio"],
            cwd="/",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )
        threading.Thread(target=self._read, daemon=True).start()
        start = {
            "processId": None,
            "rootUri": None,
            "capabilities": capabilities or {},
            "workspaceFolders": [{"uri": Path(each).as_uri(), "name": "a"} for each in folders],
        }
        self.capabilities = self.request("initialize", start)["capabilities"]
        self.notify("initialized", {})

    def uri(self, file):
        return (self.root / file).as_uri()

    def type(self, file, text=None):
        """Open a file or replace its text, without saving. An indented block is dedented."""
        if text is None:
            text = (self.root / file).read_bytes().decode()
        elif text.startswith("\n "):
            text = textwrap.dedent(text).lstrip("\n")
        self._count += 1
        document = {"uri": self.uri(file), "version": self._count}
        if file in self.texts:
            change = {"textDocument": document, "contentChanges": [{"text": text}]}
            self.notify("textDocument/didChange", change)
        else:
            opened = document | {"languageId": "yaml", "text": text}
            self.notify("textDocument/didOpen", {"textDocument": opened})
        self.texts[file] = text

    def save(self, file):
        (self.root / file).parent.mkdir(parents=True, exist_ok=True)
        (self.root / file).write_bytes(self.texts[file].encode())
        self.notify("textDocument/didSave", {"textDocument": {"uri": self.uri(file)}})

    def close_file(self, file):
        del self.texts[file]
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri(file)}})

    def position(self, file, marked):
        """Find text in an open file, and return the position of the `|` in it, or its start."""
        text = self.texts[file]
        before = text[: text.index(marked.replace("|", "")) + max(marked.find("|"), 0)]
        column = len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
        return {"line": before.count("\n"), "character": column}

    def ask(self, method, file, marked=None, **params):
        """Send `textDocument/METHOD` for a file, at the position that `marked` gives."""
        if file not in self.texts:
            self.type(file)
        if marked is not None:
            params["position"] = self.position(file, marked)
        document = {"textDocument": {"uri": self.uri(file)}}
        return self.request(f"textDocument/{method}", document | params)

    def settle(self):
        """Wait until the server has looked at the disk, and published all that it has to."""
        self.request("syncd/settle", {})

    def diagnostics(self, file):
        self.settle()
        return self.published.get(self.uri(file), [])

    def notify(self, method, params):
        self._send({"method": method, "params": params})

    def request(self, method, params):
        self._count += 1
        number = self._count
        self._send({"id": number, "method": method, "params": params})
        reply = self.wait_for(lambda message: message.get("id") == number)
        if "error" in reply:
            raise Refused(reply["error"]["message"])
        return reply.get("result")

    def wait_for(self, is_wanted):
        while True:
            message = self._inbox.get(timeout=120)
            assert isinstance(message, dict), f"the server wrote {message}: {self.read_errors()}"
            if "method" in message:
                self._take_notice(message)
            if is_wanted(message):
                return message

    def read_errors(self):
        self._errors.seek(0)
        return self._errors.read().decode()

    def quit(self):
        self.process.stdin.close()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()

    def _take_notice(self, message):
        self.notices.append(message)
        if message["method"] == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]["diagnostics"]
        if "id" in message:
            self._send({"id": message["id"], "result": None})

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _read(self):
        output = self.process.stdout
        while True:
            header = output.readline()
            if not header.startswith(b"Content-Length: "):
                self._inbox.put(header)
                return
            while output.readline().strip():
                pass
            self._inbox.put(json.loads(output.read(int(header.split()[1]))))
