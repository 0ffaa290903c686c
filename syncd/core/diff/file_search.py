"""Searches all possible file names for one that a scope allows and others do not.

Each pattern is read as a small automaton, and they are run side by side. A name is fed to them
with each of its parts between two marks, so that `**` is simply any run of characters.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count, product
from typing import NamedTuple

from syncd.core.definitions.scopes import Scope

MAX_STATES = 20_000

_OPEN = "\0"
_CLOSE = "/"
_ANY_TEXT = "**"
# Sets, escapes and odd spellings. Such a pattern is known only to equal itself.
_OPAQUE = re.compile(r"[\[\\\0]|^[#/]?$|^#|^\s|\s$|//|\*\*/$")

_Tokens = tuple[str, ...]
_Positions = frozenset[int]


class Finding(NamedTuple):
    """A file that was sought, or with None, that there may be one."""

    file: str | None


class _Demand(NamedTuple):
    """Patterns that a file must match, and patterns that it must not."""

    matched: frozenset[str]
    unmatched: frozenset[str]


def find_file(inside: Scope, outside: Sequence[Scope]) -> Finding | None:
    """Find a file that `inside` allows and none of `outside` does. None if there surely is none."""
    if any(scope.patterns in (None, inside.patterns) for scope in outside):
        return None
    ways = [_list_ways(inside, allowed=True), *(_list_ways(s, allowed=False) for s in outside)]
    budget = count()
    finding = None
    for demands in product(*ways):
        if next(budget) > MAX_STATES:
            return Finding(None)
        matched = frozenset().union(*(demand.matched for demand in demands))
        unmatched = frozenset().union(*(demand.unmatched for demand in demands))
        found = _search(_Demand(matched, unmatched), budget)
        if found is None:
            continue
        file = found.file
        if file and inside.allows(file) and not any(scope.allows(file) for scope in outside):
            return found
        finding = Finding(None)
    return finding


def _list_ways(scope: Scope, *, allowed: bool) -> list[_Demand]:
    """List the ways for a file to be allowed, or not: one for each pattern that could decide."""
    ways = []
    overruling: set[str] = set()
    for pattern in reversed(scope.list_anchored()):
        is_allowing = not pattern.startswith("!")
        if is_allowing == allowed:
            ways.append(_Demand(frozenset([pattern.removeprefix("!")]), frozenset(overruling)))
        else:
            overruling.add(pattern.removeprefix("!"))
    if not allowed:
        ways.append(_Demand(frozenset(), frozenset(overruling)))
    return ways[::-1]


class _Automata:
    """A demand's patterns, run side by side. An opaque pattern is taken to be no obstacle."""

    def __init__(self, demand: _Demand) -> None:
        self._wanted = _tokenise_all(demand.matched)
        self._patterns = self._wanted + _tokenise_all(demand.unmatched)
        self.alphabet = _choose_alphabet(self._patterns)
        self.start = self.feed([_skip_wildcards(tokens, {0}) for tokens in self._patterns], _OPEN)

    def feed(self, state: Sequence[_Positions], text: str) -> tuple[_Positions, ...]:
        for character in text:
            state = [_advance(*pair, character) for pair in zip(self._patterns, state, strict=True)]
        return tuple(state)

    def is_hopeless(self, state: Sequence[_Positions]) -> bool:
        # Every pattern ends in any text, so a match is never undone.
        wanted = len(self._wanted)
        return not all(state[:wanted]) or any(self._list_matches(state)[wanted:])

    def is_met(self, state: Sequence[_Positions]) -> bool:
        return all(self._list_matches(state)[: len(self._wanted)]) and not self.is_hopeless(state)

    def _list_matches(self, state: Sequence[_Positions]) -> list[bool]:
        return [len(tokens) in at for tokens, at in zip(self._patterns, state, strict=True)]


def _search(demand: _Demand, budget: Iterator[int]) -> Finding | None:
    """Find the shortest name that meets a demand."""
    if demand.matched & demand.unmatched:
        return None
    automata = _Automata(demand)
    waiting = deque([("", automata.start)])
    seen = set()
    while waiting:
        name, state = waiting.popleft()
        if automata.is_hopeless(state):
            continue
        if next(budget) > MAX_STATES:
            return Finding(None)
        moves = [(character, character) for character in automata.alphabet]
        if name and not name.endswith("/"):
            if automata.is_met(automata.feed(state, _CLOSE)):
                return Finding(name)
            moves.append(("/", _CLOSE + _OPEN))
        for character, text in moves:
            following = automata.feed(state, text)
            if (following, character == "/") not in seen:
                seen.add((following, character == "/"))
                waiting.append((name + character, following))
    return None


def _tokenise_all(patterns: frozenset[str]) -> list[_Tokens]:
    return [_tokenise(pattern) for pattern in sorted(patterns) if not _OPAQUE.search(pattern)]


def _tokenise(pattern: str) -> _Tokens:
    is_folder = pattern.endswith("/")
    parts = pattern.removesuffix("/").split("/")
    if len(parts) == 1:
        parts.insert(0, "**")
    if parts[-1] == "**":
        parts[-1] = "*"
    tokens: list[str] = []
    for part in filter(None, parts):
        tokens += [_ANY_TEXT] if part == "**" else [_OPEN, *part, _CLOSE]
    if is_folder:
        tokens.append(_OPEN)
    return (*tokens, _ANY_TEXT)


def _choose_alphabet(patterns: Sequence[_Tokens]) -> list[str]:
    """Return the characters that the patterns name, after one that stands for all the others."""
    named = {token for tokens in patterns for token in tokens}
    candidates = (chr(code) for code in count(ord("x")))
    other = next(letter for letter in candidates if letter.isalpha() and letter not in named)
    return [other, *sorted(named - {_OPEN, _CLOSE, _ANY_TEXT, "*", "?"})]


def _advance(tokens: _Tokens, positions: _Positions, character: str) -> _Positions:
    is_mark = character in (_OPEN, _CLOSE)
    reached = set()
    for position in positions - {len(tokens)}:
        token = tokens[position]
        if token == _ANY_TEXT or (token == "*" and not is_mark):
            reached.add(position)
        elif token == character or (token == "?" and not is_mark):
            reached.add(position + 1)
    return _skip_wildcards(tokens, reached)


def _skip_wildcards(tokens: _Tokens, positions: set[int]) -> _Positions:
    """Add the positions that are reached where a wildcard matches nothing."""
    for position in list(positions):
        while position < len(tokens) and tokens[position] in ("*", _ANY_TEXT):
            position += 1
            positions.add(position)
    return frozenset(positions)
