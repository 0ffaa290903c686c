"""The shapes of a command's words, one of which holds the mark."""

import re
from collections.abc import Sequence

MARK = "\0"  # Stands for the value. No argument can hold it.
ASSIGNMENT = re.compile(r"([^\s=\0-][^\s=\0]*)=")

Words = Sequence[str]


def split_at_mark(words: Words) -> tuple[list[str], str, list[str]]:
    index = next(index for index, word in enumerate(words) if MARK in word)
    return list(words[:index]), words[index], list(words[index + 1 :])


def is_option(word: str) -> bool:
    return word.startswith(("-", "+"))


def is_in_phrase(words: Words) -> bool:
    _, marked, _ = split_at_mark(words)
    return bool(re.search(r"[\s;|(`'\"]", marked))
