"""The calls that an unattended eval of one suite may still make."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Hint, Run
from syncd.base.wording import counted
from syncd.evals.suite import Suite

_DEFAULT_MAX_CALLS = 200


class Budget:
    """Counts calls against a suite's `max_calls`. An eval by hand has no limit."""

    def __init__(self, suite: Suite, *, is_limited: bool) -> None:
        self.limit = int(suite.document.get("max_calls", _DEFAULT_MAX_CALLS))
        self.spent = 0
        self._suite = suite.name
        self._is_limited = is_limited

    @property
    def left(self) -> int:
        return self.limit - self.spent

    def require(self, calls: int, *, rev: str | None = None) -> None:
        """Raise Refusal unless so many calls are left. `rev` is what to run by hand instead."""
        if not self._is_limited or calls <= self.left:
            return
        needed = counted(self.spent + calls, "call")
        message = f"{self._suite} needs {needed}, and its max_calls is {self.limit:,}"
        command = Run("eval", self._suite, rev=rev) if rev else Run("eval", self._suite)
        raise Refusal(Code.TOO_MANY_CALLS, message, Hint(command, " yourself, or raise max_calls"))
