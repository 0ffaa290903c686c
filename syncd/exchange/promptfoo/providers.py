"""Converts promptfoo's providers to models, as .syncd.yaml has them."""

import re
from typing import Any, NamedTuple

from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.variables import find_variables
from syncd.core.formats.schema import check_schema
from syncd.exchange.problems import Unconvertible, quote
from syncd.exchange.promptfoo.source import Source, as_list, is_code, is_file, require_map

_ADD_BY_HAND = "add it under `models` in .syncd.yaml, or give the suite a `command` as its subject"
_CALLS_ARE_NO_OUTPUT = "a call is no part of the output here; test it with `tool_used`"
_SERVICES: dict[str, Document] = {
    "openai": {"api": "openai"},
    "anthropic": {"api": "anthropic"},
    "ollama": {"api": "openai", "base_url": "http://localhost:11434/v1"},
    "openrouter": {
        "api": "openai",
        "base_url": "https://openrouter.ai/api/v1",
        "api_key_env": "OPENROUTER_API_KEY",
    },
}
_CHAT_KINDS = ("chat", "messages", "responses", "completion")
_OTHER_KINDS = re.compile(
    r"(?:assistant|agents|chatkit|codex|claude-agent|claude-code|embedding|image|moderation"
    r"|realtime|transcription|video)"
)
_SETTINGS = {
    "apiBaseUrl": "base_url",
    "apiKeyEnvar": "api_key_env",
    "temperature": "temperature",
    "max_tokens": "max_tokens",
    "max_completion_tokens": "max_tokens",
    "max_output_tokens": "max_tokens",
}
# These go into the body of a request as they are.
_PARAMETERS = (
    "top_p",
    "top_k",
    "seed",
    "stop",
    "stop_sequences",
    "frequency_penalty",
    "presence_penalty",
    "reasoning_effort",
    "response_format",
    "thinking",
    "tools",
    "tool_choice",
    "functions",
    "function_call",
)


class Provider(NamedTuple):
    name: str
    model: Document
    transform: Any = None  # Code that changes each output before it is tested.


def read_providers(source: Source) -> list[Provider]:
    providers = []
    written = source.config.get("providers", source.config.get("targets"))
    for number, entry in enumerate(as_list(written), 1):
        record = f"provider {number}"
        with source.reporting(record):
            is_list_file = is_file(entry) and not is_code(entry)
            for item in as_list(source.load(entry)) if is_list_file else [entry]:
                with source.reporting(record):
                    providers.append(convert_provider(source, item))
    return providers


def convert_provider(source: Source, entry: Any) -> Provider:
    fields = {"id": entry} if isinstance(entry, str) else require_map(source.load(entry), "it")
    if "id" not in fields and len(fields) == 1:
        [(provider_id, options)] = fields.items()
        fields = require_map(options, "it") | {"id": provider_id}
    model = _read_id(source, str(fields.get("id")))
    source.skip_others(fields, ("id", "label", "config", "transform"), "providers.")
    config = require_map(fields.get("config"), "`config`")
    if "api" in model:
        model |= _read_config(source, config)
    else:
        source.skip_others(config, (), "providers.config.")
    problems = check_schema("config", {"format": 1, "models": {"m": model}})
    if problems:
        raise Unconvertible(f"{problems[0].pointer[-1]}: {problems[0].message}", _ADD_BY_HAND)
    label = str(fields.get("label") or model.get("model", "echo"))
    name = re.sub(r"[^a-z0-9._-]+", "-", label.lower()).strip("-._")[:60]
    return Provider(name or "model", model, fields.get("transform"))


def _read_id(source: Source, provider_id: str) -> Document:
    if provider_id == "echo":
        return {"command": ["cat"]}
    service, _, name = provider_id.partition(":")
    kind, _, rest = name.partition(":")
    if kind in _CHAT_KINDS:
        name = rest
    is_other_kind = service in ("openai", "anthropic", "ollama") and _OTHER_KINDS.match(kind)
    if service not in _SERVICES or not name or is_other_kind:
        # A URL may hold a key.
        shown = service if provider_id.startswith(("http", "ws")) else provider_id
        raise Unconvertible(f"syncd has no provider {quote(shown)}", _ADD_BY_HAND)
    if kind in ("responses", "completion"):
        source.skip(f"{service}:{kind}", "syncd calls the model through the chat API")
    return _SERVICES[service] | {"model": name}


def _read_config(source: Source, config: Document) -> Document:
    if "apiKey" in config:
        source.skip("providers.config.apiKey", "a key is never copied; set `api_key_env`")
    source.skip_others(config, (*_SETTINGS, *_PARAMETERS), "providers.config.")
    model = {ours: config[theirs] for theirs, ours in _SETTINGS.items() if theirs in config}
    parameters = {key: source.load(config[key]) for key in _PARAMETERS if key in config}
    if isinstance(parameters.get("tools"), list):
        loaded = [as_list(source.load(tool)) for tool in parameters["tools"]]
        parameters["tools"] = [tool for tools in loaded for tool in tools]
    for key in ("tools", "functions"):
        if key in parameters:
            source.skip(f"calls of providers.config.{key}", _CALLS_ARE_NO_OUTPUT)
    if parameters:
        model["parameters"] = parameters
    names = list(find_variables(model))
    if names:
        message = f"its settings have {{{{{names[0]}}}}}, and a model is the same for every case"
        raise Unconvertible(message, _ADD_BY_HAND)
    return model
