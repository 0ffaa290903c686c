"""Splits text into words, in the same way for the index and for a request.

SQLite's tokenizer finds words between spaces, and stems English. This does what it cannot: it folds
case and accents in every script, and cuts up the scripts that put no spaces between words.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_MOST_WORDS = 48
_SHORTEST_PREFIX = 3
_LONGEST_PREFIX = 6
_PREFIX_WEIGHT = 0.3
_CHARACTER_WEIGHT = 0.3

# Han characters and Hangul syllables, one of which can be a word.
_SYLLABLES = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
# Thai, Lao, Myanmar, Khmer and kana.
_UNSPACED_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff"

# Without their signs, C, C++ and C# would be one word. The sign comes first, for speed.
_PLUS_PLUS = re.compile(r"\+\+(?<=\b[Cc]\+\+)", re.ASCII)
_SHARP = re.compile(r"#(?<=\b[CcFf]#)", re.ASCII)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_UNSPACED = re.compile(f"[{_SYLLABLES}{_UNSPACED_LETTERS}]+")
_SYLLABLE = re.compile(f"[{_SYLLABLES}]")
_WORD = re.compile(r"[0-9a-z\x80-\U0010ffff]+")
# What people leave out as they type: accents, the vowel signs of Hebrew and Arabic, and what is
# not seen, such as a soft hyphen.
_OPTIONAL_MARKS = re.compile(
    "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670"
    "\u200c\u200d\ufe00-\ufe0f]"
)
# Unicode does not split these into a letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i"},
)

_FILLERS = """
    a about all also am an and any are as at be been but by can could d did do does for from had
    has have he her here his how i if in into is it its just ll m me my of on or our please re s
    she should so some t than that the their them then there these they this those to us ve was we
    were what when where which who why will with would you your"""
_FILLER_WORDS = frozenset(_FILLERS.split())


class Term(NamedTuple):
    """One thing to look for."""

    query: str  # In FTS5's syntax.
    weight: float


def prepare_text(text: str) -> str:
    """Rewrite text so that SQLite's tokenizer finds its words."""
    text = _SHARP.sub("sharp ", _PLUS_PLUS.sub("pp ", text))
    if text.isascii():
        return text
    return _NOT_ASCII.sub(lambda run: _prepare_run(run[0]), text)


def list_terms(request: str) -> list[Term]:
    """Turn what the user typed into terms. None of it is taken for FTS5's syntax."""
    words = list(dict.fromkeys(_WORD.findall(prepare_text(request).lower())))
    telling_words = [word for word in words if word not in _FILLER_WORDS]
    terms = []
    for word in (telling_words or words)[:_MOST_WORDS]:
        terms.append(Term(f'"{word}"', _CHARACTER_WEIGHT if _SYLLABLE.fullmatch(word) else 1))
        if len(word) >= _SHORTEST_PREFIX:
            terms.append(Term(f'"{_cut_ending(word)}"*', _PREFIX_WEIGHT))
    return list(dict.fromkeys(terms))


def _cut_ending(word: str) -> str:
    """Keep the prefix that a word shares with its other forms, as only English is stemmed."""
    if not word.isascii() and len(word) > 4:
        word = word[: max(4, len(word) - 2)]
    return word[:_LONGEST_PREFIX]


@lru_cache(maxsize=4096)
def _prepare_run(run: str) -> str:
    decomposed = unicodedata.normalize("NFKD", run).casefold()
    plain = _OPTIONAL_MARKS.sub("", decomposed).translate(_PLAIN_LETTERS)
    composed = unicodedata.normalize("NFC", plain)
    spaced = "".join(map(_space_unless_in_word, composed))
    return _UNSPACED.sub(lambda letters: _split_into_pairs(letters[0]), spaced)


@lru_cache(maxsize=16384)
def _space_unless_in_word(character: str) -> str:
    return character if unicodedata.category(character)[0] in "LNM" else " "


def _split_into_pairs(letters: str) -> str:
    """With no dictionary, each two neighbours count as a word, and so does each syllable."""
    pairs = [first + second for first, second in pairwise(letters)]
    words = pairs + _SYLLABLE.findall(letters) if pairs else [letters]
    return f" {' '.join(words)} "
