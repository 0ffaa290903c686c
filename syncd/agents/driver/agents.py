"""Which agent does what, and whether it and its gate may run. That is asked before any spending."""

import secrets
from typing import NamedTuple

from syncd.agents.headless.run import require_ready
from syncd.agents.headless.shell_args import list_shell_args
from syncd.agents.headless.spec import AgentSpec, resolve_agent
from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.hints import Hint, Option
from syncd.core.definitions.chains.model import Gate
from syncd.effects.trust import Client
from syncd.gates.criteria import require_judge
from syncd.gates.evaluate import require_approval
from syncd.gates.needs import list_automatic_criteria
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import build_runtime, load_revision, load_revision_quietly

_NAME_AN_AGENT = Hint("give ", Option("agent", "NAME"), ", such as claude or codex")


class ChosenAgent(NamedTuple):
    """An agent, and the name that its next conversation acts under."""

    agent: AgentSpec
    actor: str


class Agents:
    """The agents of one run. `default` is the one that `--agent` names."""

    def __init__(
        self, checkout: Checkout, default: str | None, *, allow_shell: bool = False
    ) -> None:
        self._revision = load_revision(checkout, None)
        self._user = checkout
        self._default = default
        self.runtime = build_runtime(checkout, self._revision)
        self._allow_shell = allow_shell
        typed = None if default is None else resolve_agent(self._revision, default, is_typed=True)
        if allow_shell:
            _require_plain_client(typed)

    def reload(self) -> None:
        """Read the agents again. One that a conversation has changed is no longer approved."""
        self._revision = load_revision(self._user, None)

    def choose(self, checkout: Checkout, label: str, named: str | None, gate: Gate) -> ChosenAgent:
        """Return who is to do a step or a contract, which may have `named` an agent.

        Refuse unless that agent can run, and the gate can in `checkout`.
        """
        name = named or self._default
        if name is None:
            raise UsageError(Code.USAGE, f"{label} names no agent", _NAME_AN_AGENT)
        agent = resolve_agent(self._revision, name, is_typed=name == self._default)
        if name == self._default and not agent.is_entry:
            agent = self._decide_shell(agent, checkout.location.top)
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

    def _decide_shell(self, agent: AgentSpec, top: str) -> AgentSpec:
        """Give the client that the user typed a shell, or else note what would give it one."""
        args = list_shell_args(agent.name, top)
        if self._allow_shell:
            return agent._replace(program=Client(agent.name, args=args))
        return agent._replace(withheld_shell_args=args)


def _require_plain_client(agent: AgentSpec | None) -> None:
    """Refuse a shell to an entry, which must run just as it was approved."""
    if agent is None:
        raise UsageError(Code.USAGE, "no client is named to allow a shell to", _NAME_AN_AGENT)
    if agent.is_entry:
        message = f"the agent {agent.name} has an entry in .syncd.yaml, which says what it may do"
        hint = Hint("leave out ", Option("allow_shell"), ", and put the permission in that entry")
        raise UsageError(Code.USAGE, message, hint)
