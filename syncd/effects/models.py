"""A language model, behind an HTTP API or a command."""

import tempfile
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from syncd.effects.commands import Place, run_command
from syncd.effects.providers import FORMATS, Reply, Schema
from syncd.effects.runtime import Cancelled, EffectError, Runtime
from syncd.effects.secrets import DEFAULT_KEY_VARIABLES
from syncd.effects.trust import Command, Endpoint, Grant

if TYPE_CHECKING:
    from syncd.effects.http import Connection

_MAKERS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_CANNOT_CHANGE_A_REPLY = ("api_key_env", "timeout", "retries", "concurrency")
_REMEDIES = {
    401: "check the key",
    403: "check the key and its rights",
    404: "check base_url and `model`",
}


class ModelSpec(NamedTuple):
    name: str
    config: Mapping[str, Any]
    grant: Grant

    @property
    def identity(self) -> dict[str, Any]:
        """All that could change a reply."""
        files = {"files": dict(self.grant.inputs)} if isinstance(self.grant, Command) else {}
        return {
            key: value for key, value in self.config.items() if key not in _CANNOT_CHANGE_A_REPLY
        } | files

    @property
    def label(self) -> str:
        return str(self.config.get("model", self.name))

    @property
    def concurrency(self) -> int:
        return int(self.config.get("concurrency", 4))


def endpoint_of(config: Mapping[str, Any]) -> Endpoint:
    """The usual key goes to its maker alone."""
    key_env = config.get(
        "api_key_env", None if "base_url" in config else DEFAULT_KEY_VARIABLES[config["api"]]
    )
    return Endpoint(config.get("base_url", _MAKERS[config["api"]]).rstrip("/"), key_env)


class Model:
    """Safe for several threads. `root` gives the top of the repository's files, if a command needs it."""

    def __init__(self, world: Runtime, spec: ModelSpec, root: Callable[[], str]) -> None:
        self.spec = spec
        self._world = world
        self._root = root
        self._turns = threading.BoundedSemaphore(spec.concurrency)
        self._seconds = spec.config.get("timeout", 120)
        self._takes_schemas = True
        self._key: str | None = None
        self._connection: Connection | None = None
        if isinstance(spec.grant, Endpoint):
            from syncd.effects import http

            self._key = http.secret_in(spec.grant.key_env) if spec.grant.key_env else None
            self._connection = http.Connection(
                world, spec.grant, self._seconds, int(spec.config.get("retries", 4))
            )

    def ask(self, system: str, prompt: str, schema: Schema = None) -> Reply:
        """A reply that is complete, or a refusal. `schema` asks for JSON of that shape, where the API can."""
        with self._turns:
            if self._world.cancelled.is_set():
                raise Cancelled
            grant = self.spec.grant
            reply = (
                self._run(grant, system, prompt)
                if isinstance(grant, Command)
                else self._call(system, prompt, schema)
            )
        if reply.ending == "cut":
            raise EffectError(
                f"the reply of {self.spec.name} was cut short",
                "raise its `max_tokens` in .syncd.yaml",
            )
        if reply.ending not in ("complete", "refused"):
            raise EffectError(f"the reply of {self.spec.name} ended with `{reply.ending[:60]}`")
        return reply

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _run(self, command: Command, system: str, prompt: str) -> Reply:
        with tempfile.TemporaryDirectory(prefix="syncd-", ignore_cleanup_errors=True) as folder:
            asked = f"{system}\n\n{prompt}" if system else prompt
            done = run_command(
                self._world, command, Place(folder, self._root()), asked, self._seconds
            )
        if done.code:
            raise EffectError(
                f"the model {self.spec.name} exited with {done.code}: {done.last_words(self._world.mask)}"
            )
        return Reply(done.out, duration_ms=done.duration_ms)

    def _call(self, system: str, prompt: str, schema: Schema) -> Reply:
        assert self._connection is not None
        config = self.spec.config
        make_call, read_reply = FORMATS[config["api"]]
        schema = schema if self._takes_schemas else None
        call = make_call(config, self._key, system, prompt, schema)
        chosen = {key: config[key] for key in ("temperature",) if key in config} | config.get(
            "parameters", {}
        )
        response = self._connection.request("POST", call.path, call.headers, chosen | call.body)
        if response.status in (400, 422) and schema:
            # Some servers cannot enforce a shape. The prompt asks for it too, and the caller checks.
            reply = self._call(system, prompt, None)
            self._takes_schemas = False
            return reply
        if response.status != 200:
            remedy = _REMEDIES.get(404 if 300 <= response.status < 400 else response.status, "")
            raise EffectError(
                f"the model {self.spec.name} gave {response.complaint(self._world.mask)}",
                remedy,
                is_fatal=bool(remedy),
            )
        try:
            return read_reply(response.json())._replace(duration_ms=response.duration_ms)
        except (LookupError, TypeError, AttributeError):
            said = response.complaint(self._world.mask)
            message = f"the reply of {self.spec.name} is not in the {config['api']} format ({said})"
            raise EffectError(message, "check `api` and base_url") from None
