"""A model that acts out a script, and keeps the requests that it gets."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.agents.harness import apis
from tests.agents.harness.actions import (
    Fail,
    Say,
    Search,
    Shell,
    Syncd,
    Use,
    Write,
    word_shell,
    word_write,
)


class ScriptedModel:
    """Serves on a socket that is already listening."""

    def __init__(self, listener):
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.requests = []  # Those that offered tools, which leaves out the clients' chores.
        self._scripts = {}
        self._searched_for = None
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(None, _Handler, bind_and_activate=False)
        self._server.socket.close()
        self._server.socket = listener
        self._server.model = self
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def script(self, *actions, when=""):
        """Queue actions for the requests that contain `when`. With none left, the model stops.

        An action may be a function, which takes the request and returns the action.
        """
        self._scripts.setdefault(when, []).extend(actions)

    @property
    def unplayed(self):
        return [action for actions in self._scripts.values() for action in actions]

    def was_told(self, text):
        """Return whether this text reached the model, in a prompt or in a tool's result."""
        return any(_contains(request, text) for request in self.requests)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def choose_action(self, body):
        offered = apis.list_tools(body)
        if not offered:
            return Say("Noted."), 0
        with self._lock:
            self.requests.append(body)
            number = len(self.requests)
            queue = self._find_queue(body)
            action = queue.pop(0) if queue else Say("That is all.")
        if callable(action):
            action = action(body)

        if isinstance(action, Shell):
            action = word_shell(action, offered)
        elif isinstance(action, Write):
            action = word_write(action, offered)
        elif isinstance(action, Syncd):
            action = self._word_syncd_call(action, offered, queue)
        return action, number

    def _find_queue(self, body):
        for when, queue in self._scripts.items():
            if queue and _contains(body, when):
                return queue
        return []

    def _word_syncd_call(self, action, offered, queue):
        names = {f"syncd{separator}{action.tool}" for separator in ("__", "_", "-", "")}
        for name, namespace in offered.items():
            if f"{namespace or ''}{name}".endswith(tuple(names)):
                return Use(name, action.arguments or {}, namespace)

        # Claude Code and Codex hold MCP tools back until the model has searched for them.
        searches = {
            "ToolSearch": Use("ToolSearch", {"query": f"select:mcp__syncd__{action.tool}"}),
            "tool_search": Search(f"syncd {action.tool}"),
        }
        for tool, search in searches.items():
            if tool in offered and self._searched_for is not action:
                self._searched_for = action
                queue.insert(0, action)
                return search
        return Say(f"I was offered no syncd tool {action.tool}.")


def _contains(value, text):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return any(_contains(item, text) for item in value)
    return isinstance(value, str) and text in value


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not body.get("stream") and ":stream" not in self.path:
            self._send(200, json.dumps(apis.reply_at_once(self.path, body, "Noted.")))
            return
        action, number = self.server.model.choose_action(body)
        if isinstance(action, Fail):
            error = {"type": "invalid_request_error", "message": "The script says to fail."}
            self._send(action.status, json.dumps({"type": "error", "error": error}))
        else:
            self._send(200, apis.stream_reply(self.path, body, action, number), "text/event-stream")

    def do_GET(self):
        self._send(404, "{}")

    def log_message(self, *_):
        pass

    def _send(self, status, text, content_type="application/json"):
        content = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
