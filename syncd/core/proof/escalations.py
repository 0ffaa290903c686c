"""Where a called path can escalate, and where its call then takes the walk.

The proof counts neither visits nor retries. It takes it that whatever is in a loop can use them up.
"""

from syncd.core.definitions.paths.model import Call, Path, Step
from syncd.core.engine.transitions import list_catching_calls, list_targets, moves


class Escalations:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_in_loop: dict[str, bool] = {}

    def list_after_retries(self, step: Step) -> list[str]:
        """List where a walk can go when `step` has failed too often."""
        targets = self._list_handlers(step)
        is_retried_in_place = not moves(step)["failure"].exits
        if targets and (is_retried_in_place or self._can_run_out_of_retries(step)):
            return targets
        return []

    def list_after_visits(self, step: Step | Call) -> list[str]:
        """List where a walk can go when it has reached `step` too often."""
        targets = self._list_handlers(step)
        if targets and self._can_come_again(step):
            return targets
        return []

    def _list_handlers(self, step: Step | Call) -> list[str]:
        targets = []
        for call, target in list_catching_calls(self._path, step.id):
            if call.max_retries:
                targets.append(target)
            if not self._can_run_out_of_retries(call):
                break
        return targets

    def _can_run_out_of_retries(self, step: Step | Call) -> bool:
        return step.max_retries == 0 or self._can_come_again(step)

    def _can_come_again(self, step: Step | Call) -> bool:
        """Whether the path that lists `step` leads from it back to it.

        A loop further out does not count, as each entry to a call starts its counts afresh.
        """
        if step.id not in self._is_in_loop:
            reached: set[str] = set()
            waiting = list_targets(step)
            while waiting and step.id not in reached:
                target = waiting.pop()
                other = self._path.steps.get(target) or self._path.calls.get(target)
                if other and target not in reached:
                    reached.add(target)
                    waiting += list_targets(other)
            self._is_in_loop[step.id] = step.id in reached
        return self._is_in_loop[step.id]
