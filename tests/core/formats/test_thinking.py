"""Which part of a model's text is its thinking."""

import pytest

from syncd.core.formats.thinking import SplitText, split_thinking


@pytest.mark.parametrize(
    "text",
    [
        "<think>Paris?</think>\n\nLyon",
        "\n <THINK>\nParis?\n</THINK>Lyon",
        "<thinking>Paris?</thinking> Lyon",
        "<thought>Paris?</thought>Lyon",
        "<reasoning>Paris?</reasoning>Lyon",
        "<seed:think>Paris?</seed:think>Lyon",
        "[THINK]Paris?[/THINK]Lyon",
        "◁think▷Paris?◁/think▷Lyon",
        "<|channel|>analysis<|message|>Paris?<|channel|>final<|message|>Lyon",
        "Paris?\n</think>\n\nLyon",
        "Paris?</think>Lyon",
        "Thinking...\nParis?\n...done thinking.\n\nLyon",
        "<|channel>thought\nParis?<channel|>Lyon",
        "<scratchpad>Paris?</scratchpad>Lyon",
        "Paris? </think> Lyon",
    ],
)
def test_thinking_is_parted_from_the_answer(text):
    assert split_thinking(text) == SplitText("Lyon", "Paris?")


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<think>a</think>\n<think>b</think>Lyon", "Lyon"),
        ("Well.\n<think>Paris?</think>\nLyon", "Well.\nLyon"),
        ("Lyon\n<think>Paris?</think>", "Lyon\n"),
        ("<think>It ends at `</think>`. Paris?</think>Lyon", "Lyon"),
        ("<think>Paris?</think>End it with </think>.", "End it with </think>."),
        ("<think>An open ``` fence</think>Lyon\n```\na\n```", "Lyon\n```\na\n```"),
        ("<think></think>Lyon", "Lyon"),
    ],
)
def test_only_the_answer_is_left(text, answer):
    assert split_thinking(text).answer == answer


@pytest.mark.parametrize(
    "text",
    [
        " Lyon\n",
        "Models write <think>this</think> first.",
        "Write `<think>`, and then `</think>`.",
        "It ends with </think>\n\nThen comes the answer.",
        'The last tag is "</think>".',
        "<think> tags hold thinking.",
        "<think> and </think> wrap it.",
        "</think> ends it.",
        "Thinking... Lyon, I believe.",
        "Well...done thinking. Lyon",
        "It prints:\nThinking...\nHm.\n...done thinking.\n\nLyon",
        "Like this:\n```\n<think>\nHm.\n</think>\n```\n",
        '{"quote": "Hm.</think>Lyon"}',
        "<review>\n<reasoning>Sound.</reasoning>\n</review>",
    ],
)
def test_an_answer_that_mentions_a_tag_stays_whole(text):
    assert split_thinking(text) == SplitText(text)


def test_thinking_that_is_never_closed_is_unfinished():
    assert split_thinking("<think>Paris, perhaps") == SplitText("", "Paris, perhaps", True)
