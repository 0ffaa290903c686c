"""The kinds of change that all definitions share.

Throughout this package, `prefix` starts each sentence, as in "step build: ".
"""

import difflib
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from syncd.base.wording import clipped, one_line, some
from syncd.core.definitions.conditions.implication import find_unimplied_clauses
from syncd.core.definitions.conditions.model import Condition, split_clauses
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.documents import Document
from syncd.core.formats.scalars import same

_MAX_VALUE_LENGTH = 80
_PROSE_KEYS = ("description", "title", "expected_output", "prompt", "impact")


class Difference(NamedTuple):
    """One change, in a sentence."""

    text: str
    diff: str | None = None  # a unified diff, where the change is too long for the sentence
    weakens: bool = False  # whether less is asked of an agent or of a result


def quote(text: str) -> str:
    return f'"{one_line(text, 160)}"'


def index_by_id(rows: Iterable[Document]) -> dict[str, Document]:
    return {row["id"]: row for row in rows}


def is_same_value(left: Any, right: Any) -> bool:
    """Compare with strict types, and without regard to how text is wrapped."""
    if isinstance(left, dict) and isinstance(right, dict):
        if left.keys() != right.keys():
            return False
        return all(is_same_value(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(is_same_value, left, right))
    if isinstance(left, str) and isinstance(right, str):
        return left.split() == right.split()
    return same(left, right)


def is_same_condition(old: object, new: object) -> bool:
    before = parse_condition(old)
    after = parse_condition(new)
    return not find_unimplied_clauses(before, after) and not find_unimplied_clauses(after, before)


def diff_prose(label: str, old: str, new: str) -> Iterator[Difference]:
    """Compare two texts. Wrapping and indenting are only formatting."""
    if old.split() == new.split():
        return
    if not new:
        verb = "removed"
    elif not old:
        verb = "added"
    else:
        verb = "changed"
    yield Difference(f"{label} {verb}", _unified_diff(old, new))


def diff_fields(
    old: Document,
    new: Document,
    prefix: str = "",
    *,
    defaults: Mapping[str, Any] = {},
    weakening: Collection[str] = (),
    apart_from: Collection[str] = (),
) -> Iterator[Difference]:
    """Compare the keys that have no words of their own. A change to one in `weakening` weakens."""

    def read(document: Document, key: str) -> Any:
        value = document.get(key, defaults.get(key))
        # An empty list or map says the same as no key.
        return None if value in ([], {}) else value

    for key in {**old, **new}:
        if key in apart_from:
            continue
        before = read(old, key)
        after = read(new, key)
        if not is_same_value(before, after):
            difference = _diff_value(f"{prefix}{key}", before, after, is_prose=key in _PROSE_KEYS)
            yield difference._replace(weakens=key in weakening)


def diff_sets(
    old: Iterable[str], new: Iterable[str], gained: str, lost: str, *, loss_weakens: bool = False
) -> Iterator[Difference]:
    """Compare lists whose order means nothing. `gained` and `lost` start the sentences."""
    before = dict.fromkeys(old)
    after = dict.fromkeys(new)
    added = [item for item in after if item not in before]
    removed = [item for item in before if item not in after]
    if added:
        yield Difference(f"{gained} {some(added)}")
    if removed:
        yield Difference(f"{lost} {some(removed)}", weakens=loss_weakens)


def diff_list_fields(
    old: Document, new: Document, verbs: Mapping[str, str], prefix: str = ""
) -> Iterator[Difference]:
    """Compare lists that lose force with each item that goes. `verbs` has each key's wording."""
    for key, verb in verbs.items():
        gained = f"{prefix}it now {verb}"
        lost = f"{prefix}it no longer {verb}"
        yield from diff_sets(old.get(key, ()), new.get(key, ()), gained, lost, loss_weakens=True)


def diff_barrier(
    old: Document, new: Document, key: str, subject: str, verb: str
) -> Iterator[Difference]:
    """Compare the condition at `key`, which holds a walk back, so that asking less weakens it."""
    before = parse_condition(old.get(key, True))
    after = parse_condition(new.get(key, True))
    dropped = find_unimplied_clauses(before, after)
    added = find_unimplied_clauses(after, before)
    if dropped:
        text = f"{subject} no longer {verb} {_join_clauses(dropped)}"
        old_clauses = set(map(str, split_clauses(before)))
        replacements = [clause for clause in split_clauses(after) if str(clause) not in old_clauses]
        if replacements:
            text += f", but {_join_clauses(replacements)}"
        yield Difference(text, weakens=True)
    elif added:
        yield Difference(f"{subject} now {verb} {_join_clauses(added)}")


def diff_rows(
    old: Mapping[str, Document],
    new: Mapping[str, Document],
    noun: str,
    diff_row: Callable[[Document, Document, str], Iterable[Difference]],
    *,
    loss_weakens: bool = False,
) -> Iterator[Difference]:
    """Compare rows that have names. `diff_row` gets the two rows of one name, and a prefix."""
    for name, row in old.items():
        if name in new:
            continue
        text = f"{noun} {name} is removed"
        summary = row.get("title") or row.get("description")
        if summary:
            text += f": {quote(summary)}"
        yield Difference(text, weakens=loss_weakens)
    for name, row in new.items():
        if name in old:
            yield from diff_row(old[name], row, f"{noun} {name}: ")
        else:
            yield Difference(f"{noun} {name} is new")


def _diff_value(label: str, before: Any, after: Any, *, is_prose: bool) -> Difference:
    """Describe two values that differ. None stands for no value."""
    if is_prose and isinstance(before or "", str) and isinstance(after or "", str):
        return _diff_long_value(label, before or "", after or "")
    if max(len(json.dumps(before)), len(json.dumps(after))) > _MAX_VALUE_LENGTH:
        return _diff_long_value(label, _format_json(before), _format_json(after))
    if before is None:
        return Difference(f"{label} is now {_show(after)}")
    if after is None:
        return Difference(f"{label} is removed; it was {_show(before)}")
    if _show(before) == _show(after):
        # Only the type differs, as between 1 and "1".
        return Difference(f"{label} is now {json.dumps(after)}, not {json.dumps(before)}")
    return Difference(f"{label} is now {_show(after)}, not {_show(before)}")


def _diff_long_value(label: str, before: str, after: str) -> Difference:
    return next(diff_prose(label, before, after), Difference(f"{label} changed"))


def _unified_diff(old: str, new: str) -> str:
    """Return a diff with no file names and no line numbers."""
    old_lines = old.strip().splitlines()
    new_lines = new.strip().splitlines()
    lines = list(difflib.unified_diff(old_lines, new_lines, lineterm="", n=2))
    return "\n".join("@@" if line.startswith("@@") else line for line in lines[3:])


def _format_json(value: object) -> str:
    if value is None:
        return ""
    return json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False)


def _show(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return clipped(text, _MAX_VALUE_LENGTH)


def _join_clauses(conditions: Iterable[Condition]) -> str:
    return " and ".join(map(str, conditions))
