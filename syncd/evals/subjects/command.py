"""A subject that is a command. It gets the prompt on stdin, in a scratch folder."""

import codecs
import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.wording import clipped, some
from syncd.core.definitions.documents import Document
from syncd.core.definitions.templates import find_placeholders
from syncd.core.formats.atif import Trajectory, decode_trajectory
from syncd.effects.commands import run_command
from syncd.effects.runtime import LARGEST_OUTPUT, LARGEST_OUTPUT_MIB, EffectError
from syncd.evals.subjects.answers import extract_answer
from syncd.evals.subjects.conversation import hold_conversation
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

    def identify_set_up(self, case: Document, *, baseline: bool) -> list[object]:
        state = case.get("state", {})
        named = find_placeholders(list(self._command.arguments))
        filled = {key: state[key] for key in named if key in state}
        return [filled] if filled else []

    def own_files(self) -> set[str]:
        # Built without the suite's `inputs`, which leaves the scripts that its arguments name.
        return set(self._revision.command(self._command.arguments).inputs)

    def run(self, request: Request) -> Transcript:
        return hold_conversation(request, self._answer)

    def _answer(self, request: Request) -> Transcript:
        runtime = request.runtime
        prompt = request.case.document["prompt"]
        place = request.scratch.prepare()
        # Beside its folder, so that it is none of the files that it made.
        trajectory_file = os.path.join(os.path.dirname(place.folder), "trajectory.json")
        with contextlib.suppress(OSError):
            os.unlink(trajectory_file)  # That of the turn before.
        place = place._replace(variables={**place.variables, "SYNCD_TRAJECTORY": trajectory_file})
        finished = run_command(runtime, self._command, place, prompt, self._seconds)
        if finished.code:
            printed = finished.output_tail(runtime.mask) or "it printed nothing"
            raise EffectError(f"the subject exited with {finished.code}: {printed}")
        parted = extract_answer(finished.out, keep_thinking=self.keeps_thinking)
        changes = request.scratch.collect_changes(runtime.mask, self._clutter)
        transcript = Transcript(
            instructions=request.instructions,
            prompt=prompt,
            thinking=parted.thinking,
            output=parted.answer,
            stderr=finished.err,
            duration_ms=finished.duration_ms,
            files=changes.written,
            removed=changes.removed,
        )
        if not os.path.lexists(trajectory_file):
            return transcript
        return add_trajectory(transcript, _read_trajectory(Path(trajectory_file)))


def refuse_turns(cases: Sequence[Document], why: str) -> None:
    names = [case["id"] for case in cases if case.get("turns")]
    if names:
        message = f"{why}, which cannot take the `turns` of {some(names, 3)}"
        hint = "use a model, a command or an agent's client as the subject, or remove `turns`"
        raise Refusal(Code.NO_SUBJECT, message, hint)


def add_trajectory(transcript: Transcript, trajectory: Trajectory) -> Transcript:
    """Return the transcript with a trajectory, and with the tokens that it tells of."""
    totals = trajectory.totals
    metrics = [step.metrics for step in trajectory.steps if step.metrics]
    given = totals.total_prompt_tokens or sum(used.prompt_tokens or 0 for used in metrics)
    made = totals.total_completion_tokens or sum(used.completion_tokens or 0 for used in metrics)
    transcript = transcript.replace(trajectory=trajectory.to_json())
    if not given and not made:
        return transcript
    return transcript.replace(input_tokens=given, output_tokens=made, tokens=given + made)


def _read_trajectory(file: Path) -> Trajectory:
    try:
        if not file.is_file():  # To open a pipe would be to wait for ever.
            raise ValueError("it is not a file")
        if file.stat().st_size > LARGEST_OUTPUT:
            raise ValueError(f"it is over {LARGEST_OUTPUT_MIB} MiB")
        content = file.read_bytes().removeprefix(codecs.BOM_UTF8)
        return decode_trajectory(msgspec.json.decode(content))
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        reason = clipped(str(error), 300)
        message = f"what the subject wrote to $SYNCD_TRAJECTORY is not ATIF: {reason}"
        raise EffectError(message, "have it write valid ATIF there, or nothing") from None
