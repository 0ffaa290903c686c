"""A scripted model server on loopback, in the OpenAI and Anthropic formats."""

import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Asked(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def system(self):
        first = self.body["messages"][0]
        return self.body.get("system", first["content"] if first["role"] == "system" else "")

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
    if asked.is_for_the_judge:
        word = asked.prompt.split()[-1]
        is_there = word in asked.section("output")
        return verdict(
            is_there, f"It {'has' if is_there else 'lacks'} {word}.", word if is_there else ""
        )
    return f"{asked.system}|{asked.prompt}"


def openai(text, finish_reason="stop", **message):
    choice = {
        "message": {"role": "assistant", "content": text, **message},
        "finish_reason": finish_reason,
    }
    return {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}


def anthropic(text, stop_reason="end_turn", as_tool=False):
    block = (
        {"type": "tool_use", "name": "answer", "input": json.loads(text)}
        if as_tool
        else {"type": "text", "text": text}
    )
    usage = {"input_tokens": 5, "cache_read_input_tokens": 2, "output_tokens": 3}
    return {
        "content": [block],
        "stop_reason": "tool_use" if as_tool else stop_reason,
        "usage": usage,
    }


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
        """A `.syncd.yaml` with the models `subject` and `judge`."""
        models = {
            name: {"api": api, "base_url": self.url, "model": name, **settings}
            for name in ("subject", "judge")
        }
        return {"format": 1, "models": models, "judge": "judge"}

    def take(self):
        """How many calls the subject and the judge have had since this was last asked."""
        asked, self.asked = self.asked, []
        judged = sum(one.is_for_the_judge for one in asked)
        return len(asked) - judged, judged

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
        asked = Asked(
            self.path, {name.lower(): value for name, value in self.headers.items()}, body
        )
        self.server.asked.append(asked)
        reply = self.server.answer(asked)
        if isinstance(reply, str):
            reply = Raw(
                200,
                anthropic(reply, as_tool="tools" in body)
                if "messages" in self.path
                else openai(reply),
            )
        with contextlib.suppress(OSError):
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            is_json = isinstance(reply.body, dict | None)
            for chunk in [json.dumps(reply.body).encode()] if is_json else reply.body:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass
