"""Tells the user what a client denied, and which `args` would allow it."""

import json
from collections.abc import Sequence

from syncd.agents.headless.conversation import Conclusion, Denial, Ending
from syncd.agents.headless.spec import AgentSpec
from syncd.base.wording import some
from syncd.core.definitions.agents import find_flag

# A client refuses to be given one of these twice.
_SINGLE_FLAGS = (("--sandbox", "-s"), ("--approval-mode",))


def explain_denials(agent: AgentSpec, denials: Sequence[Denial]) -> Conclusion:
    denied = [_describe(denial) for denial in denials]
    problem = f"{agent.client} denied the agent {some(list(dict.fromkeys(denied)), 3)}"
    remedies = dict.fromkeys(denial.args for denial in denials)
    args = [argument for remedy in remedies for argument in remedy]
    if not args:
        hint = f"no `args` are known to allow that; see the rules in {agent.client}'s settings"
        return Conclusion(Ending.DENIED, problem, hint)

    if agent.is_entry:
        listed = json.dumps(args, ensure_ascii=False)
        change = f"add {listed} to the `args` of the agent {agent.name} in .syncd.yaml"
        for spellings in _SINGLE_FLAGS:
            position = find_flag(agent.args, spellings)
            if spellings[0] in args and position is not None:
                change += f", in place of its `{agent.args[position]}`"
    else:
        listed = json.dumps([*agent.args, *args], ensure_ascii=False)
        entry = f"{agent.name}: {{client: {agent.client}, args: {listed}}}"
        change = f"add `{entry}` under `agents` in .syncd.yaml"
    if tuple(args) == agent.withheld_shell_args:
        change = f"pass --allow-shell; or for every run, {change}"
    return Conclusion(Ending.DENIED, problem, f"to allow that, {change}, and run `syncd trust`")


def _describe(denial: Denial) -> str:
    return f"{denial.tool} ({denial.detail})" if denial.detail else denial.tool
