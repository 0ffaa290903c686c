"""Small pieces of the messages that people read."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count
from typing import TypeVar

Fallback = TypeVar("Fallback")


def nearest(word: str, known: Iterable[str]) -> str | None:
    import difflib

    matches = difflib.get_close_matches(word.lower()[:100], list(known), n=1, cutoff=0.65)
    return matches[0] if matches else None


def did_you_mean(word: str, known: Iterable[str], otherwise: Fallback) -> str | Fallback:
    match = nearest(word, known)
    return f"did you mean `{match}`?" if match else otherwise


def counted(number: int, noun: str) -> str:
    """Write a number with its noun: "1 file", "2,000 files"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some(names: Sequence[str], most: int = 8) -> str:
    """List the first few names: "a, b and 3 more"."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def percent(share: float) -> str:
    """Write a share as a percentage, which is never rounded up to all or down to none."""
    if 0 < share < 1:
        share = min(max(share, 0.01), 0.99)
    return f"{share:.0%}"


def points(difference: float) -> str:
    """Write a difference of two pass rates in percentage points, with its sign."""
    # The interval of a few cases can reach past what a pass rate can move.
    difference = min(max(difference, -1), 1)
    rounded = round(difference * 100, 1) + 0.0  # Adding zero turns -0.0 into 0.0.
    return f"{rounded:+.1f}"


def one_line(text: str, most: int = 200) -> str:
    return clipped(" ".join(text.split()), most)


def numbered(name: str, form: str = "{}_{}") -> Iterator[str]:
    """Yield the name itself, and then with each number from 2."""
    return (name if number == 1 else form.format(name, number) for number in count(1))


def free_name(name: str, taken: Container[str], form: str = "{}_{}") -> str:
    return next(candidate for candidate in numbered(name, form) if candidate not in taken)


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0]


def printable(file: str) -> str:
    """Replace what is not text in a file's name. git allows any bytes; JSON and SQLite do not."""
    return file if file.isascii() else file.encode(errors="replace").decode()


def some_files(files: Iterable[str], most: int = 3) -> str:
    """List the first few files, whose names may be any bytes."""
    return some([printable(file) for file in files], most)


def unaccented(words: str) -> str:
    """Lower the case, and drop accents and apostrophes, for making a name."""
    import unicodedata

    letters = unicodedata.normalize("NFKD", words.casefold())
    return "".join(
        letter
        for letter in letters
        if not unicodedata.combining(letter) and letter not in "'\u2019"
    )


def format_second(timestamp: str) -> str:
    """Shorten an ISO timestamp to its date and its time in whole seconds."""
    return timestamp[:19].replace("T", " ")
