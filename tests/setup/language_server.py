"""Just enough of an editor to talk to the real YAML language server."""

import json
import queue
import subprocess
import threading


class Editor:
    def __init__(self, program, folder):
        self.folder = folder
        schemas = json.loads((folder / ".vscode/settings.json").read_text())["yaml.schemas"]
        self.settings = {
            "yaml": {
                "schemas": schemas,
                "validate": True,
                "hover": True,
                "completion": True,
                # These stores are services on the internet.
                "schemaStore": {"enable": False},
                "kubernetesCRDStore": {"enable": False},
            }
        }
        self.server = subprocess.Popen(
            [program, "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.inbox = queue.Queue()
        self.last_id = 0
        threading.Thread(target=self.listen, daemon=True).start()
        folders = [{"uri": folder.as_uri(), "name": "repo"}]
        abilities = {"workspace": {"configuration": True, "workspaceFolders": True}}
        self.request(
            "initialize",
            processId=None,
            rootUri=folder.as_uri(),
            workspaceFolders=folders,
            capabilities=abilities,
        )
        self.send(method="initialized", params={})
        self.wait_for(lambda message: message.get("method") == "workspace/configuration")

    def listen(self):
        for header in iter(self.server.stdout.readline, b""):
            self.server.stdout.readline()
            self.inbox.put(json.loads(self.server.stdout.read(int(header.split(b":")[1]))))

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def wait_for(self, is_wanted):
        while True:
            message = self.inbox.get(timeout=60)
            if "method" in message and "id" in message:
                items = (message.get("params") or {}).get("items", [])
                self.send(
                    id=message["id"],
                    result=[self.settings.get(item["section"], {}) for item in items],
                )
            if is_wanted(message):
                return message

    def request(self, method, **params):
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        return self.wait_for(
            lambda message: message.get("id") == self.last_id and "method" not in message
        )["result"]

    def open(self, name, text):
        """Open a file, and return what the server finds wrong."""
        uri = (self.folder / name).as_uri()
        document = {"uri": uri, "languageId": "yaml", "version": 1, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})
        published = self.wait_for(lambda message: (message.get("params") or {}).get("uri") == uri)
        return [problem["message"] for problem in published["params"]["diagnostics"]]

    def ask_at(self, method, name, line, character):
        place = {
            "textDocument": {"uri": (self.folder / name).as_uri()},
            "position": {"line": line, "character": character},
        }
        return self.request(f"textDocument/{method}", **place)

    def close(self):
        self.server.kill()
        self.server.wait()
