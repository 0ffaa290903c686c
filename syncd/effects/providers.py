"""The OpenAI and Anthropic APIs: what to send, and what a reply says."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from syncd.effects import messages
from syncd.effects.messages import Message, Tool, ToolCall, replace_lone_surrogates

_ANSWER_TOOL = "answer"
# Thinking counts toward the limit. Anthropic's SDK allows at most 21,333 without streaming.
_ANTHROPIC_MAX_TOKENS = 16_000
_TOKENS_THAT_ANY_MODEL_ALLOWS = 4096
_OPENAI_ENDINGS = {"stop": "complete", "length": "cut"}
_ANTHROPIC_ENDINGS = {
    "end_turn": "complete",
    "stop_sequence": "complete",
    "refusal": "refused",
    "max_tokens": "cut",
    "model_context_window_exceeded": "full",
}

ModelConfig = Mapping[str, Any]
Schema = Mapping[str, Any] | None


class Question(NamedTuple):
    system: str
    messages: Sequence[Message]  # The last is the user's.
    schema: Schema = None  # the shape of the JSON to answer with, if any
    tools: Sequence[Tool] = ()


class Reply(NamedTuple):
    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    duration_ms: int = 0
    ending: str = "complete"  # or `refused`, `cut`, `full`, or the API's own word
    thinking: str = ""  # What the API gave apart from the text.
    tool_calls: Sequence[ToolCall] = ()

    @property
    def ends_with_calls(self) -> bool:
        return bool(self.tool_calls) and self.ending in ("tool_calls", "function_call", "tool_use")

    @property
    def tokens(self) -> int | None:
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return self.input_tokens + self.output_tokens


class TokenLimit(NamedTuple):
    """The longest reply, and the field of a request that says so."""

    field: str
    tokens: int


class Request(NamedTuple):
    path: str
    headers: dict[str, str]
    body: dict[str, Any]


class Provider(NamedTuple):
    """A kind of API, as `api` names it in a model's configuration."""

    default_url: str
    build_request: Callable[[ModelConfig, str | None, Question], Request]
    read_reply: Callable[[Any], Reply]
    # The ways to limit a reply. If a server objects to the first, it gets the second.
    list_limits: Callable[[ModelConfig], list[TokenLimit]]


def _find_max_tokens(config: ModelConfig) -> int | None:
    tokens: int | None = config.get("max_tokens", config.get("parameters", {}).get("max_tokens"))
    return tokens


def _list_openai_limits(config: ModelConfig) -> list[TokenLimit]:
    tokens = _find_max_tokens(config)
    if tokens is None:
        return []
    # OpenAI's reasoning models refuse the old name, and some other servers know only that one.
    new = TokenLimit("max_completion_tokens", tokens)
    if "base_url" not in config or _is_hosted_by_openai(config["base_url"]):
        return [new]
    return [TokenLimit("max_tokens", tokens), new]


def _is_hosted_by_openai(url: str) -> bool:
    """Return whether a URL is of api.openai.com, or of a region such as eu.api.openai.com."""
    try:
        host = urlsplit(url).hostname
    except ValueError:
        return False
    return f".{host}".endswith(".api.openai.com")


def _list_anthropic_limits(config: ModelConfig) -> list[TokenLimit]:
    tokens = _find_max_tokens(config)
    if tokens is not None:
        return [TokenLimit("max_tokens", tokens)]
    # The API wants a limit that is above the budget for thinking.
    thinking = config.get("parameters", {}).get("thinking")
    budget = _read_count(thinking, "budget_tokens") if isinstance(thinking, dict) else None
    least = (budget or 0) + _TOKENS_THAT_ANY_MODEL_ALLOWS
    default = max(least, _ANTHROPIC_MAX_TOKENS)
    return [TokenLimit("max_tokens", default), TokenLimit("max_tokens", least)]


