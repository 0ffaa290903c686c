"""Small pieces of the messages that people read."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count


def nearest(word: str, known: Iterable[str]) -> str | None:
    import difflib

    matches = difflib.get_close_matches(word.lower()[:100], list(known), n=1, cutoff=0.65)
    return matches[0] if matches else None


def did_you_mean(word: str, known: Iterable[str], otherwise: str) -> str:
    match = nearest(word, known)
    return f"did you mean `{match}`?" if match else otherwise


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some(names: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def percent(share: float) -> str:
    """Never rounded up to all, or down to none."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def points(difference: float) -> str:
    """The interval of a few cases can reach past what a pass rate can move."""
    return f"{round(min(max(difference, -1), 1) * 100, 1) + 0.0:+.1f}"


def one_line(text: str, most: int = 200) -> str:
    return clipped(" ".join(text.split()), most)


def numbered(name: str, form: str = "{}_{}") -> Iterator[str]:
    """The name itself, and then with each number from 2."""
    return (name if number == 1 else form.format(name, number) for number in count(1))


def free_name(name: str, taken: Container[str], form: str = "{}_{}") -> str:
    return next(one for one in numbered(name, form) if one not in taken)


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0]


def printable(file: str) -> str:
    """git allows any bytes in a name; JSON and SQLite do not."""
    return file if file.isascii() else file.encode(errors="replace").decode()


def unaccented(words: str) -> str:
    """In lower case and with no apostrophes, for making a name."""
    import unicodedata

    letters = unicodedata.normalize("NFKD", words.casefold())
    return "".join(
        one for one in letters if not unicodedata.combining(one) and one not in "'\u2019"
    )
