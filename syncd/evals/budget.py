"""The calls that an unattended eval of one suite may still make."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Run
from syncd.base.wording import counted
from syncd.evals.spending import Meter, Purse
from syncd.evals.suite import Suite

_DEFAULT_MAX_CALLS = 200


class Budget:
    """Counts the calls of each stage against a suite's `max_calls`. An eval by hand has no limit.

    A hook has one stage. A confirmation has three: the base, the branch and the repeats. `meter`
    counts the tokens and the dollars of them all, and pays from `purse`.
    """

    def __init__(self, suite: Suite, *, is_limited: bool, purse: Purse | None = None) -> None:
        self.meter = Meter(purse or Purse())
        self.limit = int(suite.document.get("max_calls", _DEFAULT_MAX_CALLS))
        self.spent = 0
        self._suite = suite.name
        self.is_limited = is_limited
        self._spent_before_stage = 0

    @property
    def left(self) -> int:
        return self.limit - (self.spent - self._spent_before_stage)

    def begin_stage(self) -> None:
        self._spent_before_stage = self.spent

    def require(self, calls: int, *, rev: str | None = None) -> None:
        """Raise Refusal unless so many calls are left. `rev` is what to run by hand instead."""
        if not self.is_limited or calls <= self.left:
            return
        needed = counted(self.limit - self.left + calls, "call")
        message = f"{self._suite} needs {needed}, and its max_calls is {self.limit:,}"
        command = Run("eval", self._suite, rev=rev) if rev else Run("eval", self._suite)
        raise Refusal(Code.TOO_MANY_CALLS, message, Hint(command, " yourself, or raise max_calls"))
