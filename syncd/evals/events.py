"""What a running eval tells its listeners: the recorder, and a front end that shows progress.

A listener is called on the thread that started the eval, and ignores the events it has no use for.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from syncd.storage.records.eval_records import AttemptRecord
    from syncd.storage.records.transcripts import TranscriptFile


class Waiting(NamedTuple):
    """Another eval of the suite is running in this clone, and this one waits for it to end."""

    suite: str


class OutputMade(NamedTuple):
    """The subject answered a case. Secrets are masked in the transcript."""

    suite: str
    transcript: "TranscriptFile"


class AttemptEnded(NamedTuple):
    """An attempt has its verdicts, or an error. It comes after the `OutputMade` that it names."""

    suite: str
    record: "AttemptRecord"


class Progress(NamedTuple):
    """How many of the suite's jobs are done.

    It ends each burst of other events, and also comes several times a second while there are none.
    """

    suite: str
    done: int
    total: int


Event = Waiting | OutputMade | AttemptEnded | Progress
Listener = Callable[[Event], None]


def ignore_event(event: Event) -> None:
    """The listener of an eval that no one watches."""
