"""The kinds of change that all definitions share."""

import difflib
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from syncd.base.wording import clipped, one_line, some
from syncd.core.definitions.conditions.implication import not_implied
from syncd.core.definitions.conditions.model import clauses
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.state import same

_LONGEST_VALUE = 80
_PROSE = ("description", "title", "expected_output", "prompt", "impact")


class Difference(NamedTuple):
    text: str
    diff: str | None = None
    weakens: bool = False


def shown(value: object) -> str:
    return clipped(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), _LONGEST_VALUE
    )


def quoted(text: str) -> str:
    return f'"{one_line(text, 160)}"'


def alike(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(alike(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(alike, one, other))
    if isinstance(one, str) and isinstance(other, str):
        return one.split() == other.split()
    return same(one, other)


def prose_change(what: str, old: str, new: str) -> Iterator[Difference]:
    """Wrapping and indenting are formatting."""
    if old.split() != new.split():
        lines = difflib.unified_diff(
            old.strip().splitlines(), new.strip().splitlines(), lineterm="", n=2
        )
        diff = "\n".join("@@" if line.startswith("@@") else line for line in list(lines)[3:])
        yield Difference(f"{what} {'removed' if not new else 'changed' if old else 'added'}", diff)


def field_changes(
    old: Document,
    new: Document,
    owner: str = "",
    defaults: Mapping[str, Any] = {},
    weakening: Collection[str] = (),
    apart_from: Collection[str] = (),
) -> Iterator[Difference]:
    """For keys with no words of their own. An empty list or map says the same as no key."""

    def said(side: Document, key: str) -> Any:
        value = side.get(key, defaults.get(key))
        return None if value in ([], {}) else value

    for key in dict.fromkeys(key for key in (*old, *new) if key not in apart_from):
        was, now = said(old, key), said(new, key)
        what = f"{owner}{key}"
        if alike(was, now):
            continue
        if key in _PROSE and isinstance(was or "", str) and isinstance(now or "", str):
            found = next(prose_change(what, was or "", now or ""), Difference(f"{what} changed"))
        elif any(len(json.dumps(value)) > _LONGEST_VALUE for value in (was, now)):
            texts = (
                ""
                if value is None
                else json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False)
                for value in (was, now)
            )
            found = next(prose_change(what, *texts), Difference(f"{what} changed"))
        elif was is None or now is None:
            found = Difference(
                f"{what} is now {shown(now)}"
                if was is None
                else f"{what} is removed; it was {shown(was)}"
            )
        else:
            before, after = (
                (json.dumps(was), json.dumps(now))
                if shown(was) == shown(now)
                else (shown(was), shown(now))
            )
            found = Difference(f"{what} is now {after}, not {before}")
        yield found._replace(weakens=key in weakening)


def set_changes(
    old: Iterable[str], new: Iterable[str], gained: str, lost: str, loss_weakens: bool = False
) -> Iterator[Difference]:
    """For a list whose order means nothing. `gained` and `lost` start the sentences."""
    before, after = dict.fromkeys(old), dict.fromkeys(new)
    if added := [item for item in after if item not in before]:
        yield Difference(f"{gained} {some(added)}")
    if removed := [item for item in before if item not in after]:
        yield Difference(f"{lost} {some(removed)}", weakens=loss_weakens)


def is_same_condition(old: object, new: object) -> bool:
    before, after = parse_condition(old), parse_condition(new)
    return not not_implied(before, after) and not not_implied(after, before)


def demand_changes(old: object, new: object, owner: str, verb: str) -> Iterator[Difference]:
    """For a condition that holds a walk back, so that asking for less weakens it."""
    before, after = parse_condition(old), parse_condition(new)
    dropped, added = (
        " and ".join(map(str, not_implied(one, by)))
        for one, by in ((before, after), (after, before))
    )
    if dropped:
        kept = set(map(str, clauses(before)))
        others = " and ".join(str(clause) for clause in clauses(after) if str(clause) not in kept)
        instead = f", but {others}" if others else ""
        yield Difference(f"{owner} no longer {verb} {dropped}{instead}", weakens=True)
    elif added:
        yield Difference(f"{owner} now {verb} {added}")


def keyed_changes(
    old: Mapping[str, Document],
    new: Mapping[str, Document],
    noun: str,
    compare: Callable[[Document, Document, str], Iterable[Difference]],
    loss_weakens: bool = False,
) -> Iterator[Difference]:
    """For rows that have names. `compare` gets two rows and the start of its sentences."""
    for name in old:
        if name not in new:
            words = old[name].get("title") or old[name].get("description")
            yield Difference(
                f"{noun} {name} is removed" + (f": {quoted(words)}" if words else ""),
                weakens=loss_weakens,
            )
    for name, row in new.items():
        yield from (
            compare(old[name], row, f"{noun} {name}: ")
            if name in old
            else [Difference(f"{noun} {name} is new")]
        )
