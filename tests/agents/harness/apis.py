"""The four model APIs that the clients speak: the tools in a request, and a streamed reply."""

import json

from tests.agents.harness.actions import Say, Search

INPUT_TOKENS = 200
OUTPUT_TOKENS = 20


def list_tools(body):
    """Return the namespace of each tool that a request offers, by the tool's name."""
    declared = list(body.get("tools") or [])
    for item in body.get("input") or []:
        if isinstance(item, dict):
            declared += item.get("tools") or []  # What a tool search has found.

    offered = {}
    for entry in declared:
        namespace = entry["name"] if entry.get("type") == "namespace" else None
        for tool in entry.get("functionDeclarations") or entry.get("tools") or [entry]:
            name = tool.get("function", tool).get("name", tool.get("type"))
            offered[name] = namespace
    return offered


def stream_reply(route, body, action, number):
    """Return the server-sent events that carry an action."""
    if "/messages" in route:
        return _name_events(_reply_as_anthropic(body, action, number))
    if "/responses" in route:
        return _name_events(_reply_as_responses(action, number))
    if "/chat/completions" in route:
        return f"data: {json.dumps(_reply_as_chat(body, action, number))}\n\ndata: [DONE]\n\n"
    return f"data: {json.dumps(_reply_as_gemini(action))}\n\n"


def reply_at_once(route, body, text):
    """Answer a request that wants no stream. Clients make those for chores, such as a title."""
    if "count" in route:
        return {"input_tokens": INPUT_TOKENS, "totalTokens": INPUT_TOKENS}
    if "/messages" in route:
        content = [{"type": "text", "text": text}]
        return _open_message(body, 0) | {"content": content, "stop_reason": "end_turn"}
    return _reply_as_gemini(Say(text))


def _name_events(events):
    return "".join(
        f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
        for kind, fields in events
    )


def _open_message(body, number):
    return {
        "type": "message",
        "id": f"msg_{number}",
        "model": body["model"],
        "role": "assistant",
        "content": [],
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 0},
    }


def _reply_as_anthropic(body, action, number):
    if isinstance(action, Say):
        reason = "end_turn"
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": action.text}
    else:
        reason = "tool_use"
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": action.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(action.arguments)}
    usage = {"output_tokens": OUTPUT_TOKENS}
    yield "message_start", {"message": _open_message(body, number)}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}


def _reply_as_responses(action, number):
    response = {"id": f"resp_{number}"}
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    yield "response.created", {"response": response}
    yield "response.output_item.done", {"output_index": 0, "item": _build_item(action, number)}
    yield "response.completed", {"response": response | {"usage": usage}}


def _build_item(action, number):
    if isinstance(action, Say):
        content = [{"type": "output_text", "text": action.text}]
        return {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    call = {"call_id": f"call_{number}"}
    if isinstance(action, Search):
        arguments = {"query": action.query, "limit": 20}
        return call | {"type": "tool_search_call", "execution": "client", "arguments": arguments}
    call["name"] = action.tool
    if action.namespace:
        call["namespace"] = action.namespace
    if isinstance(action.arguments, str):
        return call | {"type": "custom_tool_call", "input": action.arguments}
    return call | {"type": "function_call", "arguments": json.dumps(action.arguments)}


def _reply_as_chat(body, action, number):
    delta = {"role": "assistant"}
    if isinstance(action, Say):
        reason = "stop"
        delta["content"] = action.text
    else:
        reason = "tool_calls"
        function = {"name": action.tool, "arguments": json.dumps(action.arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta["tool_calls"] = [call]
    return {
        "object": "chat.completion.chunk",
        "id": f"chat_{number}",
        "created": 0,
        "model": body["model"],
        "choices": [{"index": 0, "delta": delta, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _reply_as_gemini(action):
    if isinstance(action, Say):
        part = {"text": action.text}
    else:
        part = {"functionCall": {"name": action.tool, "args": action.arguments}}
    return {
        "candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}],
        "usageMetadata": {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }
