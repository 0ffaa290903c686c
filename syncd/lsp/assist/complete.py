"""Lists what may be typed at the cursor."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from syncd.base.replies.value import Value
from syncd.core.definitions.documents import select_text
from syncd.core.definitions.state import format_literal
from syncd.core.definitions.templates import format_as_text
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.yaml.inline import format_inline
from syncd.core.symbols.routes import REPORTS_ROUTE
from syncd.lsp.assist.conditions import find_awaited
from syncd.lsp.assist.cursor import Cursor, compile_match, format_route
from syncd.lsp.assist.facts import Facts
from syncd.lsp.assist.names import list_names, list_near_files

MAX_OFFERS = 100

_WORDS = {
    "key": ("not", "exists("),
    "operator": ("==", "!=", "<", "<=", ">", ">=", "in", "not in", "and", "or"),
    "joiner": ("and", "or"),
}
_FIRING_KEYS = ("trigger.time", "trigger.type", "error.step", "error.message")


class Offer(NamedTuple):
    label: str  # what the typed text is matched against
    kind: str  # `key`, `value`, `keyword`, `state key`, `parameter`, or a kind of name
    text: str  # what is inserted
    span: tuple[int, int]  # in place of this
    description: str = ""  # plain text
    source: tuple[str, str] | None = None  # the definition that has its description
    opening: str = ""  # a quote that was typed, and that the span takes in


def complete(cursor: Cursor, file: str, facts: Facts) -> list[Offer]:
    """List the best offers for a cursor in `file`, each once."""
    offers: dict[tuple[str, str], Offer] = {}
    for offer in _Completer(cursor, file, facts).list_offers():
        offers.setdefault((offer.label, offer.kind), offer)
    best = _keep_matching(offers.values(), cursor.word_before)[:MAX_OFFERS]
    return [_add_description(offer, facts) for offer in best]


def _keep_matching(offers: Iterable[Offer], typed: str) -> list[Offer]:
    """Keep what has the typed letters in order. What has them in a row comes first."""
    typed = typed.lower()
    matches = compile_match(typed)

    def rank(offer: Offer) -> tuple[bool, bool]:
        label = offer.label.lower()
        return not label.startswith(typed), typed not in label

    return sorted((offer for offer in offers if matches(offer.label)), key=rank)


def _add_description(offer: Offer, facts: Facts) -> Offer:
    if offer.source is None:
        return offer
    kind, name = offer.source
    if offer.kind == "state key":
        parts = [facts.describe_key(kind, name, offer.label), offer.description]
        return offer._replace(description=" ".join(filter(None, parts)))
    return offer._replace(description=facts.describe(kind, name))


class _Completer:
    def __init__(self, cursor: Cursor, file: str, facts: Facts) -> None:
        self._cursor = cursor
        self._file = file
        self._facts = facts

    def list_offers(self) -> Iterator[Offer]:
        cursor = self._cursor
        if cursor.is_in_placeholder:
            yield from self._list_placeholders()
        elif cursor.scalar.role == "key":
            if not cursor.lead:
                yield from self._list_keys(cursor.pointer[:-1])
        else:
            if cursor.scalar.role == "either" and not cursor.lead:
                yield from self._list_keys(cursor.pointer)
            # Under a map's first line, what follows shows that this line is a key too.
            if not cursor.list_keys(cursor.pointer):
                yield from self._list_values()

    def _list_keys(self, parent: KeyPath) -> Iterator[Offer]:
        cursor = self._cursor
        schema = cursor.find_schema(parent)
        present = cursor.list_keys(parent)
        taken = {*present, *(rival for key in present for rival in schema.list_rivals(key))}
        offers = list(self._list_chosen_keys(parent))
        for key in schema.keys:
            offers.append(self._offer(key, "key", cursor.find_schema((*parent, key)).description))
        ending = "" if cursor.is_before_colon or cursor.scalar.quote else ": "
        for offer in offers:
            if offer.label not in taken:
                yield offer._replace(text=offer.text + ending)

    def _list_chosen_keys(self, parent: KeyPath) -> Iterator[Offer]:
        """List the keys of a map whose keys are not the schema's, but the author's."""
        route = format_route(parent)
        if self._cursor.find_schema(parent).has_state_keys:
            yield from self._list_state_keys()
        elif route == REPORTS_ROUTE:
            yield from self._list_names("step")
        elif route == "helpers.*.parameters_mapping":
            helper = self._facts.read("helper", self._cursor.find_value(*parent[:-1], "name"))
            for _, name in select_text(helper, "parameters.*.name"):
                yield self._offer(name, "parameter")

    def _list_values(self) -> Iterator[Offer]:
        cursor = self._cursor
        schema = cursor.find_schema(cursor.pointer)
        if schema.is_condition:
            yield from self._list_in_condition()
            return
        if cursor.lead:
            return
        offers = [self._offer_value(value, schema.description) for value in schema.choices]
        if "key" in schema.definitions:
            offers += self._list_state_keys()
        key = self._find_owning_key()
        if key:
            offers += map(self._offer_value, self._list_known_values(key))
        if cursor.named_kind:
            offers += self._list_names(cursor.named_kind)
        listed = self._list_other_items()
        yield from (offer for offer in offers if offer.label not in listed)

    def _list_other_items(self) -> set[str]:
        """List what a list has already, unless it may have a thing twice, as a walk may."""
        pointer = self._cursor.pointer
        is_in_list = bool(pointer) and isinstance(pointer[-1], int)
        if not is_in_list or pointer[-2:-1] in (("steps",), ("visits",)):
            return set()
        items = self._cursor.select(format_route(pointer))
        return {text for other, text in items.items() if other[:-1] == pointer[:-1]}

    def _find_owning_key(self) -> str | None:
        """Return the state key that the value at the cursor is given to or compared with."""
        pointer = self._cursor.pointer
        for length in range(len(pointer), 0, -1):
            if self._cursor.find_schema(pointer[: length - 1]).has_state_keys:
                inner = format_route(pointer[length:])
                is_value = inner in ("", "eq", "ne", "in.*") and pointer[0] != "reports_state"
                return str(pointer[length - 1]) if is_value else None
        return None

    def _list_in_condition(self) -> Iterator[Offer]:
        cursor = self._cursor
        awaited = find_awaited(cursor.before)
        if awaited.what == "value":
            for value in self._list_known_values(awaited.key):
                yield self._offer_literal(value, awaited.typed)
            return
        if awaited.what == "key":
            yield from self._list_state_keys()
        for word in _WORDS[awaited.what]:
            yield self._offer(word, "keyword")

    def _list_placeholders(self) -> Iterator[Offer]:
        cursor = self._cursor
        offers: Iterable[Offer] = ()
        if cursor.fills_from_state:
            offers = self._list_state_keys()
        elif cursor.kind == "helper" and cursor.pointer[:1] == ("run",):
            names = cursor.select("parameters.*.name").values()
            offers = [self._offer(name, "parameter") for name in names]
        elif "parameters_mapping" in cursor.pointer:
            offers = self._list_mapped_values()
        ending = "" if cursor.after.removeprefix(cursor.word_after).startswith("}") else "}"
        for offer in offers:
            yield offer._replace(text=offer.text + ending)

    def _list_mapped_values(self) -> Iterator[Offer]:
        cursor = self._cursor
        for name in cursor.list_keys(("parameters",)):
            yield self._offer(name, "parameter")
        if "trigger" not in cursor.list_keys(()):
            yield from self._list_state_keys()
            return
        for pointer, name in cursor.select("helpers.*", "helpers.*.name").items():
            if pointer[:2] != cursor.pointer[:2]:
                yield self._offer(name, "helper")._replace(source=("helper", name))
        for key in _FIRING_KEYS:
            yield self._offer(key, "state key")

    def _list_state_keys(self) -> Iterator[Offer]:
        cursor = self._cursor
        if cursor.pointer[:1] == ("trigger",):
            return  # Its condition is on an event's values, and not on a project's state.
        offers: dict[str, Offer] = {}
        near = [self._file, *list_near_files(cursor, self._facts)]
        for occurrence in self._facts.iter_keys(cursor.word_before, near):
            if occurrence.file == self._file and occurrence.start == cursor.word_span[0]:
                continue  # It is the half-typed word itself.
            key = occurrence.symbol.name
            offer = offers.setdefault(key, self._offer(key, "state key"))
            if occurrence.role == "sets" and offer.source is None:
                setter = self._facts.table.files[occurrence.file]
                said = f"Set by {setter.name}."
                offers[key] = offer._replace(source=(setter.kind, setter.name), description=said)
        yield from offers.values()

    def _list_known_values(self, key: str) -> list[Value]:
        return self._facts.list_values(key, list_near_files(self._cursor, self._facts))

    def _list_names(self, kind: str) -> Iterator[Offer]:
        span = self._cursor.word_span
        for name in list_names(kind, self._cursor, self._facts):
            yield Offer(name.text, name.kind, name.text, span, source=name.source)

    def _offer(self, label: str, kind: str, description: str = "") -> Offer:
        return Offer(label, kind, label, self._cursor.word_span, description)

    def _offer_value(self, value: Value, description: str = "") -> Offer:
        offer = self._offer(format_as_text(value), "value", description)
        quote = self._cursor.scalar.quote
        if quote:
            return offer._replace(text=_escape_inside(quote, offer.label))
        return offer._replace(text=format_inline(value))

    def _offer_literal(self, value: Value, typed: str) -> Offer:
        """Offer a value as a condition spells it, in place of what there is of it."""
        cursor = self._cursor
        literal = format_literal(value)
        if cursor.scalar.quote == "'" and isinstance(value, str) and '"' not in value:
            literal = f'"{literal[1:-1]}"'
        opening = typed[:1] if typed.startswith(("'", '"')) else ""
        end = cursor.word_span[1]
        if opening and cursor.after.removeprefix(cursor.word_after).startswith(opening):
            end += 1  # Editors close a quote as it is opened.
        text = _escape_inside(cursor.scalar.quote, literal)
        span = (cursor.offset - len(typed), end)
        return Offer(format_as_text(value), "value", text, span, opening=opening)


def _escape_inside(quote: str, text: str) -> str:
    """Spell text for a place between YAML's quotes."""
    return format_inline(text, quote)[1:-1] if quote else text
