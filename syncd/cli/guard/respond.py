"""Decides what the guard says at an event.

This runs before each of an agent's tool calls, so it loads a module only when an event needs it.
"""

from __future__ import annotations

import os
import time
from contextlib import closing, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from syncd.agents.guard.events import Event, FileEdit, Moment, ShellCall, SyncdCall
from syncd.agents.guard.forms import load_form
from syncd.agents.guard.hooks import SPEAKER
from syncd.agents.guard.worktrees import NotGuarded, locate_syncd, split_by_worktree
from syncd.base.assignment import read_assignment
from syncd.base.location import Location

if TYPE_CHECKING:
    from syncd.agents.guard.memory import Memory
    from syncd.operations.operation import Operation, Parameters, Reply

_MOST_REFUSALS = 3
_MOST_PROJECTS = 8
_REFUSAL = f"{SPEAKER}do not stop yet; "


def respond(event: Event) -> str | None:
    """Return the guard's words, or None to let the agent go on."""
    if isinstance(event.action, FileEdit):
        return _check_edit(event, event.action)
    if isinstance(event.action, ShellCall):
        return _check_command(event, event.action)

    conversation = _Conversation(event, locate_syncd(event.folder))
    if isinstance(event.action, SyncdCall):
        conversation.note_tool_call(event.action)
    elif event.moment is Moment.PROMPT:
        conversation.begin_turn()
    elif event.moment is Moment.COMPACTION:
        conversation.note_compaction()
    elif event.moment is Moment.STOP:
        return conversation.check_stop()
    elif event.moment is Moment.START:
        return conversation.start()
    elif event.moment is Moment.AFTER_TOOL:
        return conversation.brief_if_compacted()
    return None


def _check_edit(event: Event, edit: FileEdit) -> str | None:
    """Judge each file by the worktree that it is in, wherever the agent is."""
    for location, files in split_by_worktree(edit, event.folder).items():
        denial = _Conversation(event, location).check_edit(files)
        if denial:
            return denial
    return None


def _check_command(event: Event, shell: ShellCall) -> str | None:
    if "syncd" in shell.command.lower() or "commit" in shell.command:
        from syncd.agents.guard.calls import explain_persons_call, list_plain_calls

        for call in list_plain_calls(shell.command, os.path.join(event.folder, shell.folder)):
            with suppress(NotGuarded):
                conversation = _Conversation(event, locate_syncd(call.folder))
                objection = explain_persons_call(call)
                if objection:
                    return SPEAKER + objection
                if call.program == "syncd":
                    conversation.note_project(call.project)

    # No client's shell names the model.
    if event.model or not load_form(event.client).shell_names_conversation:
        from syncd.base.caller_notes import note_shell_command

        note_shell_command(
            locate_syncd(event.folder),
            shell.command,
            client=event.client,
            conversation=event.conversation or None,
            model=event.model or None,
        )
    return None


class _Conversation:
    """One event of a conversation, in one worktree."""

    def __init__(self, event: Event, location: Location) -> None:
        self._event = event
        self._location = location
        self._assignment = read_assignment(location)

    def begin_turn(self) -> None:
        # Some clients hand a refusal to the agent as a prompt, and report that too.
        if _REFUSAL not in self._event.prompt:
            self._remember(turn_began=time.time(), has_tried_edit=False)

    def note_compaction(self) -> None:
        compaction_id = self._event.compaction_id
        if not compaction_id or compaction_id != self._memory.compaction_id:
            self._remember(needs_context=True, compaction_id=compaction_id)

    def start(self) -> str | None:
        from syncd.agents.guard.memory import forget_old_conversations

        forget_old_conversations(self._location)
        if self._assignment and not self._event.is_compacted:
            return None  # A run's prompt has the step.
        return self._brief()

    def brief_if_compacted(self) -> str | None:
        if not self._memory.needs_context:
            return None
        self._remember(needs_context=False)
        return self._brief()

    def _brief(self) -> str | None:
        from syncd.cli.output.guard import render_briefing
        from syncd.operations import registry

        return render_briefing(
            self._ask(registry.guard_brief, named_projects=self._memory.projects)
        )

    def note_tool_call(self, call: SyncdCall) -> None:
        from syncd.base.caller_notes import note_tool_call

        note_tool_call(
            self._location,
            call.tool,
            call.arguments,
            client=self._event.client,
            conversation=self._event.conversation or None,
            model=self._event.model or None,
            call_id=call.call_id or None,
        )
        self.note_project(call.arguments.get("project"))

    def note_project(self, name: object) -> None:
        if name and isinstance(name, str) and name.isprintable():
            names = list(dict.fromkeys([name, *self._memory.projects]))
            with suppress(OSError):
                self._remember(projects=tuple(names[:_MOST_PROJECTS]))

    def check_edit(self, edit: FileEdit) -> str | None:
        from syncd.operations import registry

        with suppress(OSError):
            self._remember(has_tried_edit=True)
        objection = self._ask(
            registry.guard_edit,
            written=edit.written,
            removed=edit.removed,
            named_projects=self._memory.projects,
            visit=self._assignment.visit if self._assignment else None,
        )
        return SPEAKER + objection if objection else None

    def check_stop(self) -> str | None:
        from syncd.base.actor import Agent, read_given_name
        from syncd.operations import registry

        memory = self._memory
        step = self._ask(
            registry.guard_stop,
            actor=read_given_name() or str(Agent(self._event.client, self._event.conversation)),
            turn_began=memory.turn_began,
            has_tried_edit=memory.has_tried_edit,
            project=self._assignment.project if self._assignment else None,
            visit=self._assignment.visit if self._assignment else None,
        )
        if step is None:
            return None
        refusals = memory.refusals if step["visit"] == memory.refused_visit else 0
        if refusals >= _MOST_REFUSALS:
            return None
        # If this fails, the agent may stop. A refusal that is not counted could go on for ever.
        self._remember(refused_visit=step["visit"], refusals=refusals + 1)
        return _REFUSAL + step["reminder"]

    @cached_property
    def _memory(self) -> Memory:
        from syncd.agents.guard.memory import load_memory

        return load_memory(self._location, self._event)

    def _remember(self, **changes: Any) -> None:
        from syncd.agents.guard.memory import save_memory

        memory = self._memory._replace(**changes)
        if memory != self._memory:
            save_memory(self._location, self._event, memory)
            self._memory = memory

    def _ask(
        self,
        operation: Operation[Parameters, Reply],
        /,
        *positional: Parameters.args,
        **named: Parameters.kwargs,
    ) -> Reply:
        from syncd.operations.dispatch import Dispatcher

        with closing(Dispatcher(self._location)) as dispatcher:
            return dispatcher.run(operation, *positional, **named)
