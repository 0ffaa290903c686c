"""The operation that takes a task through a path or a chain unattended."""

import math
from collections.abc import Mapping
from contextlib import AbstractContextManager

from syncd.agents.driver.agents import Agents
from syncd.agents.driver.chain import open_chain
from syncd.agents.driver.events import Listener, ignore_event
from syncd.agents.driver.loop import Limits, Loop
from syncd.agents.driver.runnable import Runnable
from syncd.agents.driver.task import RunRequest
from syncd.agents.driver.walk import open_walk
from syncd.base.assignment import require_unassigned
from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.hints import Hint, Option
from syncd.base.replies.core import Value
from syncd.base.replies.runs import RunConversation, RunPosition, RunSummary
from syncd.chains.holder import parse_seconds
from syncd.chains.status import split_contract
from syncd.operations.target import is_chain, require_not_chain
from syncd.repo.arguments import clean_text
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import require_positive


def run(
    checkout: Checkout,
    path: str,
    *,
    agent: str | None = None,
    task: str | None = None,
    set: Mapping[str, Value] | None = None,
    jobs: int = 1,
    max_cost: float | None = None,
    timeout: int | str | None = None,
    project: str | None = None,
    allow_shell: bool = False,
    _listener: Listener = ignore_event,
) -> RunPosition:
    """Have `agent` take `task` through a path or a chain, with a conversation for each step.

    Return where it then stands, and under `run` why the run ended. Another call goes on from there.
    `max_cost` is in dollars, and `timeout` is seconds or a length such as "2h". `allow_shell` lets
    a client that `agent` names run any command.
    """
    require_unassigned(checkout.location, "begin another run")
    limits = _read_limits(jobs, max_cost, timeout)
    name, contract = split_contract(path)
    if contract:
        raise UsageError(Code.USAGE, f"a run takes a whole chain, and not {path}", f"write {name}")
    agents = Agents(checkout, agent, allow_shell=allow_shell)
    request = RunRequest(name, clean_text(task, "task", agents.runtime.mask), set or {})

    with _open_runnable(checkout, agents, request, limits, project) as runnable:
        loop = Loop(checkout, runnable, agents.runtime, limits, _listener)
        end = loop.run()
    summary = RunSummary(
        ending=end.ending,
        why=end.why,
        hint=str(end.hint),
        task=runnable.task,
        cost=_add_up_costs(loop.conversations),
        conversations=loop.conversations,
        branches=runnable.list_branches(),
    )
    return {**runnable.find_position(), "run": summary}


def _read_limits(jobs: int, max_cost: float | None, timeout: int | str | None) -> Limits:
    require_positive("jobs", jobs)
    if max_cost is not None and not (math.isfinite(max_cost) and max_cost > 0):
        message = f"the most that a run may cost cannot be {max_cost:g}"
        raise UsageError(Code.BAD_NUMBER, message, "give dollars, such as 2.50")
    return Limits(jobs, max_cost, None if timeout is None else parse_seconds(timeout, "timeout"))


def _open_runnable(
    checkout: Checkout, agents: Agents, request: RunRequest, limits: Limits, project: str | None
) -> AbstractContextManager[Runnable]:
    if is_chain(checkout, request.path):
        return open_chain(checkout, agents, request)
    if limits.jobs > 1:
        hint = Hint("leave ", Option("jobs"), " out")
        raise UsageError(
            Code.USAGE, f"{request.path} is no chain, so it has one step at a time", hint
        )
    require_not_chain(checkout, project)
    return open_walk(checkout, agents, request, project)


def _add_up_costs(conversations: list[RunConversation]) -> float | None:
    costs = [each["cost"] for each in conversations if each["cost"] is not None]
    return round(sum(costs), 6) if len(costs) == len(conversations) else None
