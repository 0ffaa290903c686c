"""The text in a reply, its place in a file, and the cases that are held out."""

import tomllib

import pytest

from syncd.core.definitions.instructions.section import SECTION
from syncd.improve.holders import MarkdownHolder, TomlHolder, YamlHolder
from syncd.improve.prompt import Unusable, extract_text
from syncd.improve.split import SuiteCase, split_cases


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("Sure.\r\n```md\r\nNew.\r\n```", "New."),
        ("````\nRun:\n```sh\nls\n```\n````\nDone.", "Run:\n```sh\nls\n```"),
        ("~~~\n```\nls\n```\n~~~", "```\nls\n```"),
        ("<think>\n```\nDraft.\n```\n</think>\n<answer>\n```\nNew.\n```\n</answer>", "New."),
    ],
)
def test_the_text_is_that_of_the_one_fenced_block(reply, text):
    assert extract_text(reply) == text


@pytest.mark.parametrize(
    "reply",
    [
        "New.",
        "```\nOne.\n```\n```\nTwo.\n```",
        "```\nCut sho",
        "```\nCut short.\n\n",
        "````\nRun:\n```\nls\n```",
        "```\nRun:\n```sh\nls\n```\nMore.\n```",
        "```\n\n```",
        "```\n---\nalwaysApply: true\n---\nNew.\n```",
    ],
)
def test_any_other_reply_is_of_no_use(reply):
    with pytest.raises(Unusable):
        extract_text(reply)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "# Top\ndescription: D\ninstructions: Old.  # Why\npriority: 1\n",
            "# Top\ndescription: D\ninstructions: |-  # Why\n  One.\n\n  # Two\npriority: 1\n",
        ),
        (
            "instructions: |\r\n    Old.\r\n# About\r\ndescription: D\r\n",
            "instructions: |\r\n  One.\r\n\r\n  # Two\r\n# About\r\ndescription: D\r\n",
        ),
        ("description: D\n", "description: D\ninstructions: |-\n  One.\n\n  # Two\n"),
    ],
)
def test_yaml_keeps_all_but_its_instructions(old, new):
    assert YamlHolder(old.encode()).rewrite("One.\n\n# Two").decode() == new


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "{}\n",
        "---\r\nglobs: **/*.ts\r\n---\r\n\r\n{}\r\n",
        "<!-- Owner: docs -->\n\n{}\n\n<!-- End -->\n",
        "{}\n\n" + SECTION,
    ],
    ids=["bare", "plain", "front", "comments", "init"],
)
def test_markdown_keeps_all_but_its_instructions(form, encoding):
    holder = MarkdownHolder(form.format("Old.").encode(encoding))
    ending = "\r\n" if "\r" in form else "\n"
    assert holder.text == "Old."
    assert holder.rewrite("One.\nOld.\nTwo.").decode(encoding) == form.format(
        ending.join(["One.", "Old.", "Two."])
    )


def test_a_section_of_syncds_stays_between_its_neighbours():
    holder = MarkdownHolder(f"One.\n\n{SECTION}\nTwo.\n".encode())
    written = holder.rewrite(holder.text.replace("One", "1").replace("Two", "2"))
    assert written.decode() == f"1.\n\n{SECTION}\n2.\n"


def test_toml_keeps_all_but_its_prompt():
    written = TomlHolder(b'# Top\ndescription = "D"\nprompt = "Old."\n', "prompt").rewrite('a\\"""')
    assert written.startswith(b'# Top\ndescription = "D"\n')
    assert tomllib.loads(written.decode())["prompt"] == 'a\\"""\n'


def hold_out(ids):
    return split_cases([SuiteCase(name, name, True) for name in ids]).held_out


def test_the_order_of_the_cases_does_not_change_which_are_held_out():
    assert hold_out("abcdefghi") == hold_out("ihgfedcba")


def test_a_new_case_moves_at_most_one_other():
    for count in range(1, 60):
        before, after = (set(hold_out(map(str, range(n)))) for n in (count, count + 1))
        assert len((before ^ after) - {str(count)}) <= 1


def test_a_case_that_asks_what_a_held_out_one_asks_is_hidden_too():
    assert split_cases([SuiteCase(name, "the same", True) for name in "abc"]).visible == []
