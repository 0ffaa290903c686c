"""A subject that is a command. It gets the prompt on stdin, in a scratch folder."""

from collections.abc import Mapping

from syncd.base.wording import clipped
from syncd.core.definitions.documents import Document
from syncd.effects.commands import run_command
from syncd.effects.runtime import EffectError
from syncd.evals.subjects.answers import extract_answer
from syncd.evals.subjects.protocol import Request, Subject
from syncd.repo.revision import Revision
from syncd.storage.records.transcripts import Transcript

_DEFAULT_SECONDS = 300


class CommandSubject(Subject):
    is_limited_by_pool = True
    has_skill_folder = True

    def __init__(self, revision: Revision, settings: Document, inputs: Mapping[str, str]) -> None:
        self._revision = revision
        self._command = revision.command(settings["command"], inputs)
        self._seconds: float = settings.get("timeout", _DEFAULT_SECONDS)
        self._clutter: list[str] = settings.get("clutter", [])
        self.keeps_thinking = settings.get("keep_thinking", False)
        self.label = f"command {clipped(self._command.what, 200)}"
        self.grant = self._command

    def identity(self) -> object:
        identity: list[object] = ["command", self._command]
        if self.keeps_thinking:
            identity.append("keep_thinking")
        if self._clutter:
            identity.append(self._clutter)
        return identity

    def own_files(self) -> set[str]:
        # Built without the suite's `inputs`, which leaves the scripts that its arguments name.
        return set(self._revision.command(self._command.arguments).inputs)

    def run(self, request: Request) -> Transcript:
        runtime = request.runtime
        prompt = request.case.document["prompt"]
        place = request.scratch.prepare()
        finished = run_command(runtime, self._command, place, prompt, self._seconds)
        if finished.code:
            printed = finished.output_tail(runtime.mask) or "it printed nothing"
            raise EffectError(f"the subject exited with {finished.code}: {printed}")
        parted = extract_answer(finished.out, keep_thinking=self.keeps_thinking)
        changes = request.scratch.collect_changes(runtime.mask, self._clutter)
        return Transcript(
            instructions=request.instructions,
            prompt=prompt,
            thinking=parted.thinking,
            output=parted.answer,
            stderr=finished.err,
            duration_ms=finished.duration_ms,
            files=changes.written,
            removed=changes.removed,
        )
