"""Separates a model's thinking from its answer, where a server leaves both in one text."""

import json
import re
from typing import NamedTuple


class Tags(NamedTuple):
    opening: str
    closing: str
    is_only_for_thinking: bool = True  # If not, an answer may have it, as an element of XML.


_TAGS = (
    Tags("<think>", "</think>"),
    Tags("<thinking>", "</thinking>"),
    Tags("<seed:think>", "</seed:think>"),
    Tags("[THINK]", "[/THINK]"),
    Tags("◁think▷", "◁/think▷"),
    Tags("<|begin_of_thought|>", "<|end_of_thought|>"),
    Tags("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
    Tags("<|channel>thought", "<channel|>"),  # Gemma 4
    Tags("Thinking...\n", "...done thinking.\n", is_only_for_thinking=False),  # `ollama run`
    Tags("<scratchpad>", "</scratchpad>", is_only_for_thinking=False),
    Tags("<thought>", "</thought>", is_only_for_thinking=False),
    Tags("<reasoning>", "</reasoning>", is_only_for_thinking=False),
)
_OPENINGS = {tags.opening.casefold(): tags for tags in _TAGS}
_CLOSINGS = {tags.closing.casefold(): tags for tags in _TAGS}
_ANY_TAG = "|".join(re.escape(tag) for tag in (*_OPENINGS, *_CLOSINGS))
# Code is matched too, so that a tag inside it is passed over.
_CODE_OR_TAG = re.compile(
    rf"(?P<fence>```|~~~).*?(?P=fence)|`[^`\n]*`|(?P<tag>{_ANY_TAG})",
    re.DOTALL | re.IGNORECASE | re.ASCII,
)
# The words after a tag in a sentence about it.
_SPOKEN_OF = re.compile(r" (?:is|and|or|tags?|blocks?|opens|starts|marks|ends|closes)\b")
_LEADS_INTO_A_MENTION = re.compile(r"(?:[^.!?\s] |\s[\"'(]|[“‘*])\Z")  # noqa: RUF001


class SplitText(NamedTuple):
    answer: str
    thinking: str | None = None  # None if the text has none.
    is_unfinished: bool = False  # The text ends in the middle of its thinking.


def split_thinking(text: str) -> SplitText:
    """Take the thinking out of a text. One that has none comes back as it is."""
    if not re.search(_ANY_TAG, text, re.IGNORECASE) or _is_json(text):
        return SplitText(text)
    answer = ""
    thoughts = []
    start = 0  # Of what is not yet in the answer or the thoughts.
    position = 0
    mentioned: set[Tags] = set()
    while True:
        match = _CODE_OR_TAG.search(text, position)
        if match is None:
            break
        position = match.end()
        tag = (match["tag"] or "").casefold()
        if tag in _OPENINGS:
            tags = _OPENINGS[tag]
            if not _opens_thinking(tags, match, start, has_answer=bool(answer)):
                mentioned.add(tags)
                continue
            answer += text[start : match.start()].lstrip()
            closing = _find_closing(tags, text, position)
            if closing is None:
                return SplitText(answer, text[position:].strip(), is_unfinished=True)
            thoughts.append(text[position : closing.start()])
            start = position = closing.end()
        elif tag and not thoughts and _CLOSINGS[tag] not in mentioned and _ends_thinking(match):
            # Some chat templates put the opening tag in the prompt.
            thoughts.append(text[: match.start()])
            start = position
    if not thoughts:
        return SplitText(text)
    thinking = "\n\n".join(thought.strip() for thought in thoughts)
    return SplitText(answer + text[start:].lstrip(), thinking)


def _opens_thinking(tags: Tags, match: re.Match[str], start: int, *, has_answer: bool) -> bool:
    """Return whether an opening tag comes before all of the answer, or at least begins a line."""
    text = match.string
    if _SPOKEN_OF.match(text, match.end()):
        return False
    if not has_answer and not text[start : match.start()].strip():
        return True
    return tags.is_only_for_thinking and text[match.start() - 1] == "\n"


def _find_closing(tags: Tags, text: str, start: int) -> re.Match[str] | None:
    closing = re.compile(rf"(?<!`){re.escape(tags.closing)}", re.IGNORECASE)
    return closing.search(text, start)


def _ends_thinking(match: re.Match[str]) -> bool:
    """Return whether a closing tag with no opening one stands outside any sentence."""
    text = match.string
    before = text[max(match.start() - 2, 0) : match.start()]
    return not _LEADS_INTO_A_MENTION.search(before) and not _SPOKEN_OF.match(text, match.end())


def _is_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
