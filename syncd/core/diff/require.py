"""What changed in the rules of `require`.

Rules have no names. A file must satisfy each one that matches it, so an old rule still holds if
each of its files is under a new one that is as strict.
"""

from collections.abc import Iterator, Sequence

from syncd.base.wording import counted, some
from syncd.core.definitions.require import Rule
from syncd.core.diff.differences import Difference
from syncd.core.diff.file_search import find_file
from syncd.core.diff.scopes import show_scope


def diff_rules(old: Sequence[Rule], new: Sequence[Rule]) -> Iterator[Difference]:
    for rule in old:
        if not _is_implied(rule, new):
            for loosening in _describe_loosenings(rule, new):
                text = f"the rule for {show_scope(rule.files)} {loosening}"
                yield Difference(text, weakens=True)
    for rule in new:
        if not _is_implied(rule, old):
            yield Difference(_describe_rule(rule))


def _is_implied(rule: Rule, others: Sequence[Rule]) -> bool:
    as_strict = [other.files for other in others if not any(_list_allowances(rule, other))]
    return find_file(rule.files, as_strict) is None


def _describe_loosenings(rule: Rule, new: Sequence[Rule]) -> list[str]:
    # Its successor is taken to be the rule with the same files, or else any that has some of them.
    heirs = [other for other in new if other.files.patterns == rule.files.patterns]
    heirs = heirs or [other for other in new if _seems_to_follow(rule, other)]
    if not heirs:
        return ["is removed"]
    loosenings = [text for heir in heirs for text in _list_allowances(rule, heir)]
    freed = find_file(rule.files, [other.files for other in new])
    if freed and freed.file:
        loosenings.insert(0, f"now holds for fewer files: {freed.file} would need no walk")
    return list(dict.fromkeys(loosenings)) or ["has changed, and may ask less of some files"]


def _seems_to_follow(old: Rule, new: Rule) -> bool:
    shares_patterns = not set(old.files.list_anchored()).isdisjoint(new.files.list_anchored())
    shares_paths = not set(old.paths).isdisjoint(new.paths)
    return shares_patterns or shares_paths or find_file(old.files, [new.files]) is None


def _list_allowances(old: Rule, new: Rule) -> Iterator[str]:
    """Yield what `new` accepts for a file, and `old` does not."""
    added = [path for path in new.paths if path not in old.paths]
    if added:
        yield f"now accepts a walk of {some(added)}"
    if new.follow_up is None or new.follow_up in old.paths:
        return
    if new.follow_up != old.follow_up:
        yield f"now accepts a follow-up by {new.follow_up}"
    elif new.max_lines > old.max_lines:
        yield f"now accepts follow-ups of {counted(new.max_lines, 'line')}, not {old.max_lines:,}"


def _describe_rule(rule: Rule) -> str:
    text = f"a change to {show_scope(rule.files)} now needs a walk of {rule.describe_paths()}"
    if rule.follow_up:
        text += f", after which {rule.follow_up} may change {counted(rule.max_lines, 'line')}"
    return text
