"""A subject that is a path. It is walked with no model, by the script in each case."""

from collections.abc import Mapping
from functools import cached_property

from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.paths.build import build_path, list_directive_names
from syncd.core.definitions.paths.calls import list_callees
from syncd.core.engine.simulate import MAX_MOVES, EndlessWalk, simulate
from syncd.effects.runtime import EffectError
from syncd.evals.subjects.protocol import Request, Subject
from syncd.repo.revision import Revision
from syncd.storage.records.transcripts import SimulatedWalk, Transcript

# A walk never reads instructions or descriptions, so rewording them must not make results stale.
_STEERING_KEYS = ("requires_state", "invalidates_state", "produces_state", "reports_state")
_KEYS_FOR_READERS = ("description", "metadata")


class PathSubject(Subject):
    case_keys = ("state", "reports", "approvals")
    reads_instructions = False
    costs_a_call = False
    is_deterministic = True

    def __init__(self, revision: Revision, settings: Document, inputs: Mapping[str, str]) -> None:
        self._revision = revision
        self._name: str = settings["path"]
        self._inputs = inputs
        self.label = f"path {self._name}"

    def identity(self) -> object:
        path = omit_keys(self._path, "written_steps", *_KEYS_FOR_READERS)
        path["steps"] = [
            step if isinstance(step, str) else omit_keys(step, *_KEYS_FOR_READERS)
            for step in path["steps"]
        ]
        if "calls" in path:
            calls = path["calls"].items()
            path["calls"] = {name: omit_keys(call, *_KEYS_FOR_READERS) for name, call in calls}
        return ["path", path, self._extract_steering(), self._inputs]

    def definitions(self) -> dict[str, Document]:
        definitions = {f"path:{self._name}": self._path}
        for name, steering in self._extract_steering().items():
            definitions[f"directive:{name}"] = steering
        return definitions

    def list_definitions(self) -> list[str]:
        return [*self.definitions(), *(f"path:{name}" for name in list_callees(self._path))]

    def run(self, request: Request) -> Transcript:
        case = request.case.document
        path = build_path(self._name, self._path, self._directives)
        try:
            walk = simulate(
                path, case.get("state", {}), case.get("reports", {}), case.get("approvals", {})
            )
        except EndlessWalk:
            message = f"the walk had not ended after {MAX_MOVES:,} steps"
            raise EffectError(message, "lower its max_visits") from None
        return Transcript(
            output="\n".join([*walk.story, f"{walk.status}: {walk.why}"]),
            duration_ms=0,
            walk=SimulatedWalk(
                status=walk.status, why=walk.why, visits=walk.visits, state=dict(walk.state)
            ),
        )

    @cached_property
    def _path(self) -> Document:
        return self._revision.document("path", self._name)

    @cached_property
    def _directives(self) -> dict[str, Document]:
        names = list_directive_names(self._path)
        return {name: self._revision.document("directive", name) for name in names}

    def _extract_steering(self) -> dict[str, Document]:
        """Return the keys of each directive that decide where a walk goes."""
        return {
            name: {key: directive[key] for key in _STEERING_KEYS if key in directive}
            for name, directive in self._directives.items()
        }
