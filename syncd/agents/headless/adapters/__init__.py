"""One adapter for each client, and one for any command."""

from syncd.agents.headless.adapters.adapter import Adapter, Job
from syncd.agents.headless.adapters.command import CommandAdapter
from syncd.effects.trust import Command


def create_adapter(job: Job) -> Adapter:
    program = job.agent.program
    assert isinstance(program, Command)
    return CommandAdapter(job, program)
