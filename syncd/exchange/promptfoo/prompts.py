"""Reads promptfoo's prompts: texts, files of them, and chats."""

import json
import os
import re
from typing import Any, NamedTuple

from syncd.core.definitions.suites.variables import VARIABLE
from syncd.exchange.problems import Unconvertible, quote
from syncd.exchange.promptfoo.source import (
    DATA_SUFFIXES,
    Source,
    as_list,
    is_code,
    read_data,
    read_text,
)
from syncd.exchange.promptfoo.table import read_rows
from syncd.exchange.promptfoo.templates import require_plain

_SEPARATOR = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)
_FILE_NAME = re.compile(r"[a-z]+://.*|[^\s{}]+\.(?:txt|md|j2|jsonl?|ya?ml|csv)|[^\s{}]*/\*")


class Prompt(NamedTuple):
    text: str
    system: str = ""
    label: str = ""


def read_prompts(source: Source) -> list[Prompt]:
    written = source.config.get("prompts") or ["{{prompt}}"]  # That is promptfoo's default.
    if isinstance(written, dict):
        written = [{"id": name, "label": label} for name, label in written.items()]
    prompts = []
    for number, entry in enumerate(as_list(written), 1):
        record = f"prompt {number}"
        with source.reporting(record):
            label = entry.get("label", "") if isinstance(entry, dict) else ""
            for content in _load_entry(source, entry):
                with source.reporting(record):
                    prompts.append(_convert_prompt(source, content)._replace(label=str(label)))
    return prompts


def _load_entry(source: Source, entry: Any) -> list[Any]:
    """Return the texts or chats that one item of `prompts` stands for."""
    if isinstance(entry, dict):
        source.skip_others(entry, ("id", "raw", "label"), "prompts.")
        entry = entry.get("raw", entry.get("id"))
    if not isinstance(entry, str):
        raise Unconvertible("it is neither text nor a file", "write its text, or file://NAME")
    if entry.startswith("exec:"):
        raise Unconvertible("it is a command, and an import runs none", "write its text")
    if not _FILE_NAME.fullmatch(entry) and not (is_code(entry) and " " not in entry):
        return [entry]
    return [content for file in source.find_files(entry) for content in _read_file(file)]


def _read_file(file: str) -> list[Any]:
    if file.endswith(".txt"):
        return [part.strip() for part in _SEPARATOR.split(read_text(file)) if part.strip()]
    if file.endswith(".jsonl"):
        return [line for line in read_text(file).split("\n") if line.strip()]
    if file.endswith(".csv"):
        rows = read_rows(file)
        if not rows or "prompt" not in rows[0]:
            message = f"{quote(os.path.basename(file))} has no column `prompt`"
            raise Unconvertible(message, "add that heading")
        return [row["prompt"] for row in rows]
    if file.endswith(DATA_SUFFIXES):
        require_plain(read_text(file))  # A loop in it would seem to be bad JSON.
        return [read_data(file)]
    return [read_text(file)]


def _convert_prompt(source: Source, content: Any) -> Prompt:
    require_plain(content)
    chat = _find_chat(content)
    if chat is None:
        if not content.strip():
            raise Unconvertible("it is empty", "write its text")
        return Prompt(content)
    roles = [message.get("role") for message in chat]
    texts = [source.load(message.get("content")) for message in chat]
    is_text = all(isinstance(text, str) and text.strip() for text in texts)
    if roles not in (["user"], ["system", "user"]) or not is_text:
        message = "a chat can have only a system message and a user's message, both of text"
        raise Unconvertible(message, "put examples in the system message, and the rest in `turns`")
    require_plain(texts)
    if len(texts) == 1:
        return Prompt(texts[0])
    system, user = texts
    if VARIABLE.search(system):
        reason = "instructions have no vars, so it is sent at the start of the user's message"
        source.skip("prompts.role: system", reason)
        return Prompt(f"{system}\n\n{user}")
    return Prompt(user, system)


def _find_chat(content: Any) -> list[Any] | None:
    """Return the messages of a chat, or None for plain text."""
    parsed = content
    if isinstance(content, str):
        try:
            parsed = json.loads(content)
        except (ValueError, RecursionError):
            return None
    if isinstance(parsed, list) and parsed and all(isinstance(item, dict) for item in parsed):
        return parsed
    if isinstance(content, str):
        return None
    raise Unconvertible("it is not a list of messages", "write its text in a .txt file")
