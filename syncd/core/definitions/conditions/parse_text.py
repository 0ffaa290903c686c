"""Parses the text spelling of a condition. Nothing is evaluated, and the work is linear in the text."""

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
    all_of,
    any_of,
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
_MISTAKES = {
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


class ConditionError(Exception):
    """`pointer` leads into a map condition; `span` is the stretch of a text condition that is at fault."""

    def __init__(self, message: str, hint: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.span = span
        self.pointer: tuple[str | int, ...] = ()


class _Token(NamedTuple):
    kind: str  # text, number, word, end, or the sign or keyword itself
    spelling: str
    span: tuple[int, int]


@lru_cache(maxsize=512)
def parse_text(text: str) -> Condition:
    if len(text) > MAX_LENGTH:
        raise ConditionError(
            f"the condition is longer than {MAX_LENGTH:,} characters", "split it over several keys"
        )
    parser = _Parser(text)
    condition = parser.alternatives(0)
    parser.expect("end", "`and`, `or` or the end of the condition")
    return condition


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        kind, spelling = str(match.lastgroup), match.group()
        if kind == "sign" or (kind == "word" and spelling.lower() in _KEYWORDS):
            kind = spelling.lower()
        tokens.append(_Token(kind, spelling, match.span()))
        if kind in _MISTAKES:
            break  # Parsing stops here, and each further unclosed quote would scan the rest again.
    return [*tokens, _Token("end", "", (len(text), len(text) + 1))]


class _Parser:
    def __init__(self, text: str) -> None:
        self._waiting = _tokens(text)[::-1]

    @property
    def _ahead(self) -> _Token:
        return self._waiting[-1]

    def _take(self, *kinds: str) -> _Token | None:
        return self._waiting.pop() if self._ahead.kind in kinds else None

    def expect(self, kind: str, wanted: str, hint: str = "") -> _Token:
        if token := self._take(kind):
            return token
        raise self._unexpected(wanted, hint)

    def _unexpected(self, wanted: str, hint: str = "") -> ConditionError:
        token = self._ahead
        found = "the condition ends" if token.kind == "end" else f"found `{token.spelling}`"
        hint = (
            _MISTAKES.get(token.kind)
            or hint
            or "a condition reads like: tests.green and tasks.open > 0"
        )
        return ConditionError(f"expected {wanted}, but {found}", hint, token.span)

    def alternatives(self, depth: int) -> Condition:
        parts = [self._conjunction(depth)]
        while self._take("or"):
            parts.append(self._conjunction(depth))
        return any_of(parts)

    def _conjunction(self, depth: int) -> Condition:
        parts = [self._clause(depth)]
        while self._take("and"):
            parts.append(self._clause(depth))
        return all_of(parts)

    def _clause(self, depth: int) -> Condition:
        if depth > MAX_DEPTH:
            raise ConditionError(
                f"the condition nests more than {MAX_DEPTH} deep", "flatten it", self._ahead.span
            )
        if self._take("not"):
            return Not(self._clause(depth + 1))
        if self._take("("):
            inner = self.alternatives(depth + 1)
            self.expect(")", "`)`", "close the parenthesis")
            return inner
        if constant := self._take("true", "false"):
            return ALWAYS if constant.kind == "true" else NEVER
        if self._take("exists"):
            self.expect("(", "`(`", "write exists(key)")
            key = self._key()
            self.expect(")", "`)`", "write exists(key)")
            return Comparison(key, "exists")
        return self._comparison(self._key())

    def _key(self) -> str:
        token = self.expect(
            "word", "a key", "a comparison starts with its key, as in tasks.open > 0"
        )
        if not is_key(token.spelling):
            raise ConditionError(f"`{token.spelling}` is reserved", KEY_RULE, token.span)
        return token.spelling

    def _comparison(self, key: str) -> Condition:
        if sign := self._take("==", "!="):
            equal = Comparison(key, "==", (self._literal(),))
            return equal if sign.kind == "==" else Not(equal)
        if sign := self._take(*ORDERINGS):
            span = self._ahead.span
            if not is_number(bound := self._literal()):
                raise ConditionError(
                    f"`{sign.kind}` takes a number", "compare text with == or `in`", span
                )
            return Comparison(key, sign.kind, (bound,))
        if self._take("not"):
            self.expect("in", "`in`", "write: key not in ['a', 'b']")
            return Not(Comparison(key, "in", self._list()))
        if self._take("in"):
            return Comparison(key, "in", self._list())
        return Comparison(key, "==", (True,))

    def _list(self) -> tuple[Value, ...]:
        opening = self._take("(") or self.expect("[", "a list", "write: key in ['a', 'b']")
        closing = ")" if opening.kind == "(" else "]"
        values = []
        while not self._take(closing):
            values.append(self._literal())
            if self._ahead.kind != closing:
                self.expect(",", f"`,` or `{closing}`", "write: key in ['a', 'b']")
        return tuple(values)

    def _literal(self) -> Value:
        if token := self._take("true", "false"):
            return token.kind == "true"
        if token := self._take("text"):
            return re.sub(r"""\\([\\'"])""", r"\1", token.spelling[1:-1])
        token = self._ahead
        number = read_plain(token.spelling) if token.kind == "number" else None
        if number is not None and is_number(number):
            self._waiting.pop()
            return number
        hint = "a key is compared with true, false, a number or 'quoted text'"
        if token.kind in ("word", "number"):
            hint = f"if this is text, quote it: '{token.spelling}'; a key cannot be compared with another key"
        raise self._unexpected("a value", hint)
