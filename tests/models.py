"""A scripted model server on loopback, in the OpenAI and Anthropic formats."""

import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Asked(NamedTuple):
    """A call that the server received."""

    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def system(self):
        first = self.body["messages"][0]
        if first["role"] == "system":
            return first["content"]
        return self.body.get("system", "")

    @property
    def is_for_the_judge(self):
        return self.body["model"] == "judge"

    def section(self, name):
        return re.search(rf"<{name} (\w+)>\n(.*)\n</{name} \1>", self.prompt, re.DOTALL)[2]


class Raw(NamedTuple):
    """A reply exactly as given. The body is JSON, or chunks of bytes."""

    status: int
    body: object = None
    headers: dict = {}  # noqa: RUF012


def verdict(passed, evidence="As scripted.", quote=""):
    return json.dumps(
        {"evidence": evidence, "quote": quote, "verdict": "pass" if passed else "fail"}
    )


def as_usual(asked):
    """The subject echoes. The judge passes an assertion whose last word is in the output."""
    if not asked.is_for_the_judge:
        return f"{asked.system}|{asked.prompt}"
    word = asked.prompt.split()[-1]
    if word in asked.section("output"):
        return verdict(passed=True, evidence=f"It has {word}.", quote=word)
    return verdict(passed=False, evidence=f"It lacks {word}.")


def openai(text, finish_reason="stop", **message):
    choice = {
        "message": {"role": "assistant", "content": text, **message},
        "finish_reason": finish_reason,
    }
    return {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}


def anthropic(text, stop_reason="end_turn", as_tool=False):
    if as_tool:
        block = {"type": "tool_use", "name": "answer", "input": json.loads(text)}
        stop_reason = "tool_use"
    else:
        block = {"type": "text", "text": text}
    usage = {"input_tokens": 5, "cache_read_input_tokens": 2, "output_tokens": 3}
    return {"content": [block], "stop_reason": stop_reason, "usage": usage}


class ModelServer(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = as_usual
        self.asked = []
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def config(self, api="openai", **settings):
        """Return a `.syncd.yaml` with the models `subject` and `judge`."""
        models = {
            name: {"api": api, "base_url": self.url, "model": name, **settings}
            for name in ("subject", "judge")
        }
        return {"format": 1, "models": models, "judge": "judge"}

    def take(self):
        """Return how many calls the subject and the judge have had, and start counting anew."""
        calls = self.asked
        self.asked = []
        judge_calls = sum(call.is_for_the_judge for call in calls)
        return len(calls) - judge_calls, judge_calls

    def hang(self):
        self.released.wait(120)
        return "Too late."

    def close(self):
        self.released.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        asked = Asked(self.path, headers, body)
        self.server.asked.append(asked)
        reply = self.server.answer(asked)
        if isinstance(reply, str):
            reply = Raw(200, _format_reply(reply, asked))
        with contextlib.suppress(OSError):
            self._send(reply)

    def _send(self, reply):
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        is_json = isinstance(reply.body, dict | None)
        chunks = [json.dumps(reply.body).encode()] if is_json else reply.body
        for chunk in chunks:
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass


def _format_reply(text, asked):
    if "messages" in asked.path:
        return anthropic(text, as_tool="tools" in asked.body)
    return openai(text)
