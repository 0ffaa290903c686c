"""A subject that is a model from .syncd.yaml."""

from collections.abc import Mapping

from syncd.core.definitions.documents import Document
from syncd.core.definitions.source import resolve
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode
from syncd.effects.runtime import EffectError
from syncd.evals.subjects.answers import expects_silence, extract_answer
from syncd.evals.subjects.protocol import Request, Subject
from syncd.repo.revision import Revision
from syncd.storage.records.transcripts import Transcript


class ModelSubject(Subject):
    def __init__(self, revision: Revision, settings: Document, inputs: Mapping[str, str]) -> None:
        self._source = revision.source
        self._spec = revision.model(settings["model"])
        self._inputs = inputs
        self.keeps_thinking = settings.get("keep_thinking", False)
        self.label = f"model {self._spec.label}"
        self.grant = self._spec.grant
        self.model = self._spec

    def identity(self) -> object:
        identity: list[object] = ["model", self._spec.identity, self._inputs]
        if self.keeps_thinking:
            identity.append("keep_thinking")
        return identity

    def definitions(self) -> dict[str, Document]:
        return {f"model:{self._spec.name}": self._spec.identity}

    def run(self, request: Request) -> Transcript:
        assert request.model is not None
        prompt = request.case.document["prompt"]
        # A model has no folder, so it gets a case's files in its prompt.
        for name, fixture in request.case.fixtures.items():
            text = self._read_text(fixture.file)
            prompt += f"\n\n<file name={name!r}>\n{text.rstrip()}\n</file>"
        reply = request.model.ask(request.instructions, prompt)
        parted = extract_answer(reply.text, keep_thinking=self.keeps_thinking)
        thinking = "\n\n".join(filter(None, [reply.thinking, parted.thinking]))
        if not parted.answer.strip() and not expects_silence(request.case.document):
            what = "only its thinking" if thinking else "no answer"
            hint = 'if the case wants none, assert `equals: ""`'
            raise EffectError(f"the model {self._spec.name} gave {what}", hint)
        return Transcript(
            instructions=request.instructions,
            prompt=prompt,
            thinking=thinking or parted.thinking,
            output=parted.answer,
            duration_ms=reply.duration_ms,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            tokens=reply.tokens,
        )

    def _read_text(self, file: str) -> str:
        target, _ = resolve(self._source, file)
        try:
            return decode(self._source.read(target))
        except Unreadable as error:
            message = f"{file} cannot go in a prompt: {error}"
            raise EffectError(message, "a command subject can take any file") from None
