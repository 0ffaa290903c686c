"""Does what a user does in Codex's `/hooks`: it stores the hash that Codex gives each hook.

Run it inside a sandbox, in the project's folder.
"""

import json
import os
import subprocess


def call(codex, number, method, parameters):
    print(json.dumps({"id": number, "method": method, "params": parameters}), file=codex.stdin)
    codex.stdin.flush()
    replies = map(json.loads, codex.stdout)
    return next(reply for reply in replies if reply.get("id") == number)["result"]


def main():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["codex", "app-server"], **pipes) as codex:
        call(codex, 1, "initialize", {"clientInfo": {"name": "test", "version": "1"}})
        (listing,) = call(codex, 2, "hooks/list", {"cwds": [os.getcwd()]})["data"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listing["hooks"]}
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        call(codex, 3, "config/batchWrite", {"edits": [edit]})
        codex.terminate()


if __name__ == "__main__":
    main()
