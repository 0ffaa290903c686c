"""A language model, behind an HTTP API or a command."""

import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from syncd.base.wording import one_line
from syncd.effects.bills import Bill, report_bill
from syncd.effects.commands import run_command
from syncd.effects.leftovers import scratch_folder
from syncd.effects.messages import Message, Tool, format_messages
from syncd.effects.place import Place
from syncd.effects.providers import PROVIDERS, ModelConfig, Question, Reply, Schema, TokenLimit
from syncd.effects.runtime import Cancelled, EffectError, Runtime
from syncd.effects.secrets import DEFAULT_KEY_VARIABLES
from syncd.effects.trust import Command, Endpoint, Grant

if TYPE_CHECKING:
    from syncd.effects.http import Connection, Response

_DEFAULT_CONCURRENCY = 4
_DEFAULT_RETRIES = 4
_DEFAULT_TIMEOUT = 120

_CANNOT_CHANGE_A_REPLY = ("api_key_env", "timeout", "retries", "concurrency", "price")
# With one of these, the next call would fail too.
_FATAL_STATUS_HINTS = {
    401: "check the key",
    403: "check the key and its rights",
    404: "check base_url and `model`",
}


class ModelSpec(NamedTuple):
    """A model as .syncd.yaml configures it."""

    name: str
    config: ModelConfig
    grant: Grant

    @property
    def identity(self) -> dict[str, Any]:
        """All that could change a reply."""
        identity = {
            key: value for key, value in self.config.items() if key not in _CANNOT_CHANGE_A_REPLY
        }
        if isinstance(self.grant, Command):
            identity["files"] = dict(self.grant.inputs)
        return identity

    @property
    def label(self) -> str:
        return str(self.config.get("model", self.name))

    @property
    def concurrency(self) -> int:
        return int(self.config.get("concurrency", _DEFAULT_CONCURRENCY))


