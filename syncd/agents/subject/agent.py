"""A subject that is an agent of `syncd run`. It works on each case in a scratch repository."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from syncd.agents.headless import conversation
from syncd.agents.headless.conversation import Conversation, Ending, add_facts
from syncd.agents.headless.denials import explain_denials
from syncd.agents.headless.run import require_ready
from syncd.agents.headless.spec import AgentSpec
from syncd.agents.subject.install import (
    Exportable,
    Outputs,
    is_offered_skill,
    list_exportable,
    plan_files,
    write_files,
)
from syncd.agents.subject.library import (
    Library,
    collect_library,
    copy_approvals,
    list_followed_paths,
    read_walks,
)
from syncd.agents.subject.turns import run_turns
from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.errors import Refusal, SyncdError
from syncd.core.check.catalog import Catalog
from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.trigger_cases import is_trigger_only
from syncd.core.export.copies import digest_copy
from syncd.core.export.items import Item
from syncd.core.formats.atif import ToolCall, Trajectory
from syncd.core.formats.tool_calls import fold_skill_name, list_asked_skills
from syncd.effects.bills import Bill, report_bill
from syncd.effects.leftovers import scratch_folder
from syncd.effects.place import Place
from syncd.effects.runtime import Cancelled, EffectError, Runtime
from syncd.evals.subjects.answers import extract_answer
from syncd.evals.subjects.command import add_trajectory, refuse_turns
from syncd.evals.subjects.protocol import Request, Subject
from syncd.repo.revision import Revision
from syncd.storage.git.fresh import create_repository, read_git_state
from syncd.storage.records.transcripts import Transcript

# A command may be any agent, so it gets the open formats that Codex reads.
_FORMATS_FOR_A_COMMAND = "codex"


class _Needs(NamedTuple):
    """What a case's repository has, besides its own files."""

    directives: bool  # Those under test.
    other_skills: bool
    paths: bool


class _Installation(NamedTuple):
    files: Outputs
    digest: str


def describe_agent(agent: AgentSpec, version: str | None) -> str:
    if version is None:
        return f"agent {agent.name}"
    return f"agent {agent.name} ({agent.client} {version})"


