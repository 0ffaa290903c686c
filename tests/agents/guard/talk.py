"""Plays a client's part, with payloads that were captured from it, or taken from its docs."""

import io
import json
from pathlib import Path
from unittest import mock

from syncd.agents.guard.events import Moment
from syncd.agents.guard.forms import load_form

PAYLOADS = Path(__file__).parent / "payloads"

# For each client: its edit tool, the argument that names the file, its shell and its `next`.
TOOLS = {
    "claude": ("Write", "file_path", "Bash", "mcp__syncd__next"),
    "codex": ("apply_patch", "command", "Bash", "mcp__syncd__next"),
    "gemini": ("write_file", "file_path", "run_shell_command", "mcp_syncd_next"),
    "copilot": ("create", "path", "bash", "syncd-next"),
    "opencode": ("write", "filePath", "bash", "syncd_next"),
    "cursor": ("Write", "file_path", "Shell", "MCP:next"),
    "vscode": ("create_file", "filePath", "run_in_terminal", "mcp_syncd_next"),
}


def load_payloads(name, top="/repo"):
    """Return a client's payloads by "EVENT" or "EVENT TOOL", as if it worked in `top`."""
    return json.loads((PAYLOADS / f"{name}.json").read_text().replace("/repo", str(top)))


def guard(repo, arguments, payload):
    content = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(content))):
        return repo.run("guard", *arguments)


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


class Talk:
    """One conversation. Each method returns the guard's reply, which is empty if it allows."""

    def __init__(self, repo, client="claude", conversation="one"):
        self.repo = repo
        self.client = client
        self.conversation = conversation
        self.folder = repo.path
        self.payloads = load_payloads(client, repo.path)
        self.stderr = ""

    @property
    def actor(self):
        return f"{self.client}/{self.conversation}"

    def syncd(self, *arguments):
        """Run syncd as this conversation."""
        with mock.patch.dict("os.environ", SYNCD_AGENT=self.actor):
            return self.repo.syncd(*arguments)

    def name_event(self, moment):
        return next(name for name, each in load_form(self.client).moments.items() if each is moment)

    def send(self, key, **changes):
        own = dict.fromkeys(("session_id", "sessionId", "conversation_id"), self.conversation)
        own["cwd"] = str(self.folder)
        payload = {name: own.get(name, value) for name, value in self.payloads[key].items()}
        ran = guard(self.repo, [self.client, key.split()[0]], payload | changes)
        assert ran.code == 0 and "Traceback" not in ran.err, ran
        self.stderr = ran.err
        return json.loads(ran.out or "{}")

    def start(self, **changes):
        return self.send(self.name_event(Moment.START), **changes)

    def prompt(self, text="Go on."):
        return self.send(self.name_event(Moment.PROMPT), prompt=text)

    def stop(self, **changes):
        return self.send(self.name_event(Moment.STOP), **changes)

    def after_tool(self):
        return self.send(f"{self.name_event(Moment.AFTER_TOOL)} {TOOLS[self.client][2]}")

    def use(self, tool, arguments):
        field = "toolArgs" if self.client == "copilot" else "tool_input"
        return self.send(f"{self.name_event(Moment.BEFORE_TOOL)} {tool}", **{field: arguments})

    def edit(self, file):
        tool, argument, _, _ = TOOLS[self.client]
        value = patch(f"*** Add File: {file}", "+text") if tool == "apply_patch" else str(file)
        return self.use(tool, {argument: value})

    def shell(self, command):
        return self.use(TOOLS[self.client][2], {"command": command})

    def call_next(self, **arguments):
        return self.use(TOOLS[self.client][3], arguments)


def words(reply):
    """Return all the text in a reply, whatever the client's form."""
    return " ".join(words(part) if isinstance(part, dict) else part for part in reply.values())