class UnfinishedReply(EffectError):
    """A reply that was paid for, but was cut short or refused."""

    def __init__(self, reply: Reply, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.reply = reply


def find_endpoint(config: ModelConfig) -> Endpoint:
    """Return where a model is called. A provider's usual key goes to that provider alone."""
    api = config["api"]
    if "base_url" in config:
        return Endpoint(config["base_url"].rstrip("/"), config.get("api_key_env"))
    key_env = config.get("api_key_env", DEFAULT_KEY_VARIABLES[api])
    return Endpoint(PROVIDERS[api].default_url, key_env)


class Model:
    """A model to ask. Thread-safe. Raises EffectError if its API key is missing.

    `get_root` gives the top of the repository's files, if a command needs it.
    """

    def __init__(self, runtime: Runtime, spec: ModelSpec, get_root: Callable[[], str]) -> None:
        self.spec = spec
        self._runtime = runtime
        self._get_root = get_root
        self._slots = threading.BoundedSemaphore(spec.concurrency)
        self._seconds = spec.config.get("timeout", _DEFAULT_TIMEOUT)
        self._takes_schemas = True
        self._limits: list[TokenLimit] = []
        self._key: str | None = None
        self._connection: Connection | None = None
        if isinstance(spec.grant, Endpoint):
            from syncd.effects import http  # urllib3 is slow to import.

            self._limits = PROVIDERS[spec.config["api"]].list_limits(spec.config)
            if spec.grant.key_env:
                self._key = http.read_key(spec.grant.key_env)
            retries = int(spec.config.get("retries", _DEFAULT_RETRIES))
            self._connection = http.Connection(runtime, spec.grant, self._seconds, retries)

    def ask(self, system: str, prompt: str, schema: Schema = None) -> Reply:
        """Return a whole reply, or raise EffectError. `schema` shapes its JSON, if the API can."""
        reply = self._send(Question(system, [Message("user", prompt)], schema))
        if reply.ending != "complete":
            raise self._explain_ending(reply)
        return reply

    def converse(self, system: str, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply:
        """Return the next reply, which may be calls of tools, or raise EffectError."""
        reply = self._send(Question(system, messages, tools=tools))
        if reply.ending != "complete" and not reply.ends_with_calls:
            raise self._explain_ending(reply)
        return reply

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _send(self, question: Question) -> Reply:
        with self._slots:
            if self._runtime.cancelled.is_set():
                raise Cancelled
            if isinstance(self.spec.grant, Command):
                reply = self._ask_command(self.spec.grant, question)
            else:
                reply = self._ask_api(question)
        report_bill(Bill(reply.input_tokens, reply.output_tokens, reply.tokens))
        return reply

    def _explain_ending(self, reply: Reply) -> EffectError:
        name = self.spec.name
        if reply.ending == "refused":
            words = one_line(self._runtime.mask(reply.text)) or "it gave no reason"
            return UnfinishedReply(reply, f"the model {name} refused to answer: {words}")
        if reply.ending == "cut":
            hint = "raise its `max_tokens` in .syncd.yaml"
            return UnfinishedReply(reply, f"the reply of {name} was cut short", hint)
        if reply.ending == "full":
            hint = "its context window is full; give it less to read"
            return UnfinishedReply(reply, f"the reply of {name} was cut short", hint)
        return UnfinishedReply(reply, f"the reply of {name} ended with `{reply.ending[:60]}`")

    def _ask_command(self, command: Command, question: Question) -> Reply:
        if question.tools:
            message = f"the model {self.spec.name} is a command, which cannot be offered tools"
            raise EffectError(message, "use a model behind an API", is_fatal=True)
        stdin = question.messages[0].text
        if len(question.messages) > 1:
            stdin = format_messages(question.messages)
        if question.system:
            stdin = f"{question.system}\n\n{stdin}"
        with scratch_folder() as folder:
            place = Place(folder, self._get_root())
            finished = run_command(self._runtime, command, place, stdin, self._seconds)
        if finished.code:
            output = finished.output_tail(self._runtime.mask)
            raise EffectError(f"the model {self.spec.name} exited with {finished.code}: {output}")
        return Reply(finished.out, duration_ms=finished.duration_ms)

    def _ask_api(self, question: Question) -> Reply:
        if question.schema and self._takes_schemas:
            response = self._post(question)
            if response.status not in (400, 422):
                return self._read_reply(response)
        # Some servers cannot enforce a shape. The prompt asks for it too, and the caller checks.
        reply = self._read_reply(self._post(question._replace(schema=None)))
        if question.schema:
            self._takes_schemas = False
        return reply

    def _post(self, question: Question) -> "Response":
        limits = self._limits
        response = self._post_with_limit(question, limits[0] if limits else None)
        if len(limits) > 1 and response.status in (400, 422) and b"max_tokens" in response.body:
            second = self._post_with_limit(question, limits[1])
            if second.status == 200:
                self._limits = limits[1:]
                return second
        return response

    def _post_with_limit(self, question: Question, limit: TokenLimit | None) -> "Response":
        assert self._connection is not None
        config = self.spec.config
        request = PROVIDERS[config["api"]].build_request(config, self._key, question)
        body = {}
        if "temperature" in config:
            body["temperature"] = config["temperature"]
        body |= config.get("parameters", {})
        if limit:
            body.pop("max_tokens", None)
            body[limit.field] = limit.tokens
        body |= request.body
        return self._connection.request("POST", request.path, request.headers, body)

    def _read_reply(self, response: "Response") -> Reply:
        if response.status != 200:
            hint = _FATAL_STATUS_HINTS.get(404 if response.is_redirect else response.status, "")
            message = f"the model {self.spec.name} gave {response.describe(self._runtime.mask)}"
            raise EffectError(message, hint, is_fatal=bool(hint))
        api = self.spec.config["api"]
        try:
            reply = PROVIDERS[api].read_reply(response.json())
        except (LookupError, TypeError, AttributeError):
            answer = response.describe(self._runtime.mask)
            message = f"the reply of {self.spec.name} is not in the {api} format ({answer})"
            raise EffectError(message, "check `api` and base_url") from None
        return reply._replace(duration_ms=response.duration_ms)
