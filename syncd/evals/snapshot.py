"""The snapshot of an iteration: its cases, and the definitions and files that they ran with."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.effects.secrets import Masker
from syncd.evals.shorten import shorten_case
from syncd.evals.suite import Suite
from syncd.storage.git.sizes import LARGEST_OBJECT
from syncd.storage.records.eval_records import (
    SuiteSnapshot,
    build_case_entry,
    encode_suite_snapshot,
)

_Entries = list[dict[str, Any]]

_SHORTER_LENGTHS = (200, 20)


def take_snapshot(suite: Suite, rounds: Mapping[str, str], mask: Masker) -> bytes:
    """Encode a suite's snapshot. With no `rounds`, it is as if no output had been forced."""
    entries = []
    for case in suite.cases:
        attempts = [
            {
                "baseline": slot.baseline,
                "repeat": slot.repeat,
                "grading": slot.grading,
                "round": rounds.get(slot.grading, ""),
            }
            for slot in case.slots
        ]
        document = mask.throughout(case.document) | {"id": case.id}
        entries.append(build_case_entry(document, case.definition, attempts))
    encode = partial(
        encode_suite_snapshot,
        suite.name,
        subject=mask.throughout(suite.subject.label),
        judge=suite.judge.label if suite.judge else None,
        deterministic=suite.is_deterministic,
        definitions=mask.throughout(suite.definitions()),
        files=suite.files(),
    )
    return _encode_to_fit(suite.name, entries, encode)


def _encode_to_fit(name: str, entries: _Entries, encode: Callable[[_Entries], bytes]) -> bytes:
    """Keep a snapshot small enough for any clone to read, and for a forge to accept."""
    # The texts alone may settle it, without the memory that encoding them takes.
    if sum(len(entry["prompt"] or "") for entry in entries) <= LARGEST_OBJECT:
        snapshot = encode(entries)
        if len(snapshot) <= LARGEST_OBJECT:
            return snapshot
    for length in _SHORTER_LENGTHS:
        snapshot = encode([shorten_case(entry, length) for entry in entries])
        if len(snapshot) <= LARGEST_OBJECT:
            return snapshot
    raise Refusal(
        Code.TOO_LARGE,
        f"the record of {name}'s cases and repeats would be over {LARGEST_OBJECT // 2**20} MiB",
        "divide the cases among several suites, or lower `repeats`",
    )


def list_snapshot_changes(old: SuiteSnapshot, new: SuiteSnapshot) -> list[str]:
    """Name the definitions and files that differ between two iterations, apart from the cases."""
    if not old["definitions"] or not new["definitions"]:
        return []  # An imported iteration does not say what it ran with.
    changed = []
    for part in ("definitions", "files"):
        names = dict.fromkeys([*new[part], *old[part]])
        changed += [name for name in names if old[part].get(name) != new[part].get(name)]
    return changed
