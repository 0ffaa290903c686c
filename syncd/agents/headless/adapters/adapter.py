"""What every kind of agent provides."""

from typing import NamedTuple, Protocol

from syncd.agents.headless.conversation import Conclusion, Request
from syncd.agents.headless.recording import Recording
from syncd.agents.headless.spec import AgentSpec
from syncd.core.formats.atif import Trajectory
from syncd.effects.commands import Launch


class Context(NamedTuple):
    agent: AgentSpec
    request: Request
    recording: Recording
    scratch: str  # A folder of this conversation's own, outside the worktree.

    @property
    def seconds(self) -> float:
        return self.agent.timeout if self.request.seconds is None else self.request.seconds


class Exit(NamedTuple):
    """How a program ended."""

    code: int  # Below zero for a signal.
    stderr: str  # Its end, masked.

    def describe(self) -> str:
        """Return the rest of a sentence that starts with the agent's name."""
        how = f"was killed by signal {-self.code}" if self.code < 0 else f"exited with {self.code}"
        return f"{how}: {self.stderr}" if self.stderr else how


class Adapter(Protocol):
    """Starts one conversation, and reads what happens in it into the context's recording."""

    def prepare(self) -> Launch:
        """Write any files that the program needs, and say how to start it. Raises EffectError."""

    def read_line(self, line: bytes) -> None:
        """Read one line of its stdout, which may hold anything."""

    def read_files(self) -> None:
        """Read what it has written elsewhere. This is called often while it runs, and after."""

    def find_early_ending(self, *, is_out_of_time: bool) -> Conclusion | None:
        """Return an ending, if it is plain that waiting for the program would be in vain."""

    def is_over(self) -> bool:
        """Return whether the agent has ended its turn, so that it will spend no more."""

    def conclude(self, ended: Exit) -> Conclusion:
        """Say how it went, once the program has ended for whatever reason."""

    def build_trajectory(self) -> Trajectory: ...
