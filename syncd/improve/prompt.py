"""What the proposer is told, and the new text in its reply."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt

from syncd.base.replies.evals import Run
from syncd.base.wording import clipped
from syncd.core.formats.fences import choose_fence
from syncd.core.formats.front_matter import read_front_matter
from syncd.core.formats.text import normalize_line_ends
from syncd.core.formats.thinking import split_thinking

_LONGEST_PIECE = 2_000
_MOST_COMMENTS = 30
_CHARACTERS_IN_A_TOKEN = 4

_OPENING = """\
You are improving the instructions that an AI model or agent works by. Below are the instructions, \
and tasks on which it failed while it followed them.

The instructions to rewrite:"""
_REQUEST = """\
Work out what the failures have in common, and rewrite the instructions so that it does not happen \
again. They will be tested on tasks that you have not seen, so state general rules, and do not \
copy these tasks or their answers. Keep what is not at fault. Add no front matter.

Reply with the whole new text in exactly one fenced block, and with no other. Open and close it \
with a line of {length} backticks, so that it can hold shorter fences."""


class Unusable(Exception):
    """A candidate that cannot be tried. The message says why."""


class Example(NamedTuple):
    """A failing run, with what the subject was asked and what it did."""

    run: Run
    task: str
    expected: str
    actions: str
    output: str


class Briefing(NamedTuple):
    """All that reaches the proposer."""

    text: str
    other_texts: Sequence[str]  # Of the suite's other directives.
    examples: Sequence[Example]
    feedback: Mapping[str, Sequence[str]]  # By case.
    setbacks: Sequence[str]  # What became of the candidates that were not kept.


def write_prompt(briefing: Briefing) -> str:
    fence = choose_fence(briefing.text, shortest=4)
    pieces = [_OPENING, f"{fence}\n{briefing.text}\n{fence}"]
    pieces += [_tag("other_instructions_that_stay", text) for text in briefing.other_texts]
    for example in briefing.examples:
        comments = briefing.feedback.get(example.run["case"], ())
        pieces.append("\n".join(["<failure>", *_describe(example, comments), "</failure>"]))

    shown = {example.run["case"] for example in briefing.examples}
    other_comments = [
        comment
        for case, comments in briefing.feedback.items()
        if case not in shown
        for comment in comments
    ]
    pieces += [_tag("feedback_on_another_task", text) for text in other_comments[-_MOST_COMMENTS:]]
    pieces += [_tag("earlier_try", setback) for setback in briefing.setbacks]
    return "\n\n".join([*pieces, _REQUEST.format(length=len(fence))])


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text) / _CHARACTERS_IN_A_TOKEN)


def extract_text(reply: str) -> str:
    """Return the text of a reply's one fenced block. Raises Unusable."""
    answer = normalize_line_ends(split_thinking(reply).answer) + "\n"
    tokens = MarkdownIt("commonmark", {"html": False}).parse(answer)
    blocks = [token for token in tokens if token.type == "fence"]
    if not blocks:
        raise Unusable("the reply has no fenced block")
    if len(blocks) > 1:
        raise Unusable(f"the reply has {len(blocks)} fenced blocks")
    [block] = blocks
    start, end = block.map or (0, 0)
    if block.content.count("\n") != end - start - 2:
        raise Unusable("the reply's fenced block is never closed")
    text = block.content.rstrip().lstrip("\n")
    if not text:
        raise Unusable("the reply's fenced block is empty")
    if read_front_matter(text).is_present:
        raise Unusable("the new text has front matter")
    return text


def _describe(example: Example, comments: Sequence[str]) -> Iterator[str]:
    yield _tag("task", example.task)
    if example.expected:
        yield _tag("expected", example.expected)
    if example.actions:
        yield _tag("tool_calls", example.actions)
    yield _tag("output", example.output)
    for result in example.run["assertion_results"]:
        if result["passed"] is False:
            yield _tag("failed_check", f"{result['text']}: {result['evidence']}")
    for comment in comments:
        yield _tag("feedback", comment)


def _tag(name: str, text: str) -> str:
    return f"<{name}>{clipped(text.strip(), _LONGEST_PIECE)}</{name}>"