class AgentSubject(Subject):
    is_limited_by_pool = True
    has_skill_folder = True
    installs_directives = True

    def __init__(
        self,
        revision: Revision,
        read_catalog: Callable[[], Catalog],
        suite: str,
        settings: Document,
        inputs: Mapping[str, str],
        agent: AgentSpec,
        version: str | None,
    ) -> None:
        self._revision = revision
        self._read_catalog = read_catalog
        self._tested: list[str] = revision.document("suite", suite).get("directives", [])
        self._inputs = inputs
        self._agent = agent
        self._version = version
        self._seconds: float | None = settings.get("timeout")
        self._clutter: list[str] = settings.get("clutter", [])
        # Filled as the cases are hashed, so that what runs is what was hashed.
        self._installations: dict[_Needs, _Installation] = {}
        self.keeps_thinking = settings.get("keep_thinking", False)
        self.label = describe_agent(agent, version)
        self.grant = agent.grant

    def identity(self) -> object:
        settings = [self._clutter, self.keeps_thinking]
        return ["agent", self._agent.program, self._version, self._inputs, settings]

    def identify_set_up(self, case: Document, *, baseline: bool) -> list[object]:
        installation = self._install(case, baseline=baseline)
        # A run that is cut short can answer for no other case, and for no other skill.
        awaited = sorted(self._tested_skills) if is_trigger_only(case) else None
        return [installation.digest, case.get("turns") or None, awaited]

    def definitions(self) -> dict[str, Document]:
        agent = self._agent
        program = {"runs": agent.program.what, "inputs": dict(agent.program.inputs)}
        definitions: dict[str, Document] = {f"agent:{agent.name}": program}
        if agent.client:
            definitions[f"version:{agent.client}"] = {"version": self._version}
        if any(needs.other_skills for needs in self._installations):
            for item in self._other_skills:
                definitions[f"skill:{item.name}"] = {"description": item.description}
        if any(needs.paths for needs in self._installations):
            for name, file in self._library.files.items():
                definitions[f"file:{name}"] = {"content": digest_copy(file.content)}
        return definitions

    def own_files(self) -> set[str]:
        return set(self._agent.program.inputs)

    def require_ready(self, runtime: Runtime, cases: Sequence[Document]) -> None:
        if self._agent.client is None:
            refuse_turns(cases, f"the agent {self._agent.name} is a command")
        if not self._tested_skills and any("should_trigger" in case for case in cases):
            message = "`should_trigger` needs a skill, and none of the suite's `directives` is one"
            hint = "list a directive that has `skill: FOLDER`"
            raise Refusal(Code.NO_SUBJECT, message, hint)
        require_ready(runtime, self._agent)
        # Otherwise the agent would be stopped at a gate, and be blamed for it.
        for path in {path for case in cases for path in list_followed_paths(case)}:
            runtime.trust.require(*self._library.grants.get(path, ()))

    def set_up(self, folder: str, *, case: Document, baseline: bool) -> None:
        write_files(folder, self._install(case, baseline=baseline).files)
        try:
            create_repository(folder)
        except SyncdError as error:
            raise EffectError(f"the agent's repository was not made: {error.message}") from None

    def run(self, request: Request) -> Transcript:
        runtime = request.runtime
        case = request.case.document
        place = request.scratch.prepare()
        has_paths = bool(list_followed_paths(case))
        if has_paths:
            copy_approvals(self._library, runtime.trust, place.folder)
        git_state = read_git_state(place.folder)
        talk = self._converse(runtime, case, place, has_server=has_paths)
        parted = extract_answer(talk.output, keep_thinking=self.keeps_thinking)
        changes = request.scratch.collect_changes(runtime.mask, self._clutter)
        transcript = Transcript(
            instructions=request.instructions,
            prompt=case["prompt"],
            thinking=parted.thinking,
            output=parted.answer,
            stderr=self._describe_denials(talk),
            duration_ms=talk.duration_ms,
            files=changes.written,
            removed=changes.removed,
            walks=read_walks(place.folder) if has_paths else [],
            changed_git=read_git_state(place.folder) != git_state,
        )
        return add_trajectory(transcript, self._name_skills(talk.trajectory))

    def _name_skills(self, trajectory: Trajectory) -> Trajectory:
        """Say what the client calls each skill, which need not be its directive's name."""
        skills = [item for item in self._tested_items if item.role == "skill"]
        names = {item.definition: item.name for item in [*skills, *self._other_skills]}
        facts = {"tested_skills": [item.name for item in skills], "skill_names": names}
        return add_facts(trajectory, facts)

    def _converse(
        self, runtime: Runtime, case: Document, place: Place, *, has_server: bool
    ) -> Conversation:
        """Return a conversation that can be graded. Raises EffectError for any other."""
        is_enough = self._loads_tested_skill if is_trigger_only(case) else None
        with scratch_folder() as home:
            request = conversation.Request(
                prompt=case["prompt"],
                folder=place.folder,
                root=place.root,
                variables={} if self._agent.client else place.variables,
                seconds=self._seconds,
                stops_at_denial=False,
                has_server=has_server,
                clean_home=os.path.realpath(home),
                is_enough=is_enough,
            )
            talk = run_turns(runtime, self._agent, request, case.get("turns", ()))
        if talk.cost is not None:
            report_bill(Bill(cost=talk.cost))
        if is_enough and any(map(is_enough, talk.trajectory.list_calls())):
            return talk
        if talk.ending == Ending.CANCELLED:
            raise Cancelled
        if talk.ending != Ending.FINISHED:
            raise EffectError(talk.problem, talk.hint)
        last_step = talk.trajectory.steps[-1]
        if talk.denials and last_step.tool_calls:  # Its client ended the turn at the denial.
            denied = explain_denials(self._agent, talk.denials)
            raise EffectError(denied.problem, denied.hint)
        return talk

    def _describe_denials(self, talk: Conversation) -> str | None:
        if not talk.denials:
            return None
        denied = explain_denials(self._agent, talk.denials)
        return f"{denied.problem}; {denied.hint}"

    def _loads_tested_skill(self, call: ToolCall) -> bool:
        return not self._tested_skills.isdisjoint(list_asked_skills(call))

    def _install(self, case: Document, *, baseline: bool) -> _Installation:
        needs = _Needs(not baseline, "should_trigger" in case, bool(list_followed_paths(case)))
        if needs not in self._installations:
            files = self._plan_files(needs)
            parts = [
                [name, digest_copy(file.content), file.is_executable]
                for name, file in sorted(files.items())
            ]
            self._installations[needs] = _Installation(files, hash_values(parts))
        return self._installations[needs]

    def _plan_files(self, needs: _Needs) -> Outputs:
        items = []
        if needs.directives:
            items += self._tested_items
        if needs.other_skills:
            items += self._other_skills
        if needs.paths:
            items += self._exportable.paths.values()
        client = self._agent.client or _FORMATS_FOR_A_COMMAND
        files = plan_files(items, self._revision.source, client)
        if needs.paths:
            # A step's own file stays as it is, since an export's copy is no definition.
            files |= self._library.files
        return files

    @cached_property
    def _exportable(self) -> Exportable:
        tested = {name: self._revision.document("directive", name) for name in self._tested}
        return list_exportable(self._read_catalog(), self._revision.source, tested)

    @cached_property
    def _library(self) -> Library:
        return collect_library(self._revision, self._read_catalog())

    @cached_property
    def _tested_items(self) -> list[Item]:
        return [self._exportable.directives[name] for name in dict.fromkeys(self._tested)]

    @cached_property
    def _tested_skills(self) -> set[str]:
        return {fold_skill_name(item.name) for item in self._tested_items if item.role == "skill"}

    @cached_property
    def _other_skills(self) -> list[Item]:
        # Another client's version of a tested skill is no rival of it.
        tested_names = {item.known_as for item in self._tested_items if item.known_as}
        return [
            item
            for name, item in self._exportable.directives.items()
            if is_offered_skill(item)
            and name not in self._tested
            and item.known_as not in tested_names
        ]
