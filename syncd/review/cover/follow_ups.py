"""The limits on a rule's `follow_up`: only after a full walk, and only for so many lines."""

from collections.abc import Iterator, Mapping, Sequence

from syncd.base.wording import counted
from syncd.core.definitions.require import Rule
from syncd.review.cover.files import FileMatcher
from syncd.review.cover.walks import RecordedWalk


def find_barred_follow_ups(
    matcher: FileMatcher, rules: Sequence[Rule], covering: Mapping[RecordedWalk, set[str]]
) -> Iterator[tuple[str, str]]:
    """Yield the id of each covering walk that breaks those limits, and how it does."""
    for rule in rules:
        lines_used = 0
        for walk in sorted(covering, key=lambda walk: walk.id):
            if not _serves_as_follow_up(walk, covering[walk], rule, rules):
                continue
            lines = _count_lines(matcher, walk)
            if not follows_full_walk(matcher, walk.id, rule, list(covering)):
                yield walk.id, f"it may only follow a walk of {rule.describe_paths()}"
            elif lines is None:
                yield walk.id, "a follow-up may change only text, whose lines can be counted"
            elif lines_used + lines > rule.max_lines:
                total = counted(lines_used + lines, "line")
                yield walk.id, f"follow-ups changed {total}, and max_lines is {rule.max_lines:,}"
            else:
                lines_used += lines


def _serves_as_follow_up(
    walk: RecordedWalk, files: set[str], rule: Rule, rules: Sequence[Rule]
) -> bool:
    if not rule.names_follow_up(walk.path) or walk.path in rule.paths:
        return False
    if any(map(rule.files.allows, files)):
        return True
    # It may also cover a file that no rule names, such as the full walk's test.
    has_other_file = any(not any(other.files.allows(file) for other in rules) for file in files)
    return has_other_file and not any(walk.path in other.paths for other in rules)


def follows_full_walk(
    matcher: FileMatcher, follow_up: str, rule: Rule, covering: Sequence[RecordedWalk]
) -> bool:
    """Return whether a walk of the rule's paths, before the one with this id, has work here."""
    for walk in [*covering, *matcher.sources.on_branch]:
        if walk.path not in rule.paths or walk.id > follow_up:
            continue
        if walk in covering:
            return True
        needed = {file for file, change in walk.work.changes.items() if not change.loose}
        if not needed <= matcher.edits.keys():
            continue  # Some of its work was thrown away.
        for file in matcher.edits.keys() & walk.work.changes.keys():
            if any(piece.source == walk.id for piece in matcher.match(file, [rule]) or ()):
                return True
    return False


def _count_lines(matcher: FileMatcher, walk: RecordedWalk) -> int | None:
    lines = 0
    for file, change in walk.work.changes.items():
        if file in matcher.edits or not change.loose:
            if change.lines is None:
                return None
            lines += change.lines
    return lines
