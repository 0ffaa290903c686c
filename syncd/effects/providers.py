"""The OpenAI and Anthropic formats: what to send, and what a reply says."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

_TOOL = "answer"
_ANTHROPIC_MAX_TOKENS = 4096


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


class Call(NamedTuple):
    path: str
    headers: dict[str, str]
    body: dict[str, Any]


Schema = Mapping[str, Any] | None


def openai_call(
    config: Mapping[str, Any], key: str | None, system: str, prompt: str, schema: Schema
) -> Call:
    messages = [{"role": "system", "content": system}] if system else []
    body = {"model": config["model"], "messages": [*messages, {"role": "user", "content": prompt}]}
    if "max_tokens" in config:
        # OpenAI's newer models refuse the old name, and other servers know only that one.
        is_makers = "//api.openai.com/" in config.get("base_url", "//api.openai.com/")
        body["max_completion_tokens" if is_makers else "max_tokens"] = config["max_tokens"]
    if schema:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": _TOOL, "strict": True, "schema": schema},
        }
    return Call("/chat/completions", {"authorization": f"Bearer {key}"} if key else {}, body)


def openai_reply(body: Any) -> Reply:
    choice = body["choices"][0]
    message, usage = choice["message"], body.get("usage") or {}
    content = message.get("content") or ""
    text = (
        "".join(part.get("text", "") for part in content) if isinstance(content, list) else content
    )
    reason = choice.get("finish_reason") or "stop"
    ending = (
        "refused"
        if message.get("refusal")
        else {"stop": "complete", "length": "cut"}.get(reason, str(reason))
    )
    tokens = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    return Reply(_whole(text or message.get("refusal") or ""), *tokens, ending=ending)


def anthropic_call(
    config: Mapping[str, Any], key: str | None, system: str, prompt: str, schema: Schema
) -> Call:
    body = {
        "model": config["model"],
        "max_tokens": config.get("max_tokens", _ANTHROPIC_MAX_TOKENS),
        "messages": [{"role": "user", "content": prompt}],
    } | ({"system": system} if system else {})
    if schema:
        body["tools"] = [
            {"name": _TOOL, "description": "Gives the answer.", "input_schema": schema}
        ]
        body["tool_choice"] = {"type": "tool", "name": _TOOL}
    path = "/messages" if config.get("base_url", "").rstrip("/").endswith("/v1") else "/v1/messages"
    return Call(
        path, {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {}), body
    )


def anthropic_reply(body: Any) -> Reply:
    blocks, usage = body["content"], body.get("usage") or {}
    answers = [
        json.dumps(block["input"])
        for block in blocks
        if block["type"] == "tool_use" and block["name"] == _TOOL
    ]
    text = "".join(answers or (block["text"] for block in blocks if block["type"] == "text"))
    reason = body.get("stop_reason") or "end_turn"
    endings = {"refusal": "refused", "max_tokens": "cut", "model_context_window_exceeded": "cut"}
    is_complete = reason in ("end_turn", "stop_sequence") or (reason == "tool_use" and answers)
    read = _count(usage, "input_tokens")
    if read is not None:
        # This format counts cached input apart.
        read += sum(
            _count(usage, f"cache_{kind}_input_tokens") or 0 for kind in ("read", "creation")
        )
    ending = "complete" if is_complete else endings.get(reason, str(reason))
    return Reply(_whole(text), read, _count(usage, "output_tokens"), ending=ending)


FORMATS = {"openai": (openai_call, openai_reply), "anthropic": (anthropic_call, anthropic_reply)}


def _count(usage: Mapping[str, Any], name: str) -> int | None:
    value = usage.get(name)
    return value if type(value) is int and 0 <= value < 10**12 else None


def _whole(text: str) -> str:
    """JSON can hold half of a surrogate pair, and a file cannot."""
    return text.encode(errors="replace").decode()
