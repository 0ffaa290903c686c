"""A subject that is a model from .syncd.yaml."""

from collections.abc import Mapping

from syncd.core.definitions.documents import Document
from syncd.core.definitions.source import resolve
from syncd.core.definitions.suites.turns import list_messages
from syncd.core.engine.scores.usage import sum_if_known
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import MAX_FILE_BYTES, decode
from syncd.effects.messages import Message
from syncd.effects.providers import Reply
from syncd.effects.runtime import EffectError
from syncd.evals.case import Case
from syncd.evals.subjects.answers import expects_silence, extract_answer
from syncd.evals.subjects.model_trajectory import build_trajectory
from syncd.evals.subjects.protocol import Request, Subject
from syncd.repo.revision import Revision
from syncd.storage.records.transcripts import Transcript

LONGEST_ATTACHED_TEXT = 32_000_000
_USE_A_COMMAND = "give it less, or use a command as the subject"


class ModelSubject(Subject):
    def __init__(self, revision: Revision, settings: Document, inputs: Mapping[str, str]) -> None:
        self._source = revision.source
        self._spec = revision.model(settings["model"])
        self._inputs = inputs
        self._tools: list[Document] = settings.get("tools", [])
        self.keeps_thinking = settings.get("keep_thinking", False)
        self.label = f"model {self._spec.label}"
        self.grant = self._spec.grant
        self.model = self._spec

    def identity(self) -> object:
        identity: list[object] = ["model", self._spec.identity, self._inputs]
        if self.keeps_thinking:
            identity.append("keep_thinking")
        if self._tools:
            identity.append(self._tools)
        return identity

    def definitions(self) -> dict[str, Document]:
        return {f"model:{self._spec.name}": self._spec.identity}

    def run(self, request: Request) -> Transcript:
        prompt, *turns = list_messages(request.case.document)
        prompt += self._render_files(request.case)
        questions = [prompt, *turns]
        history: list[Message] = []
        replies: list[Reply] = []
        for question in questions:
            history.append(Message("user", question))
            reply = self._ask(request, history, is_last=len(replies) == len(turns))
            history.append(Message("assistant", reply.text, reply.tool_calls))
            replies.append(reply)
        return Transcript(
            instructions=request.instructions,
            prompt=prompt,
            thinking="\n\n".join(reply.thinking for reply in replies if reply.thinking) or None,
            output=replies[-1].text,
            duration_ms=sum(reply.duration_ms for reply in replies),
            input_tokens=sum_if_known([reply.input_tokens for reply in replies]),
            output_tokens=sum_if_known([reply.output_tokens for reply in replies]),
            tokens=sum_if_known([reply.tokens for reply in replies]),
            trajectory=build_trajectory(self._spec, questions, replies).to_json(),
        )

    def _ask(self, request: Request, history: list[Message], *, is_last: bool) -> Reply:
        """Return the next reply, with all of its thinking apart from its text."""
        assert request.model is not None
        reply = request.model.converse(request.instructions, history, self._tools)
        parted = extract_answer(reply.text, keep_thinking=self.keeps_thinking)
        thinking = "\n\n".join(filter(None, [reply.thinking, parted.thinking]))
        is_empty = not parted.answer.strip() and not reply.tool_calls
        if is_empty and not (is_last and expects_silence(request.case.document)):
            what = "only its thinking" if thinking else "no answer"
            hint = 'if the case wants none, assert `equals: ""`'
            raise EffectError(f"the model {self._spec.name} gave {what}", hint)
        return reply._replace(text=parted.answer, thinking=thinking)

    def _render_files(self, case: Case) -> str:
        """Return a case's files as text for its prompt, as a model has no folder."""
        rendered = ""
        for name, fixture in case.fixtures.items():
            text = self._read_text(fixture.file)
            rendered += f"\n\n<file name={name!r}>\n{text.rstrip()}\n</file>"
            if len(rendered) > LONGEST_ATTACHED_TEXT:
                message = f"the case's `files` are over {LONGEST_ATTACHED_TEXT:,} characters"
                raise EffectError(message, _USE_A_COMMAND)
        return rendered

    def _read_text(self, file: str) -> str:
        target, _ = resolve(self._source, file)
        try:
            return decode(self._source.read(target, MAX_FILE_BYTES))
        except Unreadable as error:
            message = f"{file} cannot go in a prompt: {error}"
            raise EffectError(message, _USE_A_COMMAND) from None
