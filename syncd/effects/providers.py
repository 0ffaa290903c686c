"""The OpenAI and Anthropic APIs: what to send, and what a reply says."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

_ANSWER_TOOL = "answer"
_ANTHROPIC_MAX_TOKENS = 4096
_OPENAI_ENDINGS = {"stop": "complete", "length": "cut"}
_ANTHROPIC_ENDINGS = {
    "end_turn": "complete",
    "stop_sequence": "complete",
    "refusal": "refused",
    "max_tokens": "cut",
    "model_context_window_exceeded": "cut",
}

ModelConfig = Mapping[str, Any]
Schema = Mapping[str, Any] | None


class Question(NamedTuple):
    system: str
    prompt: str
    schema: Schema  # the shape of the JSON to answer with, if any


class Reply(NamedTuple):
    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    duration_ms: int = 0
    ending: str = "complete"  # or `refused`, `cut`, or the API's own word

    @property
    def tokens(self) -> int | None:
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return self.input_tokens + self.output_tokens


class Request(NamedTuple):
    path: str
    headers: dict[str, str]
    body: dict[str, Any]


class Provider(NamedTuple):
    """A kind of API, as `api` names it in a model's configuration."""

    default_url: str
    build_request: Callable[[ModelConfig, str | None, Question], Request]
    read_reply: Callable[[Any], Reply]


def _build_openai_request(config: ModelConfig, key: str | None, question: Question) -> Request:
    messages = []
    if question.system:
        messages.append({"role": "system", "content": question.system})
    messages.append({"role": "user", "content": question.prompt})
    body = {"model": config["model"], "messages": messages}
    if "max_tokens" in config:
        # OpenAI's newer models refuse the old name, and other servers know only that one.
        is_openai = "base_url" not in config or "//api.openai.com/" in config["base_url"]
        body["max_completion_tokens" if is_openai else "max_tokens"] = config["max_tokens"]
    if question.schema:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": _ANSWER_TOOL, "strict": True, "schema": question.schema},
        }
    headers = {"authorization": f"Bearer {key}"} if key else {}
    return Request("/chat/completions", headers, body)


def _read_openai_reply(body: Any) -> Reply:
    choice = body["choices"][0]
    text = choice["message"].get("content") or ""
    if isinstance(text, list):
        text = "".join(part.get("text", "") for part in text)
    refusal = choice["message"].get("refusal")
    reason = choice.get("finish_reason") or "stop"
    usage = body.get("usage") or {}
    return Reply(
        _replace_lone_surrogates(text or refusal or ""),
        input_tokens=_read_count(usage, "prompt_tokens"),
        output_tokens=_read_count(usage, "completion_tokens"),
        ending="refused" if refusal else _OPENAI_ENDINGS.get(reason, str(reason)),
    )


def _build_anthropic_request(config: ModelConfig, key: str | None, question: Question) -> Request:
    body = {
        "model": config["model"],
        "max_tokens": config.get("max_tokens", _ANTHROPIC_MAX_TOKENS),
        "messages": [{"role": "user", "content": question.prompt}],
    }
    if question.system:
        body["system"] = question.system
    if question.schema:
        tool = {
            "name": _ANSWER_TOOL,
            "description": "Gives the answer.",
            "input_schema": question.schema,
        }
        body["tools"] = [tool]
        body["tool_choice"] = {"type": "tool", "name": _ANSWER_TOOL}
    headers = {"anthropic-version": "2023-06-01"}
    if key:
        headers["x-api-key"] = key
    url_has_version = config.get("base_url", "").rstrip("/").endswith("/v1")
    return Request("/messages" if url_has_version else "/v1/messages", headers, body)


def _read_anthropic_reply(body: Any) -> Reply:
    blocks = body["content"]
    answers = [
        json.dumps(block["input"])
        for block in blocks
        if block["type"] == "tool_use" and block["name"] == _ANSWER_TOOL
    ]
    texts = answers or [block["text"] for block in blocks if block["type"] == "text"]
    reason = body.get("stop_reason") or "end_turn"
    has_answered = reason == "tool_use" and bool(answers)
    usage = body.get("usage") or {}
    return Reply(
        _replace_lone_surrogates("".join(texts)),
        input_tokens=_count_anthropic_input(usage),
        output_tokens=_read_count(usage, "output_tokens"),
        ending="complete" if has_answered else _ANTHROPIC_ENDINGS.get(reason, str(reason)),
    )


def _count_anthropic_input(usage: Mapping[str, Any]) -> int | None:
    """Return all the input tokens. This API counts the cached ones apart."""
    uncached = _read_count(usage, "input_tokens")
    if uncached is None:
        return None
    read_from_cache = _read_count(usage, "cache_read_input_tokens") or 0
    written_to_cache = _read_count(usage, "cache_creation_input_tokens") or 0
    return uncached + read_from_cache + written_to_cache


def _read_count(usage: Mapping[str, Any], name: str) -> int | None:
    value = usage.get(name)
    return value if type(value) is int and 0 <= value < 10**12 else None


def _replace_lone_surrogates(text: str) -> str:
    # JSON can hold half of a surrogate pair, and a file cannot.
    return text.encode(errors="replace").decode()


PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", _build_openai_request, _read_openai_reply),
    "anthropic": Provider(
        "https://api.anthropic.com", _build_anthropic_request, _read_anthropic_reply
    ),
}
