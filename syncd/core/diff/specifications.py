"""What changed in a specification's requirements and criteria."""

from collections.abc import Iterator
from typing import Any

from syncd.core.definitions.chains.build import is_manual
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.suites.assertions import identity, in_words, spelt_out
from syncd.core.diff.differences import Difference, field_changes, keyed_changes, set_changes

_RANKS = {"could": 0, "should": 1, "must": 2}


def specification_changes(old: Document, new: Document) -> Iterator[Difference]:
    yield from keyed_changes(
        *_rows(old, new, "requirements"), "requirement", _requirement_changes, True
    )
    yield from criteria_changes(old, new, "")
    yield from keyed_changes(*_rows(old, new, "constraints"), "constraint", field_changes, True)
    yield from keyed_changes(
        *_rows(old, new, "external_dependencies"), "dependency", _dependency_changes, True
    )


def criteria_changes(old: Document, new: Document, owner: str) -> Iterator[Difference]:
    return keyed_changes(
        *_rows(old, new, "acceptance_criteria"), f"{owner}criterion", _criterion_changes, True
    )


def _rows(old: Document, new: Document, section: str) -> tuple[dict[str, Any], dict[str, Any]]:
    return {row["id"]: row for row in old.get(section, ())}, {
        row["id"]: row for row in new.get(section, ())
    }


def _requirement_changes(old: Document, new: Document, owner: str) -> Iterator[Difference]:
    is_lowered = _RANKS[new.get("priority", "should")] < _RANKS[old.get("priority", "should")]
    return field_changes(old, new, owner, {"priority": "should"}, ["priority"] * is_lowered)


def _dependency_changes(old: Document, new: Document, owner: str) -> Iterator[Difference]:
    return field_changes(old, new, owner, {"status": "pending"})


def _criterion_changes(old: Document, new: Document, owner: str) -> Iterator[Difference]:
    was, now = (spelt_out(side["check"]) if "check" in side else None for side in (old, new))
    if (was and identity(was)) != (now and identity(now)):
        text = f"the check is now {in_words(now)}" if now else "the check is removed"
        yield Difference(
            f"{owner}{text}" + (f"; it was ({in_words(was)})" if was else ""),
            weakens=was is not None,
        )
    tested = old.get("requirement_ids", ()), new.get("requirement_ids", ())
    yield from set_changes(
        *tested, f"{owner}it now tests", f"{owner}it no longer tests", loss_weakens=True
    )
    weakening = ["description", *["weight"] * (new.get("weight", 1) < old.get("weight", 1))]
    if is_manual(old):
        weakening += ["verification_method", "testable"]
    yield from field_changes(
        old,
        new,
        owner,
        {"weight": 1, "testable": True},
        weakening,
        apart_from=("check", "requirement_ids"),
    )
