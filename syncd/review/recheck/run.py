"""Runs the planned rechecks at HEAD. Nothing is recorded."""

from collections.abc import Sequence

from syncd.base.replies.reviews import Recheck
from syncd.effects.place import Place
from syncd.evals.suite import find_judge
from syncd.gates.collect import collect_committed
from syncd.gates.criteria import Submission, run_criteria
from syncd.gates.deliverables import Deliverables
from syncd.gates.needs import list_automatic_criteria, list_commands, reads_text
from syncd.gates.rerun import check_out_head, explain_unmatched, explain_unread
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import build_runtime, load_revision_quietly
from syncd.review.recheck.plan import PlannedRecheck
from syncd.storage.git.diffs import follow_renames

# A CI job has this for its comment, and the branch's code has no use for it.
_BLANKED_VARIABLES = {"SYNCD_FORGE_TOKEN": ""}


def run_rechecks(
    checkout: Checkout, planned: Sequence[PlannedRecheck], merge_base: str
) -> list[Recheck]:
    """Run them all, or refuse before any runs if a command or the judge is not approved."""
    if not planned:
        return []
    runner = _Runner(checkout, merge_base)
    runner.require_approval(planned)
    with check_out_head(checkout) as top:
        return [runner.run(recheck, top) for recheck in planned]


class _Runner:
    def __init__(self, checkout: Checkout, merge_base: str) -> None:
        self._store = checkout.store
        self._merge_base = merge_base
        self._head = load_revision_quietly(checkout, "HEAD")
        self._runtime = build_runtime(checkout, self._head)
        # The base's comes first, so that a branch cannot choose its own judge.
        base = load_revision_quietly(checkout, merge_base)
        self._judge = find_judge(base) or find_judge(self._head)

    def require_approval(self, planned: Sequence[PlannedRecheck]) -> None:
        gates = [recheck.gate for recheck in planned]
        find_inputs = self._head.find_inputs
        commands = [command for gate in gates for command in list_commands(gate, find_inputs)]
        self._runtime.trust.require(*commands)
        criteria = [criterion for gate in gates for criterion in list_automatic_criteria(gate)]
        if self._judge and any(criterion.is_judged for criterion in criteria):
            self._runtime.trust.require(self._judge.grant)

    def run(self, planned: PlannedRecheck, top: str) -> Recheck:
        deliverables = self._collect_work(planned)
        needs_text = reads_text(planned.gate)
        if needs_text and deliverables.unread:
            return self._describe(planned, None, explain_unread(deliverables))

        submission = Submission(
            deliverables,
            place=Place(top, top, _BLANKED_VARIABLES, planned.state),
            task=self._runtime.mask(planned.task),
            find_inputs=self._head.find_inputs,
        )
        [result] = run_criteria(self._runtime, self._judge, planned.gate, submission).results
        if needs_text and deliverables.unmatched and result["passed"]:
            return self._describe(planned, None, explain_unmatched(deliverables))
        return self._describe(planned, result["passed"], result["feedback"])

    def _collect_work(self, planned: PlannedRecheck) -> Deliverables:
        """Collect the gate's deliverables, or else the branch's diff of the files that it saw."""
        files = None
        if planned.judged:
            judged = planned.judged
            new_names = follow_renames(self._store, judged.commit, judged.files)
            files = [*judged.files, *filter(None, new_names.values())]
        return collect_committed(self._store, planned.gate.deliverables, self._merge_base, files)

    def _describe(self, planned: PlannedRecheck, passed: bool | None, evidence: str) -> Recheck:
        recheck = planned.describe()
        recheck["evidence"] = evidence
        if passed is None:
            recheck["status"] = "error"
        else:
            recheck["status"] = "passed" if passed else "failed"
        masked: Recheck = self._runtime.mask.throughout(recheck)
        return masked
