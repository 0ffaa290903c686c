"""The snapshot of an iteration: its cases, and the definitions and files that they ran with."""

from collections.abc import Mapping

from syncd.effects.secrets import Masker
from syncd.evals.suite import Suite
from syncd.storage.records.eval_records import (
    SuiteSnapshot,
    build_case_entry,
    encode_suite_snapshot,
)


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
    return encode_suite_snapshot(
        suite.name,
        entries,
        subject=mask.throughout(suite.subject.label),
        judge=suite.judge.label if suite.judge else None,
        deterministic=suite.is_deterministic,
        definitions=mask.throughout(suite.definitions()),
        files=suite.files(),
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
