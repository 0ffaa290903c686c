"""A suite with all that it depends on, and the hashes that say when a result is stale."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.wording import some
from syncd.core.definitions.attachments import extract_skill_settings
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.libraries.pins import find_home
from syncd.core.definitions.source import join_path
from syncd.core.definitions.suites.assertions import hash_case, list_assertions
from syncd.core.definitions.suites.fixtures import find_fixture, find_input_files
from syncd.core.definitions.suites.trigger_cases import select_cases
from syncd.effects.models import ModelSpec
from syncd.effects.trust import Command, Grant
from syncd.evals.case import Case, Fixture, Instructions, SkillFile, Slot
from syncd.evals.histories import split_history, swap_subject
from syncd.evals.subjects import build_subject
from syncd.grading.criteria import build_criteria
from syncd.repo.revision import Revision

# Raising one of these makes every result of its kind stale, so do it only when old results would
# mislead.
_GENERATION_VERSION = "generation 1"
_GRADING_VERSION = "grading 1"
_CONTENT_VERSION = "content 1"


class Suite:
    """A suite as one revision defines it. Raises Refusal where no subject can be chosen.

    `name` may be SUITE+NAME, for the suite with another subject. Its results are recorded under
    that name, or under `history`, and then it shares no attempt with the suite itself.
    """

    def __init__(self, revision: Revision, name: str, *, history: str | None = None) -> None:
        own_name, other_subject = split_history(name)
        if other_subject:
            document = swap_subject(revision, own_name, other_subject)
        else:
            document = revision.document("suite", own_name)
        self.revision = revision
        self.name = history or name
        self.is_own_history = self.name == own_name
        self.document = document
        self._home = find_home(own_name)
        self.inputs: dict[str, str] = {}  # Files, with their ids.
        for file_or_folder in document.get("inputs", ()):
            self.inputs |= find_input_files(revision.source, file_or_folder)
        self.directives = {
            directive: revision.document("directive", directive)
            for directive in document.get("directives", ())
        }
        settings = document.get("subject") or {"model": _require_only_model(revision, name)}
        self.subject = build_subject(revision, own_name, settings, self.inputs)
        self.is_deterministic: bool = document.get("deterministic", self.subject.is_deterministic)
        self._named_judge = find_judge(revision, document.get("judge"))

    @cached_property
    def instructions(self) -> Instructions:
        directives = self.directives.values()
        skill_files = [
            SkillFile(name, join_path(directive["skill"], name))
            for directive in directives
            for name in directive.get("skill_files", ())
        ]
        return Instructions(_join_instructions(directives), skill_files)

    @cached_property
    def cases(self) -> list[Case]:
        instructions = self._identify_instructions()
        cases = self._build_cases(instructions)
        settings = self._list_skill_settings()
        if settings and not self._are_implied(settings, cases):
            return self._build_cases([*(instructions or ()), settings])
        return cases

    @cached_property
    def content(self) -> str:
        """The hash of all that the results depend on. Equal content is the same iteration."""
        cases = []
        for case in self.cases:
            gradings = [slot.grading for slot in case.slots]
            cases.append([case.id, case.document.get("category"), case.definition, gradings])
        return hash_values(_CONTENT_VERSION, self.name, self.is_deterministic, sorted(cases))

    @cached_property
    def is_judged(self) -> bool:
        return any(criterion.is_judged for case in self.cases for criterion in case.criteria)

    @property
    def judge(self) -> ModelSpec | None:
        """The judge, if there is one and an assertion needs it."""
        return self._named_judge if self.is_judged else None

    def preload(self) -> None:
        """Read all that would otherwise be read on first use."""
        _ = self.content

    def has_same_content(self, other: "Suite") -> bool:
        # A shortcut that spares hashing the other's cases.
        has_more_sources = self._cases_name_files() or self.subject.installs_directives
        if not has_more_sources and self._hash_sources() == other._hash_sources():
            return True
        return self.content == other.content

    def check_commands(self) -> list[Command]:
        """Return the commands that its assertions run."""
        criteria = (criterion for case in self.cases for criterion in case.criteria)
        return [criterion.command for criterion in criteria if criterion.command]

    def grants(self) -> Iterator[Grant]:
        """Yield every command and endpoint that a run may need approval for."""
        if self.subject.grant:
            yield self.subject.grant
        if self.judge:
            yield self.judge.grant
        yield from self.check_commands()

    def fixture_files(self) -> dict[str, str]:
        """Return the files that its cases are given, with their ids."""
        fixtures = (fixture for case in self.cases for fixture in case.fixtures.values())
        return {fixture.file: fixture.blob for fixture in fixtures}

    def input_files(self) -> dict[str, str]:
        """Return its `inputs` and the files of its commands, with their ids."""
        files = dict(self.inputs)
        for grant in self.grants():
            if isinstance(grant, Command):
                files.update(grant.inputs)
        return files

    def files(self) -> dict[str, str]:
        """Return every file of the repository that a run reads from disk, with its id."""
        return self.input_files() | self.fixture_files()

    def definitions(self) -> dict[str, Document]:
        """Return what the suite uses, by KIND:NAME, for its snapshot."""
        definitions = {f"suite:{self.name}": omit_keys(self.document, "cases")}
        for name, directive in self.directives.items():
            definitions[f"directive:{name}"] = directive
        definitions |= self.subject.definitions()
        if self.judge:
            definitions[f"model:{self.judge.name}"] = self.judge.identity
        return definitions

    def _cases_name_files(self) -> bool:
        has_fixtures = any(case.fixtures or case.missing for case in self.cases)
        return has_fixtures or bool(self.check_commands())

    def _hash_sources(self) -> str:
        """Hash all that the cases are made from, apart from the files that they name."""
        return hash_values(
            self.name,
            self.document,
            self.subject.identity(),
            self._identify_instructions(),
            self._list_skill_settings(),
            self.inputs,
            self._named_judge.identity if self._named_judge else None,
        )

    def _identify_instructions(self) -> list[object] | None:
        if not self.subject.reads_instructions:
            return None
        return _identify_directives(list(self.directives.values()))

    def _list_skill_settings(self) -> list[Document]:
        """List each directive's front matter and programs, if the subject can reach any skill's."""
        directives = self.directives.values()
        has_skill = any("skill" in directive for directive in directives)
        if not (has_skill and self.subject.has_skill_folder):
            return []
        return [extract_skill_settings(directive) for directive in directives]

    def _are_implied(self, settings: list[Document], cases: list[Case]) -> bool:
        """Return whether these are the settings that the cases' hashes stand for, unsaid.

        The first rules hashed no settings, so their results stand for those of the commit that
        was measured. Where no such commit is known, the hashes stand for a skill with none.
        """
        slots = (slot for case in cases for slot in case.slots if not slot.baseline)
        measured = []
        for revision in self.revision.load_measured(slot.generation for slot in slots):
            if not self.directives.keys() <= set(revision.names("directive")):
                continue
            directives = [revision.document("directive", name) for name in self.directives]
            # If they differ, it was an edit that was measured, and the commit says nothing of it.
            if _identify_directives(directives) == self._identify_instructions():
                measured.append([extract_skill_settings(directive) for directive in directives])
        if not measured:
            return not any(settings)
        return all(earlier == settings for earlier in measured)

    def _build_cases(self, instructions: object) -> list[Case]:
        subject = self.subject.identity()
        if not self.is_own_history:
            subject = [self.name, subject]
        # By whether it is the baseline's: the hash of what all the outputs have in common.
        setups = {False: hash_values(_GENERATION_VERSION, subject, instructions)}
        if self.document.get("baseline"):
            setups[True] = hash_values(_GENERATION_VERSION, subject, None)
        return [self._build_case(case, setups) for case in select_cases(self.document)]

    def _build_case(self, case: Document, setups: dict[bool, str]) -> Case:
        fixtures, missing = self._find_fixtures(case)
        assertions = list_assertions(case)
        criteria = build_criteria(assertions, case, self.revision, self.inputs, self._named_judge)

        question = [case.get(key) or None for key in self.subject.case_keys]
        if "turns" in case:
            question.append(case["turns"])
        blobs = {name: fixture.blob for name, fixture in fixtures.items()}
        graded_by = [[criterion.key, criterion.text] for criterion in criteria]
        repeats = int(self.document.get("repeats", 1))
        slots = []
        for baseline, setup in setups.items():
            added = self.subject.identify_set_up(case, baseline=baseline)
            for repeat in range(1, repeats + 1):
                generation = hash_values(setup, question, blobs, repeat, *added)[:32]
                grading = hash_values(_GRADING_VERSION, generation, graded_by)[:32]
                slots.append(Slot(baseline, repeat, generation, grading))
        return Case(case["id"], case, hash_case(case), criteria, fixtures, missing, slots)

    def _find_fixtures(self, case: Document) -> tuple[dict[str, Fixture], list[str]]:
        """Return the files that a case's `files` stand for, and the names that stand for none."""
        fixtures = {}
        missing = []
        cases_file = case.get("cases_file", self.document.get("cases_file"))
        for listed in dict.fromkeys(case.get("files", ())):
            found = find_fixture(self.revision.source, listed, cases_file, self._home)
            if not found:
                missing.append(listed)
            for name, (file, blob) in found.items():
                fixtures[name] = Fixture(file, blob)
        return fixtures, missing


def find_judge(revision: Revision, name: str | None = None) -> ModelSpec | None:
    """Return the model of this name, or by default the configured judge, if there is one."""
    name = name or revision.config.get("judge", "")
    if name not in revision.config.get("models", {}):
        return None
    return revision.model(name)


def _join_instructions(directives: Iterable[Document]) -> str:
    texts = [directive.get("instructions") or directive["description"] for directive in directives]
    return "\n\n".join(text.strip() for text in texts)


def _identify_directives(directives: list[Document]) -> list[object]:
    skill_files = [directive.get("skill_files") for directive in directives]
    return [_join_instructions(directives), skill_files]


def _require_only_model(revision: Revision, suite: str) -> str:
    models: list[str] = list(revision.config.get("models", {}))
    if len(models) == 1:
        return models[0]
    if models:
        hint = Hint(f"add `subject: {{model: NAME}}` to it, with one of: {some(models)}")
    else:
        hint = Hint(
            "add a model under `models` in .syncd.yaml, ",
            "or give the suite `subject: {command: [...]}`; if a model is there, ",
            Call("check"),
            " shows what is wrong with it",
        )
    raise Refusal(Code.NO_SUBJECT, f"the suite {suite} has no subject", hint)
