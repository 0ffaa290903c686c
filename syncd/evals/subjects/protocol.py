"""What every kind of subject provides."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from syncd.core.definitions.documents import Document
from syncd.effects.models import Model, ModelSpec
from syncd.effects.runtime import Runtime
from syncd.effects.trust import Grant
from syncd.evals.case import Case
from syncd.evals.scratch import Scratch
from syncd.storage.records.transcripts import Transcript


class Request(NamedTuple):
    """One case for a subject to answer, and the means to do so."""

    case: Case
    instructions: str  # Empty for the baseline.
    scratch: Scratch
    runtime: Runtime
    model: Model | None  # Connected to the subject's `model`, if it has one.


class Subject(Protocol):
    """What answers a suite's cases.

    A kind inherits from this class, and overrides the defaults that do not suit it.
    """

    # The subject in words, as the logbook shows it.
    label: str
    # The keys of a case that an output depends on. They are hashed into result keys, in order.
    case_keys: tuple[str, ...] = ("prompt",)
    # The command or the endpoint that needs approval before it runs.
    grant: Grant | None = None
    # The configured model that it calls.
    model: ModelSpec | None = None
    # Whether an output depends on the instructions of the suite's directives.
    reads_instructions: bool = True
    # Whether it can reach a skill's folder, and so its programs and its front matter.
    has_skill_folder: bool = False
    # Whether it finds the directives as a client does, so that a skill's description counts too.
    installs_directives: bool = False
    # Whether an output counts as a call. One that does not is made again, and never read back.
    costs_a_call: bool = True
    # The default for the suite's `deterministic`.
    is_deterministic: bool = False
    # Whether only the pool's size limits how many outputs are made at once. If so, the pool does
    # not grow to keep a judge busy.
    is_limited_by_pool: bool = False
    # Whether thinking that comes in the text of an answer is graded with it.
    keeps_thinking: bool = False

    def identity(self) -> object:
        """Return, as JSON, all of the subject that could change an output.

        It is hashed into result keys, so a change to its form makes every result stale.
        """

    def identify_set_up(self, case: Document, *, baseline: bool) -> list[object]:
        """Return, as JSON, what else one case's output depends on. It is hashed too."""
        return []

    def count_calls(self, case: Document) -> int:
        """Return how many calls one output for a case takes."""
        return 1 + len(case.get("turns", ())) if self.costs_a_call else 0

    def require_ready(self, runtime: Runtime, cases: Sequence[Document]) -> None:
        """Raise Refusal if it cannot answer these cases here. Called before anything is spent."""
        return

    def set_up(self, folder: str, *, case: Document, baseline: bool) -> None:
        """Add what it needs to a folder that has the case's files. Called from many threads."""
        return

    def run(self, request: Request) -> Transcript:
        """Answer one case. Raises EffectError if there is no answer. Called from many threads."""

    def definitions(self) -> dict[str, Document]:
        """Return the definitions that it uses, by KIND:NAME, for an iteration's snapshot."""
        return {}

    def list_definitions(self) -> list[str]:
        """Name those, as KIND:NAME, and the called paths that are expanded in them."""
        return list(self.definitions())

    def own_files(self) -> set[str]:
        """Return the files that are the subject itself, so a change to them weakens no check."""
        return set()
