"""A conversation with a model, and the tools in it, in the OpenAI and Anthropic formats."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

# Both APIs want a result for each call before the conversation goes on.
_NOT_RUN = "The call was recorded. It has no result."
_NO_PARAMETERS = {"type": "object", "properties": {}}

Json = dict[str, Any]
Tool = Mapping[str, Any]  # Its `name`, and perhaps a `description` and `parameters`.


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Json


class Message(NamedTuple):
    role: str  # `user` or `assistant`
    text: str
    tool_calls: Sequence[ToolCall] = ()


def format_messages(messages: Sequence[Message]) -> str:
    """Write a conversation for a command to read."""
    listed = [{"role": message.role, "content": message.text} for message in messages]
    return json.dumps(listed, ensure_ascii=False)


def write_openai_tool(tool: Tool) -> Json:
    return {"type": "function", "function": {"parameters": _NO_PARAMETERS, **tool}}


def write_anthropic_tool(tool: Tool) -> Json:
    written = {key: value for key, value in tool.items() if key != "parameters"}
    return written | {"input_schema": tool.get("parameters", _NO_PARAMETERS)}


def write_openai_message(message: Message) -> list[Json]:
    if not message.tool_calls:
        return [{"role": message.role, "content": message.text}]
    calls = []
    results = []
    for call in message.tool_calls:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        calls.append({"id": call.id, "type": "function", "function": function})
        results.append({"role": "tool", "tool_call_id": call.id, "content": _NOT_RUN})
    return [{"role": message.role, "content": message.text or None, "tool_calls": calls}, *results]


def write_anthropic_message(message: Message) -> list[Json]:
    if not message.tool_calls:
        return [{"role": message.role, "content": message.text}]
    blocks: list[Json] = []
    if message.text.strip():
        blocks.append({"type": "text", "text": message.text})
    results = []
    for call in message.tool_calls:
        blocks.append(
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        )
        results.append({"type": "tool_result", "tool_use_id": call.id, "content": _NOT_RUN})
    return [{"role": message.role, "content": blocks}, {"role": "user", "content": results}]


def read_openai_calls(message: Any) -> list[ToolCall]:
    calls = message.get("tool_calls") or []
    if not calls and message.get("function_call"):
        calls = [{"function": message["function_call"]}]  # The older form.
    written = []
    for call in calls:
        function = call.get("function") or {}
        written.append((call.get("id"), function.get("name"), function.get("arguments")))
    return _build_calls(written)


def read_anthropic_calls(blocks: Any) -> list[ToolCall]:
    uses = [block for block in blocks if block["type"] == "tool_use"]
    return _build_calls([(use.get("id"), use.get("name"), use.get("input")) for use in uses])


def replace_lone_surrogates(text: str) -> str:
    # JSON can hold half of a surrogate pair, and a file cannot.
    return text.encode(errors="replace").decode()


def _build_calls(written: list[tuple[Any, Any, Any]]) -> list[ToolCall]:
    """Build calls from their ids, names and arguments. Empty unless every one has a name."""
    calls = []
    for number, (call_id, name, arguments) in enumerate(written, 1):
        if not name or not isinstance(name, str):
            return []
        call_id = replace_lone_surrogates(str(call_id or f"call_{number}"))
        calls.append(ToolCall(call_id, replace_lone_surrogates(name), _read_arguments(arguments)))
    return calls


def _read_arguments(written: Any) -> Json:
    """Read arguments. A model may write what is no JSON object, and that is kept as `text`."""
    if not written:
        return {}
    text = written if isinstance(written, str) else json.dumps(written)
    try:
        storable = json.dumps(json.loads(text), ensure_ascii=False, allow_nan=False)
        arguments = json.loads(replace_lone_surrogates(storable))
    except (ValueError, RecursionError):
        arguments = None
    return arguments if isinstance(arguments, dict) else {"text": replace_lone_surrogates(text)}
