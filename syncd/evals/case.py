"""A suite's case, ready to run, and the instructions that it runs with."""

from collections.abc import Sequence
from typing import NamedTuple

from syncd.core.definitions.documents import Document
from syncd.grading.criteria import Criterion


class Slot(NamedTuple):
    """One attempt that a case needs."""

    baseline: bool
    repeat: int
    generation: str  # The hash of all that the output depends on.
    grading: str  # The hash of all that the verdicts depend on.


class Fixture(NamedTuple):
    """A file of the repository that a case is given."""

    file: str
    blob: str


class Case(NamedTuple):
    id: str
    document: Document
    definition: str  # The hash of its prompt and assertions.
    criteria: list[Criterion]
    fixtures: dict[str, Fixture]  # By their names in the scratch folder.
    missing: list[str]  # The names in its `files` that the repository does not have.
    slots: list[Slot]


class SkillFile(NamedTuple):
    """A file of a skill, other than its instructions."""

    name: str  # Inside the skill's folder.
    file: str  # In the repository.


class Instructions(NamedTuple):
    """What the directives under test tell a subject."""

    text: str
    skill_files: Sequence[SkillFile]


NO_INSTRUCTIONS = Instructions("", ())  # For the baseline.
