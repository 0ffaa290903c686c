"""Builds the logbook's records, for runs here and for imports alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from syncd.base.canonical import canonical
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.suites.assertions import question_of
from syncd.storage.records.layout import FORMAT


def case_entry(
    case: Document, definition: str | None, attempts: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """A case as its iteration's snapshot lists it."""
    known = {key: case.get(key) for key in ("id", "category", "prompt", "expected_output")}
    known |= {"question": question_of(case)} if definition else {}
    walk = {key: case[key] for key in ("state", "reports", "approvals", "files") if case.get(key)}
    return (
        known
        | walk
        | {
            "assertions": case.get("assertions", []),
            "definition": definition,
            "attempts": list(attempts),
        }
    )


def encode_suite_snapshot(
    name: str,
    cases: Sequence[Mapping[str, Any]],
    *,
    subject: str | None = None,
    judge: str | None = None,
    deterministic: bool = False,
    definitions: Mapping[str, Document] | None = None,
    files: Mapping[str, str] | None = None,
) -> bytes:
    about = {"subject": subject, "judge": judge, "deterministic": deterministic}
    used = {"definitions": dict(definitions or {}), "files": dict(files or {})}
    return canonical(
        {"format": FORMAT, "type": "suite", "name": name, "cases": list(cases), **about, **used}
    )
