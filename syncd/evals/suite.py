"""A suite with all that it depends on, and the hashes that say when a result is stale."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from syncd.base.canonical import hashed
from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import clipped, some
from syncd.core.definitions.paths.build import directives_named
from syncd.core.definitions.paths.model import Document, without
from syncd.core.definitions.suites.assertions import assertions_of, definition_of
from syncd.core.definitions.suites.fixtures import files_named, find_fixture
from syncd.effects.models import ModelSpec
from syncd.effects.trust import Command, Grant
from syncd.grading.criteria import Criterion, criteria_from
from syncd.repo.revision import Revision

# Raising one of these makes every result of that kind stale, so do it only when old results would mislead.
_GENERATION, _GRADING, _CONTENT = "generation 1", "grading 1", "content 1"
_STEERS_A_WALK = ("requires_state", "invalidates_state", "produces_state", "reports_state")
_FOR_READERS = ("description", "metadata")


class Slot(NamedTuple):
    """One attempt that a case needs."""

    baseline: bool
    repeat: int
    generation: str
    grading: str


class Case(NamedTuple):
    id: str
    document: Document
    definition: str
    criteria: list[Criterion]
    files: dict[
        str, tuple[str, str]
    ]  # from its name in the scratch folder to the repository's file and its id
    missing: list[str]
    slots: list[Slot]


class Suite:
    """Raises Refusal where no subject can be chosen."""

    def __init__(self, library: Revision, name: str) -> None:
        self.library = library
        self.name = name
        self.document = document = library.document("suite", name)
        subject = document.get("subject") or {"model": _only_model(library, name)}
        self.inputs = {
            file: blob
            for one in document.get("inputs", ())
            for file, blob in files_named(library.source, one).items()
        }
        self.directives = {
            one: library.document("directive", one) for one in document.get("directives", ())
        }
        self.model = library.model(subject["model"]) if "model" in subject else None
        self.command = (
            library.command(subject["command"], self.inputs) if "command" in subject else None
        )
        self.path: str | None = subject.get("path")
        self.seconds: float = subject.get("timeout", 300)
        judge: str = document.get("judge", library.config.get("judge", ""))
        self._judge = library.model(judge) if judge in library.config.get("models", {}) else None
        self.is_deterministic: bool = document.get("deterministic", self.path is not None)

    @cached_property
    def instructions(self) -> str:
        texts = (one.get("instructions") or one["description"] for one in self.directives.values())
        return "\n\n".join(text.strip() for text in texts)

    @cached_property
    def walked(self) -> tuple[Document, dict[str, Document]]:
        """For a path subject: the path and its directives."""
        assert self.path is not None
        path = self.library.document("path", self.path)
        return path, {
            name: self.library.document("directive", name) for name in directives_named(path)
        }

    @cached_property
    def cases(self) -> list[Case]:
        variants = {False: hashed(_GENERATION, self._subject(), self._given())}
        if self.document.get("baseline"):
            variants[True] = hashed(_GENERATION, self._subject(), None)
        return [self._case(case, variants) for case in self.document["cases"]]

    @cached_property
    def content(self) -> str:
        """Equal content is the same iteration."""
        cases = [
            [
                case.id,
                case.document.get("category"),
                case.definition,
                [slot.grading for slot in case.slots],
            ]
            for case in self.cases
        ]
        return hashed(_CONTENT, self.name, self.is_deterministic, sorted(cases))

    def loaded(self) -> "Suite":
        """Reads now all that would otherwise be read on first use."""
        _ = self.content
        return self

    def has_content_of(self, other: "Suite") -> bool:
        """Spares hashing the other's cases, where they name no file and all that they are made from is the same."""
        names_files = any(
            case.files or case.missing or any(one.command for one in case.criteria)
            for case in self.cases
        )
        return (
            not names_files and self._basis() == other._basis()
        ) or self.content == other.content

    @cached_property
    def is_judged(self) -> bool:
        return any(criterion.is_judged for case in self.cases for criterion in case.criteria)

    @property
    def judge(self) -> ModelSpec | None:
        return self._judge if self.is_judged else None

    @property
    def subject_label(self) -> str:
        if self.command:
            return f"command {clipped(self.command.what, 200)}"
        return f"model {self.model.label}" if self.model else f"path {self.path}"

    @property
    def subject_grant(self) -> Grant | None:
        return self.model.grant if self.model else self.command

    def grants(self) -> Iterator[Grant]:
        yield from filter(None, (self.subject_grant, self.judge and self.judge.grant))
        yield from (
            criterion.command
            for case in self.cases
            for criterion in case.criteria
            if criterion.command
        )

    def files(self) -> dict[str, str]:
        """Every file of the repository that a run reads from disk."""
        commands = (grant.inputs for grant in self.grants() if isinstance(grant, Command))
        found = {file: blob for inputs in (self.inputs, *commands) for file, blob in inputs.items()}
        return found | {file: blob for case in self.cases for file, blob in case.files.values()}

    def definitions(self) -> dict[str, Document]:
        """What the suite uses, by KIND:NAME, for its snapshot."""
        used = {f"suite:{self.name}": without(self.document, "cases")}
        used |= {f"directive:{name}": document for name, document in self.directives.items()}
        if self.path:
            used[f"path:{self.path}"] = self.walked[0]
            used |= {
                f"directive:{name}": _steering(document)
                for name, document in self.walked[1].items()
            }
        return used | {
            f"model:{model.name}": model.identity for model in (self.model, self.judge) if model
        }

    def _basis(self) -> str:
        judge = self._judge and self._judge.identity
        return hashed(self.name, self.document, self._subject(), self._given(), self.inputs, judge)

    def _subject(self) -> Any:
        if self.path:
            path, directives = self.walked
            steps = [
                step if isinstance(step, str) else without(step, *_FOR_READERS)
                for step in path["steps"]
            ]
            contracts = {name: _steering(document) for name, document in directives.items()}
            return ["path", without(path, *_FOR_READERS) | {"steps": steps}, contracts, self.inputs]
        return (
            ["model", self.model.identity, self.inputs] if self.model else ["command", self.command]
        )

    def _given(self) -> Any:
        return (
            None
            if self.path
            else [self.instructions, [one.get("skill_files") for one in self.directives.values()]]
        )

    def _case(self, case: Document, variants: dict[bool, str]) -> Case:
        library, cases_file = self.library, self.document.get("cases_file")
        found = {
            name: find_fixture(library.source, name, cases_file) for name in case.get("files", ())
        }
        files = {name: file for named in found.values() for name, file in named.items()}
        criteria = criteria_from(assertions_of(case), case, library, self.inputs, self._judge)
        asked = [
            case.get(key) or None
            for key in (("state", "reports", "approvals") if self.path else ("prompt",))
        ]
        given = {name: blob for name, (_, blob) in files.items()}
        graded_by = [[criterion.key, criterion.text] for criterion in criteria]
        slots = []
        for baseline, variant in variants.items():
            for repeat in range(1, int(self.document.get("repeats", 1)) + 1):
                generation = hashed(variant, asked, given, repeat)[:32]
                slots.append(
                    Slot(baseline, repeat, generation, hashed(_GRADING, generation, graded_by)[:32])
                )
        missing = [name for name, named in found.items() if not named]
        return Case(case["id"], case, definition_of(case), criteria, files, missing, slots)


def _only_model(library: Revision, suite: str) -> str:
    models = list(library.config.get("models", {}))
    if len(models) == 1:
        return str(models[0])
    if models:
        hint = f"add `subject: {{model: NAME}}` to it, with one of: {some(models)}"
    else:
        hint = (
            "add a model under `models` in .syncd.yaml, or give the suite `subject: {command: [...]}`;"
            " if a model is there, `syncd check` shows what is wrong with it"
        )
    raise Refusal(Code.NO_SUBJECT, f"the suite {suite} has no subject", hint)


def _steering(directive: Document) -> Document:
    """A path subject never reads instructions, so rewording them must not make its results stale."""
    return {key: directive[key] for key in _STEERS_A_WALK if key in directive}
