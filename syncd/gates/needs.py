"""What a gate needs before it can run: approved commands, files, and text to read."""

from syncd.core.definitions.chains.model import AcceptanceCriterion, Gate
from syncd.core.definitions.suites.assertions import (
    FOLDER_KINDS,
    describe_assertion,
    get_assertion_kind,
    hash_assertion,
    strip_negations,
)
from syncd.effects.trust import Command
from syncd.grading.criteria import Criterion

# The kinds of check that do not read the text of the deliverables.
TEXTLESS_KINDS = (*FOLDER_KINDS, "max_duration_ms")


def prepare_criterion(criterion: AcceptanceCriterion) -> Criterion:
    """Make a criterion ready to grade. Without a `check`, its description goes to the judge."""
    assertion = criterion.check or {"judge": criterion.description}
    tested = strip_negations(assertion)
    # A check runs the very work that it is given, so its approval cannot cover any file.
    command = Command(tuple(tested["command"]), {}) if "command" in tested else None
    return Criterion(
        assertion=assertion,
        kind=get_assertion_kind(tested),
        text=describe_assertion(assertion),
        identity=hash_assertion(assertion),
        key=criterion.id,
        command=command,
    )


def list_automatic_criteria(gate: Gate) -> list[Criterion]:
    """List the criteria that a check or the judge decides, rather than a person."""
    if not gate.is_enabled:
        return []
    return [prepare_criterion(criterion) for criterion in gate.criteria if not criterion.is_manual]


def list_commands(gate: Gate) -> list[Command]:
    return [criterion.command for criterion in list_automatic_criteria(gate) if criterion.command]


def list_expected_files(gate: Gate) -> list[str]:
    """List the files that `file_exists` checks look for, as patterns of deliverables."""
    if not gate.is_enabled:
        return []
    checks = [strip_negations(criterion.check) for criterion in gate.criteria if criterion.check]
    files = [check["file_exists"] for check in checks if "file_exists" in check]
    return ["/" + file.removeprefix("./") for file in files]


def reads_text(gate: Gate) -> bool:
    """Return whether any criterion reads the text of the deliverables."""
    return any(criterion.kind not in TEXTLESS_KINDS for criterion in list_automatic_criteria(gate))
