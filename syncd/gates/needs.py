"""What a gate needs before it can run: approved commands, files, and text to read."""

from collections.abc import Callable, Sequence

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
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import load_revision_quietly

# The kinds of check that do not read the text of the deliverables.
TEXTLESS_KINDS = (*FOLDER_KINDS, "max_duration_ms")

# From the `inputs` of a check to the ids of their files.
FindInputs = Callable[[Sequence[str]], dict[str, str]]


def find_in_work_tree(checkout: Checkout) -> FindInputs:
    """Find inputs where a gate's commands run. Nothing is read until a check names some."""
    return lambda names: load_revision_quietly(checkout, None).find_inputs(names)


def prepare_criterion(
    criterion: AcceptanceCriterion, find_inputs: FindInputs | None = None
) -> Criterion:
    """Make a criterion ready to grade. Without a `check`, its description goes to the judge."""
    assertion = criterion.check or {"judge": criterion.description}
    tested = strip_negations(assertion)
    command = None
    if "command" in tested:
        # A file that its arguments name may be the very work, so only its `inputs` are approved.
        inputs = find_inputs(tested["inputs"]) if find_inputs and "inputs" in tested else {}
        command = Command(tuple(tested["command"]), inputs)
    return Criterion(
        assertion=assertion,
        kind=get_assertion_kind(tested),
        text=describe_assertion(assertion),
        identity=hash_assertion(assertion),
        key=criterion.id,
        command=command,
    )


def list_automatic_criteria(gate: Gate, find_inputs: FindInputs | None = None) -> list[Criterion]:
    """List the criteria that a check or the judge decides, rather than a person."""
    if not gate.is_enabled:
        return []
    automatic = [criterion for criterion in gate.criteria if not criterion.is_manual]
    return [prepare_criterion(criterion, find_inputs) for criterion in automatic]


def list_commands(gate: Gate, find_inputs: FindInputs | None = None) -> list[Command]:
    """List a gate's commands. To be approved or run, they need `find_inputs`."""
    criteria = list_automatic_criteria(gate, find_inputs)
    return [criterion.command for criterion in criteria if criterion.command]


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


def shows_text(gate: Gate) -> bool:
    """Return whether a criterion or a person decides by the text of the deliverables."""
    return reads_text(gate) or any(criterion.is_manual for criterion in gate.criteria)
