"""One output as a page shows it: its text, verdicts, files and conversation, cut to size."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.replies.evals import Attempt
from syncd.base.wording import one_line
from syncd.core.formats.atif import Step, Trajectory, decode_trajectory, to_text
from syncd.core.render.trajectories import describe_arguments, summarize_trajectory
from syncd.evals.logbook.show import load_transcript
from syncd.repo.checkout import Checkout
from syncd.storage.records.transcripts import Transcript, Transcripts, WrittenFile

_MAX_TURNS = 300
_MAX_FILES = 50
_MIN_PART_LENGTH = 200


class Text(NamedTuple):
    """The start of a text, and how many characters were cut from its end."""

    shown: str
    omitted: int


class Turn(NamedTuple):
    """A message, or a tool call with its result."""

    speaker: str  # For a call, the tool.
    text: Text  # For a call, its arguments.
    summary: str | None = None  # Only a call has these three.
    result: Text | None = None
    is_error: bool = False


class Conversation(NamedTuple):
    summary: str
    turns: list[Turn]
    omitted: int


class File(NamedTuple):
    name: str
    text: Text | None
    note: str  # Why there is no text.


class OutputView(NamedTuple):
    attempt: Attempt
    text: Text | None
    absence: str = ""  # Why there is no text.
    extras: tuple[tuple[str, Text], ...] = ()
    files: tuple[File, ...] = ()
    omitted_files: int = 0
    conversation: Conversation | None = None


class OutputReader:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._transcripts = Transcripts(checkout.store, checkout.remote())

    def read(self, attempt: Attempt, max_length: int, *, in_full: bool = False) -> OutputView:
        """Read an output's text, and `in_full` also how it was made."""
        transcript = load_transcript(self._checkout, self._transcripts, attempt)
        if transcript is None:
            return OutputView(attempt, None, _explain_absence(attempt))
        text = cut(transcript.output, max_length)
        if not in_full:
            return OutputView(attempt, text)
        files = _list_files(transcript, max_length)
        return OutputView(
            attempt,
            text,
            extras=tuple(_list_extras(transcript, max_length)),
            files=tuple(files[:_MAX_FILES]),
            omitted_files=len(files[_MAX_FILES:]),
            conversation=_read_conversation(transcript, max_length),
        )


def cut(text: str, max_length: int) -> Text:
    return Text(text[:max_length], max(len(text) - max_length, 0))


def choose_telling_attempt(attempts: list[Attempt]) -> Attempt | None:
    """Choose the repeat that stands for a run: the first that did not pass, or else the first."""
    repeats = [attempt for attempt in attempts if not attempt["baseline"]]
    unpassed = [attempt for attempt in repeats if attempt["status"] != "passed"]
    return next(iter(unpassed or repeats), None)


def describe_conversation(trajectory: Trajectory, max_length: int = 100_000) -> Conversation:
    """List a conversation's messages and calls, whose texts share `max_length`."""
    parts = sum(1 + 2 * len(step.tool_calls or ()) for step in trajectory.steps)
    share = max(max_length // parts, _MIN_PART_LENGTH)
    turns = [turn for step in trajectory.steps for turn in _list_turns(step, share)]
    omitted = len(turns[_MAX_TURNS:])
    return Conversation(summarize_trajectory(trajectory), turns[:_MAX_TURNS], omitted)


def _explain_absence(attempt: Attempt) -> str:
    if attempt["transcript_ref"]:
        return (
            "This clone does not have the output. "
            "The clone that made it shares it if records.push is set to all."
        )
    if attempt["error"]:
        return "It ended in an error before there was an output."
    return "This result was imported without its output."


def _list_extras(transcript: Transcript, max_length: int) -> Iterator[tuple[str, Text]]:
    extras = {
        "Thinking": transcript.thinking,
        "Standard error": transcript.stderr,
        "Instructions": transcript.instructions,
    }
    for name, text in extras.items():
        if text:
            yield name, cut(text, max_length)


def _list_files(transcript: Transcript, max_length: int) -> list[File]:
    written = {name: file for name, file in transcript.written_files.items() if not file.clutter}
    share = max(max_length // max(len(written), 1), _MIN_PART_LENGTH)
    files = [_describe_file(name, file, share) for name, file in written.items()]
    return files + [File(name, None, "removed") for name in transcript.removed or ()]


def _describe_file(name: str, file: WrittenFile, max_length: int) -> File:
    if file.link is not None:
        return File(name, None, f"a link to {file.link}")
    if file.text is not None:
        return File(name, cut(file.text, max_length), "")
    return File(name, None, file.omitted or "not text")


def _read_conversation(transcript: Transcript, max_length: int) -> Conversation | None:
    try:
        trajectory = decode_trajectory(transcript.trajectory)
    except ValueError:
        return None
    if len(trajectory.steps) <= 2 and not any(trajectory.list_calls()):
        return None  # It would only repeat the prompt and the output.
    return describe_conversation(trajectory, max_length)


def _list_turns(step: Step, max_length: int) -> Iterator[Turn]:
    message = to_text(step.message).strip()
    if message:
        yield Turn(step.source, cut(message, max_length))
    for call in step.tool_calls or ():
        results = [result for result in step.results if result.source_call_id == call.tool_call_id]
        answer = "\n".join(to_text(result.content) for result in results)
        yield Turn(
            call.function_name,
            cut(json.dumps(call.arguments, indent=2, ensure_ascii=False), max_length),
            summary=one_line(describe_arguments(call)),
            result=cut(answer, max_length) if results else None,
            is_error=any((result.extra or {}).get("is_error") for result in results),
        )