def _build_openai_request(config: ModelConfig, key: str | None, question: Question) -> Request:
    written = []
    if question.system:
        written.append({"role": "system", "content": question.system})
    for message in question.messages:
        written += messages.write_openai_message(message)
    body = {"model": config["model"], "messages": written}
    if question.tools:
        body["tools"] = list(map(messages.write_openai_tool, question.tools))
    if question.schema:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": _ANSWER_TOOL, "strict": True, "schema": question.schema},
        }
    headers = {"authorization": f"Bearer {key}"} if key else {}
    return Request("/chat/completions", headers, body)


def _read_openai_reply(body: Any) -> Reply:
    choice = body["choices"][0]
    message = choice["message"]
    content = message.get("content")
    refusal = message.get("refusal") or _join_parts(content, "refusal")
    # Other servers in this format have these three places for thinking.
    thinking = message.get("reasoning_content") or message.get("reasoning")
    if not isinstance(thinking, str):
        thinking = _join_parts(content, "thinking")
    reason = choice.get("finish_reason") or "stop"
    if reason == "stop" and (message.get("tool_calls") or message.get("function_call")):
        reason = "tool_calls"  # A call that was forced ends with `stop`.
    usage = body.get("usage") or {}
    return Reply(
        replace_lone_surrogates(refusal or _read_text(content)),
        input_tokens=_read_count(usage, "prompt_tokens"),
        output_tokens=_read_count(usage, "completion_tokens"),
        ending="refused" if refusal else _OPENAI_ENDINGS.get(reason, str(reason)),
        thinking=replace_lone_surrogates(thinking),
        tool_calls=messages.read_openai_calls(message),
    )


def _read_text(content: Any) -> str:
    """Return the text of content that is null, text or a list of parts."""
    if isinstance(content, list):
        parts = [part for part in content if part.get("type") not in ("thinking", "reasoning")]
        return "".join(part.get("text", "") for part in parts)
    return content or ""


def _join_parts(content: Any, kind: str) -> str:
    if not isinstance(content, list):
        return ""
    return "".join(_read_text(part.get(kind)) for part in content)


def _build_anthropic_request(config: ModelConfig, key: str | None, question: Question) -> Request:
    written = []
    for message in question.messages:
        written += messages.write_anthropic_message(message)
    body = {"model": config["model"], "messages": written}
    if question.tools:
        body["tools"] = list(map(messages.write_anthropic_tool, question.tools))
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
    text = "".join(answers or _list_anthropic_texts(blocks, "text"))
    ending = _read_anthropic_ending(body, has_answer=bool(answers))
    if ending == "refused":
        text = (body.get("stop_details") or {}).get("explanation") or text
    thinking = "\n\n".join(_list_anthropic_texts(blocks, "thinking"))
    usage = body.get("usage") or {}
    return Reply(
        replace_lone_surrogates(text),
        input_tokens=_count_anthropic_input(usage),
        output_tokens=_read_count(usage, "output_tokens"),
        ending=ending,
        thinking=replace_lone_surrogates(thinking),
        tool_calls=messages.read_anthropic_calls(blocks),
    )


def _list_anthropic_texts(blocks: Any, kind: str) -> list[str]:
    return [block[kind] for block in blocks if block["type"] == kind]


def _read_anthropic_ending(body: Any, *, has_answer: bool) -> str:
    """Return why a reply ended. A call of a tool completes it only if that is the answer."""
    reason = body.get("stop_reason") or "end_turn"
    if reason == "end_turn" and any(block["type"] == "tool_use" for block in body["content"]):
        reason = "tool_use"
    if reason == "tool_use" and has_answer:
        return "complete"
    return _ANTHROPIC_ENDINGS.get(reason, str(reason))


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


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1", _build_openai_request, _read_openai_reply, _list_openai_limits
    ),
    "anthropic": Provider(
        "https://api.anthropic.com",
        _build_anthropic_request,
        _read_anthropic_reply,
        _list_anthropic_limits,
    ),
}
