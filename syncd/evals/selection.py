"""From the names that someone typed to the suites, cases and subjects to evaluate."""

from collections.abc import Sequence
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import did_you_mean, some
from syncd.evals.histories import (
    can_swap_subject,
    name_history,
    resolve_subject_name,
    split_history,
)
from syncd.evals.load import names_case, resolve_suite_name
from syncd.repo.revision import Revision

# The ids of the cases to run, by the name of a history. No id stands for all the cases.
Selection = dict[str, frozenset[str]]


class _Wanted(NamedTuple):
    suite: str
    subject: str | None = None
    case: str | None = None


def select_work(
    revision: Revision, typed_names: Sequence[str], typed_subjects: Sequence[str]
) -> Selection:
    known = sorted([*revision.names("suite"), *revision.broken("suite")])
    subjects = [resolve_subject_name(revision, typed) for typed in typed_subjects]
    if typed_names:
        wanted = [_read_name(revision, typed, known) for typed in typed_names]
    else:
        wanted = [_Wanted(name) for name in known if not subjects or _has_prompts(revision, name)]

    cases: dict[str, set[str | None]] = {}
    for suite, subject, case in wanted:
        others = [subject, *subjects] if subject else subjects
        for history in [name_history(suite, other) for other in others] or [suite]:
            cases.setdefault(history, set()).add(case)
    return {
        history: frozenset() if None in ids else frozenset(filter(None, ids))
        for history, ids in cases.items()
    }


def _has_prompts(revision: Revision, name: str) -> bool:
    return name in revision.broken("suite") or can_swap_subject(revision.document("suite", name))


def _read_name(revision: Revision, typed: str, known: list[str]) -> _Wanted:
    """Read SUITE, with +SUBJECT and /CASE after it if they are there."""
    case = None
    if names_case(typed, known):
        typed, _, case = typed.partition("/")
    suite, subject = split_history(typed)
    suite = resolve_suite_name(suite, known)
    if subject:
        subject = resolve_subject_name(revision, subject)
    if case is not None and suite not in revision.broken("suite"):
        _require_case(revision, suite, case)
    return _Wanted(suite, subject, case)


def _require_case(revision: Revision, suite: str, case: str) -> None:
    if not case:
        raise UsageError(Code.USAGE, f"`{suite}/` names no case", "write SUITE or SUITE/CASE")
    ids = [entry["id"] for entry in revision.document("suite", suite)["cases"]]
    if case not in ids:
        hint = did_you_mean(case, ids, f"it has {some(ids)}")
        raise Refusal(Code.NOT_FOUND, f"the suite {suite} has no case `{case}`", hint)
