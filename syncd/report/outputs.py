"""One output as a page shows it: its text, verdicts, files and conversation, cut to size."""

from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.replies.evals import Attempt
from syncd.core.formats.atif import decode_trajectory
from syncd.core.render.turns import Turn, build_conversation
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


class ConversationView(NamedTuple):
    """The start of a conversation, and how much of each of its texts there is room for."""

    summary: str
    turns: list[Turn]
    omitted: int
    max_length: int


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
    conversation: ConversationView | None = None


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
    share = _share_length(max_length, len(written))
    files = [_describe_file(name, file, share) for name, file in written.items()]
    return files + [File(name, None, "removed") for name in transcript.removed or ()]


def _describe_file(name: str, file: WrittenFile, max_length: int) -> File:
    if file.link is not None:
        return File(name, None, f"a link to {file.link}")
    if file.text is not None:
        return File(name, cut(file.text, max_length), "")
    return File(name, None, file.omitted or "not text")


def _read_conversation(transcript: Transcript, max_length: int) -> ConversationView | None:
    try:
        trajectory = decode_trajectory(transcript.trajectory)
    except ValueError:
        return None
    if len(trajectory.steps) <= 2 and not any(trajectory.list_calls()):
        return None  # It would only repeat the prompt and the output.
    conversation = build_conversation(trajectory)
    shown = conversation.turns[:_MAX_TURNS]
    texts = len(shown) + sum(bool(turn.result) for turn in shown)
    return ConversationView(
        summary=conversation.summary,
        turns=shown,
        omitted=len(conversation.turns) - len(shown),
        max_length=_share_length(max_length, texts),
    )


def _share_length(max_length: int, parts: int) -> int:
    return max(max_length // max(parts, 1), _MIN_PART_LENGTH)
