"""What changed in a specification's requirements and criteria."""

from collections.abc import Callable, Iterator

from syncd.core.definitions.chains.build import is_manual
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.suites.assertions import (
    Assertion,
    describe_assertion,
    expand_assertion,
    hash_assertion,
)
from syncd.core.diff.differences import (
    Difference,
    diff_fields,
    diff_list_fields,
    diff_rows,
    index_by_id,
)

_PRIORITIES = ("could", "should", "must")


def diff_specification(old: Document, new: Document) -> Iterator[Difference]:
    yield from _diff_section(old, new, "requirements", "requirement", _diff_requirement)
    yield from diff_criteria(old, new)
    yield from _diff_section(old, new, "constraints", "constraint", diff_fields)
    yield from _diff_section(old, new, "external_dependencies", "dependency", _diff_dependency)


def diff_criteria(old: Document, new: Document, prefix: str = "") -> Iterator[Difference]:
    """Compare the acceptance criteria of a directive, a step or a contract."""
    return _diff_section(old, new, "acceptance_criteria", f"{prefix}criterion", _diff_criterion)


def _diff_section(
    old: Document,
    new: Document,
    section: str,
    noun: str,
    diff_row: Callable[[Document, Document, str], Iterator[Difference]],
) -> Iterator[Difference]:
    before = index_by_id(old.get(section, ()))
    after = index_by_id(new.get(section, ()))
    return diff_rows(before, after, noun, diff_row, loss_weakens=True)


def _diff_requirement(old: Document, new: Document, prefix: str) -> Iterator[Difference]:
    weakening = ["priority"] if _rank_priority(new) < _rank_priority(old) else []
    return diff_fields(old, new, prefix, defaults={"priority": "should"}, weakening=weakening)


def _diff_dependency(old: Document, new: Document, prefix: str) -> Iterator[Difference]:
    yield from diff_list_fields(old, new, {"required_by": "holds back"}, prefix)
    yield from diff_fields(
        old, new, prefix, defaults={"status": "pending"}, apart_from=["required_by"]
    )


def _rank_priority(requirement: Document) -> int:
    return _PRIORITIES.index(requirement.get("priority", "should"))


def _diff_criterion(old: Document, new: Document, prefix: str) -> Iterator[Difference]:
    yield from _diff_check(old, new, prefix)
    yield from diff_list_fields(old, new, {"requirement_ids": "tests"}, prefix)
    weakening = ["description"]
    if new.get("weight", 1) < old.get("weight", 1):
        weakening.append("weight")
    if old.get("recheck"):
        weakening.append("recheck")
    loses_its_person = is_manual(old) and not is_manual(new)
    loses_its_check = "check" in old and is_manual(new) and not is_manual(old)
    if loses_its_person or loses_its_check:
        weakening += ["verification_method", "testable"]
    yield from diff_fields(
        old,
        new,
        prefix,
        defaults={"weight": 1, "testable": True, "recheck": False},
        weakening=weakening,
        apart_from=("check", "requirement_ids"),
    )


def _diff_check(old: Document, new: Document, prefix: str) -> Iterator[Difference]:
    before = expand_assertion(old["check"]) if "check" in old else None
    after = expand_assertion(new["check"]) if "check" in new else None
    if (before and hash_assertion(before)) == (after and hash_assertion(after)):
        return
    text = f"the check is now {_describe_test(after)}" if after else "the check is removed"
    if before:
        text += f"; it was ({_describe_test(before)})"
    # A first check takes the judge's place. Where a person decides, no check is run.
    yield Difference(prefix + text, weakens=not is_manual(old))


def _describe_test(check: Assertion) -> str:
    """Name a check by what it tests, since its description may have stayed the same."""
    return describe_assertion(omit_keys(check, "description"))
