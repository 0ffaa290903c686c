"""Which agent does what, and whether it and its gate may run. That is asked before any spending."""

import secrets
from typing import NamedTuple

from syncd.agents.headless.run import require_ready
from syncd.agents.headless.spec import AgentSpec, resolve_agent
from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.hints import Hint, Option
from syncd.core.definitions.chains.model import Gate
from syncd.gates.criteria import require_judge
from syncd.gates.evaluate import require_approval
from syncd.gates.needs import list_automatic_criteria
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import build_runtime, load_revision, load_revision_quietly


class ChosenAgent(NamedTuple):
    """An agent, and the name that its next conversation acts under."""

    agent: AgentSpec
    actor: str


class Agents:
    """The agents of one run. `default` is the one that `--agent` names."""

    def __init__(self, checkout: Checkout, default: str | None) -> None:
        self._revision = load_revision(checkout, None)
        self._user = checkout
        self._default = default
        self.runtime = build_runtime(checkout, self._revision)
        if default is not None:
            resolve_agent(self._revision, default, is_typed=True)

    def reload(self) -> None:
        """Read the agents again. One that a conversation has changed is no longer approved."""
        self._revision = load_revision(self._user, None)

    def choose(self, checkout: Checkout, label: str, named: str | None, gate: Gate) -> ChosenAgent:
        """Return who is to do a step or a contract, which may have `named` an agent.

        Refuse unless that agent can run, and the gate can in `checkout`.
        """
        name = named or self._default
        if name is None:
            hint = Hint("give ", Option("agent", "NAME"), ", such as claude or codex")
            raise UsageError(Code.USAGE, f"{label} names no agent", hint)
        agent = resolve_agent(self._revision, name, is_typed=name == self._default)
        require_ready(self.runtime, agent)
        self.require_gate(checkout, gate)
        return ChosenAgent(agent, f"{agent.name}/{secrets.token_hex(6)}")

    def require_gate(self, checkout: Checkout, gate: Gate) -> None:
        """Refuse unless a gate is approved in `checkout`, and has a judge if it needs one."""
        require_approval(checkout, gate)
        judged = [criterion for criterion in list_automatic_criteria(gate) if criterion.is_judged]
        if judged:
            head = load_revision_quietly(checkout, "HEAD")
            judge = head.model(head.config["judge"]) if "judge" in head.config else None
            require_judge(self.runtime, judge, judged)
