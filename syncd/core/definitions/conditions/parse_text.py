"""Parses the text spelling of a condition. Nothing is evaluated, and the work is linear."""

import re
from functools import lru_cache
from typing import NamedTuple

from syncd.base.replies.core import Value
from syncd.core.definitions.conditions.model import (
    ALWAYS,
    NEVER,
    ORDERINGS,
    Comparison,
    Condition,
    Not,
    join_with_and,
    join_with_or,
)
from syncd.core.definitions.state import KEY, KEY_RULE, is_key, is_number
from syncd.core.formats.scalars import read_plain

MAX_LENGTH = 10_000
MAX_DEPTH = 32

# Atomic groups, since before Python 3.11.5 a possessive repeat of a group can match wrongly.
_TOKEN = re.compile(
    r"""(?P<text>'(?>(?:[^'\\]|\\.)*)'|"(?>(?:[^"\\]|\\.)*)")"""
    r"|(?P<number>[-+]?\.?[0-9](?>(?:[\w.]|(?<=[eE])[-+])*))"
    rf"|(?P<word>{KEY.pattern})"
    r"|(?P<sign>==|!=|<=|>=|&&|\|\||\S)",
    re.DOTALL,
)
_KEYWORDS = frozenset({"and", "or", "not", "in", "exists", "true", "false"})
_HINTS_BY_WRONG_SIGN = {
    "=": "compare with ==",
    "&&": "write `and`",
    "&": "write `and`",
    "||": "write `or`",
    "|": "write `or`",
    "!": "write `not`",
    "'": "this quote is never closed",
    '"': "this quote is never closed",
    **dict.fromkeys("\u2018\u2019\u201c\u201d", "use straight quotes, as in 'text'"),
}
_GENERAL_HINT = "a condition reads like: tests.green and tasks.open > 0"


