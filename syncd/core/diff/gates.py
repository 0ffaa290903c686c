"""What changed in the files that a gate looks at, and in what its criteria weigh together."""

from collections.abc import Iterator

from syncd.core.definitions.chains.model import AcceptanceCriterion, Gate
from syncd.core.definitions.documents import Document
from syncd.core.diff.differences import Difference, diff_sets
from syncd.core.engine.gate_verdict import weigh_share


def diff_deliverables(old: Document, new: Document, prefix: str) -> Iterator[Difference]:
    """Compare the `deliverables` of a step or a contract."""
    before = old.get("deliverables", [])
    after = new.get("deliverables", [])
    old_exclusions = {pattern for pattern in before if pattern.startswith("!")}
    new_exclusions = {pattern for pattern in after if pattern.startswith("!")}
    named = set(before) - old_exclusions
    # With no files named, all that changed was evaluated, so naming some asks less.
    gain_weakens = not named or bool(new_exclusions - old_exclusions)
    for gain in diff_sets(before, [*before, *after], f"{prefix}it now delivers", ""):
        yield gain._replace(weakens=gain_weakens)
    for loss in diff_sets([*before, *after], after, "", f"{prefix}it no longer delivers"):
        yield loss._replace(weakens=not named.issubset(after))


def list_outweighed_criteria(old: Gate, new: Gate) -> list[str]:
    """List the criteria that had to pass, and that the weight of others can now make up for."""
    if not old.is_run or not new.is_run:
        return []
    before = {criterion.id: criterion for criterion in old.criteria}
    return [
        criterion.id
        for criterion in new.criteria
        # A lowered weight or threshold is told by itself.
        if criterion.id in before
        and criterion.weight >= before[criterion.id].weight
        and _is_decisive(before[criterion.id], old, old.threshold)
        and not _is_decisive(criterion, new, max(old.threshold, new.threshold))
    ]


def _is_decisive(criterion: AcceptanceCriterion, gate: Gate, threshold: float) -> bool:
    """Return whether a gate fails if this criterion alone does."""
    if criterion.is_required or criterion.is_manual:
        return True
    others = [other.weight for other in gate.criteria if other is not criterion]
    return weigh_share(others, [criterion.weight]) < threshold
