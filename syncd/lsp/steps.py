"""Finds where a step is written, also one that is inside a call."""

from typing import NamedTuple

from lsprotocol import types

from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import expand_steps
from syncd.core.definitions.read import read_document
from syncd.core.formats.yaml.read import locate_values
from syncd.lsp.workspace import Workspace


class WrittenStep(NamedTuple):
    file: str
    position: int  # Among the file's steps.
    step: Document
    range: types.Range


class StepFinder:
    """Finds steps by their ids. It reads each file once, so it must not outlast an edit."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._steps: dict[str, dict[str, WrittenStep]] = {}

    def find(self, file: str, step_id: str) -> WrittenStep | None:
        """Find a step of a path, such as `call.inner`. Failing that, find the call that has it."""
        own_id, _, inner_id = step_id.partition(".")
        if file not in self._steps:
            self._steps[file] = self._read_steps(file)
        written = self._steps[file].get(own_id)
        if written is None or not inner_id or "path" not in written.step:
            return written
        callee = self.find_named_file(written, "path")
        return (self.find(callee, inner_id) if callee else None) or written

    def find_named_file(self, written: WrittenStep, kind: str) -> str | None:
        """Return the file of the directive or the path that a step names."""
        name = written.step.get(kind, "")
        library = self._workspace.layout.find_library(written.file)
        return self._workspace.list_names(kind).get(f"{library}.{name}" if library else name)

    def _read_steps(self, file: str) -> dict[str, WrittenStep]:
        text = self._workspace.read_text(file)
        document, problems = read_document("path", text.text.encode(errors="replace"))
        if problems or "steps" not in document or file in self._workspace.half_typed:
            return {}
        places = locate_values(text.text)
        steps = {}
        for position, step in enumerate(expand_steps(document)):
            pointer = ("steps", position)
            named = [(*pointer, "id"), (*pointer, "directive"), (*pointer, "path"), pointer]
            place = next(places[each].value for each in named if each in places)
            steps[step["id"]] = WrittenStep(file, position, step, text.find_range(*place))
        return steps