class ConditionError(Exception):
    """A condition that cannot be parsed.

    `pointer` leads to the fault in a map. `span` is its start and end in a text.
    """

    def __init__(self, message: str, hint: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.span = span
        self.pointer: tuple[str | int, ...] = ()


class _Token(NamedTuple):
    kind: str  # text, number, word, end, or the sign or keyword itself.
    spelling: str
    span: tuple[int, int]


@lru_cache(maxsize=512)
def parse_text(text: str) -> Condition:
    if len(text) > MAX_LENGTH:
        message = f"the condition is longer than {MAX_LENGTH:,} characters"
        raise ConditionError(message, "split it over several keys")
    return _Parser(text).parse()


def find_key_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each key, also in a condition that is not finished."""
    return [token.span for token in _tokenize(text) if token.kind == "word"]


def _tokenize(text: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        kind = str(match.lastgroup)
        spelling = match[0]
        if kind == "sign" or (kind == "word" and spelling.lower() in _KEYWORDS):
            kind = spelling.lower()
        tokens.append(_Token(kind, spelling, match.span()))
        if kind in _HINTS_BY_WRONG_SIGN:
            break  # Parsing stops here, and each further unclosed quote would scan the rest again.
    return [*tokens, _Token("end", "", (len(text), len(text) + 1))]


class _Parser:
    """A recursive-descent parser, in which `or` binds loosest, then `and`, then `not`."""

    def __init__(self, text: str) -> None:
        self._unread = _tokenize(text)[::-1]

    def parse(self) -> Condition:
        condition = self._parse_or(depth=0)
        self._expect("end", "`and`, `or` or the end of the condition")
        return condition

    def _parse_or(self, depth: int) -> Condition:
        parts = [self._parse_and(depth)]
        while self._take("or"):
            parts.append(self._parse_and(depth))
        return join_with_or(parts)

    def _parse_and(self, depth: int) -> Condition:
        parts = [self._parse_clause(depth)]
        while self._take("and"):
            parts.append(self._parse_clause(depth))
        return join_with_and(parts)

    def _parse_clause(self, depth: int) -> Condition:
        if depth > MAX_DEPTH:
            message = f"the condition nests more than {MAX_DEPTH} deep"
            raise ConditionError(message, "flatten it", self._next.span)
        if self._take("not"):
            return Not(self._parse_clause(depth + 1))
        if self._take("("):
            inner = self._parse_or(depth + 1)
            self._expect(")", "`)`", "close the parenthesis")
            return inner
        if self._take("true"):
            return ALWAYS
        if self._take("false"):
            return NEVER
        if self._take("exists"):
            self._expect("(", "`(`", "write exists(key)")
            key = self._parse_key()
            self._expect(")", "`)`", "write exists(key)")
            return Comparison(key, "exists")
        return self._parse_comparison()

    def _parse_comparison(self) -> Condition:
        key = self._parse_key()
        if self._take("=="):
            return Comparison(key, "==", (self._parse_literal(),))
        if self._take("!="):
            return Not(Comparison(key, "==", (self._parse_literal(),)))
        if self._next.kind in ORDERINGS:
            return self._parse_ordering(key)
        if self._take("not"):
            self._expect("in", "`in`", "write: key not in ['a', 'b']")
            return Not(Comparison(key, "in", self._parse_list()))
        if self._take("in"):
            return Comparison(key, "in", self._parse_list())
        return Comparison(key, "==", (True,))

    def _parse_key(self) -> str:
        hint = "a comparison starts with its key, as in tasks.open > 0"
        token = self._expect("word", "a key", hint)
        if not is_key(token.spelling):
            raise ConditionError(f"`{token.spelling}` is reserved", KEY_RULE, token.span)
        return token.spelling

    def _parse_ordering(self, key: str) -> Comparison:
        sign = self._unread.pop().kind
        span = self._next.span
        bound = self._parse_literal()
        if not is_number(bound):
            raise ConditionError(f"`{sign}` takes a number", "compare text with == or `in`", span)
        return Comparison(key, sign, (bound,))

    def _parse_list(self) -> tuple[Value, ...]:
        hint = "write: key in ['a', 'b']"
        opening = self._take("(") or self._expect("[", "a list", hint)
        closing = ")" if opening.kind == "(" else "]"
        values = []
        while not self._take(closing):
            values.append(self._parse_literal())
            if self._next.kind != closing:
                self._expect(",", f"`,` or `{closing}`", hint)
        return tuple(values)

    def _parse_literal(self) -> Value:
        token = self._next
        value = _read_literal(token)
        if value is not None:
            self._unread.pop()
            return value
        hint = "a key is compared with true, false, a number or 'quoted text'"
        if token.kind in ("word", "number"):
            hint = (
                f"if this is text, quote it: '{token.spelling}'; "
                "a key cannot be compared with another key"
            )
        raise self._refuse_next("a value", hint)

    @property
    def _next(self) -> _Token:
        return self._unread[-1]

    def _take(self, kind: str) -> _Token | None:
        """Consume the next token if it is of this kind."""
        return self._unread.pop() if self._next.kind == kind else None

    def _expect(self, kind: str, wanted: str, hint: str = _GENERAL_HINT) -> _Token:
        token = self._take(kind)
        if token is None:
            raise self._refuse_next(wanted, hint)
        return token

    def _refuse_next(self, wanted: str, hint: str) -> ConditionError:
        token = self._next
        found = "the condition ends" if token.kind == "end" else f"found `{token.spelling}`"
        hint = _HINTS_BY_WRONG_SIGN.get(token.kind, hint)
        return ConditionError(f"expected {wanted}, but {found}", hint, token.span)


def _read_literal(token: _Token) -> Value | None:
    if token.kind in ("true", "false"):
        return token.kind == "true"
    if token.kind == "text":
        return re.sub(r"""\\([\\'"])""", r"\1", token.spelling[1:-1])
    if token.kind == "number":
        number = read_plain(token.spelling)
        return number if is_number(number) else None
    return None
