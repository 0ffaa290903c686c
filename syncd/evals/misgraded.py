"""Finds verdicts that were given by the first rules for reading a subject's work, and are unsound.

Those rules graded a blank reply and thinking as an answer, gave a model pointers for files, and had
the judge decide without removed files and files that it could not read. Raising a hash's version
would make the sound results stale too, so each of those attempts is held against its transcript.
"""

import re
from typing import NamedTuple

from syncd.core.formats.media import is_media_name
from syncd.core.formats.thinking import split_thinking
from syncd.evals.subjects.answers import expects_silence
from syncd.evals.subjects.protocol import Subject
from syncd.evals.suite import Suite
from syncd.evals.written_files import find_clutter
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.records.eval_records import AttemptRecord
from syncd.storage.records.transcripts import Transcript, Transcripts, parse_reference

RULES = 2  # What new attempts are marked with.
_POINTER_IN_A_PROMPT = re.compile(r"<file name=.*>\nversion https://git-lfs\.github\.com/spec/v1\n")


class Misgraded(NamedTuple):
    attempt: AttemptRecord
    why: str

    def build_withdrawal(self, header: dict[str, object]) -> AttemptRecord:
        """Return the error that takes the attempt's place."""
        return self.attempt.replace(
            **header, withdraws=self.attempt.id, error=self.why, output=None, results=[]
        )


def find_misgraded(suite: Suite, logbook: Logbook, transcripts: Transcripts) -> list[Misgraded]:
    """Return the unsound attempts at the suite's cases, as far as this clone has transcripts."""
    if not suite.subject.costs_a_call:
        return []
    cases = {slot.generation: case for case in suite.cases for slot in case.slots}
    found = []
    for attempt in logbook.find_attempts_by_first_rules(cases):
        file = parse_reference(attempt.transcript or "")
        transcript = transcripts.load(file) if file else None
        if transcript is None:
            continue
        may_be_blank = expects_silence(cases[attempt.generation].document)
        why = explain_unsound_output(suite.subject, transcript, may_be_blank=may_be_blank)
        if why is None and any(verdict.judge for verdict in attempt.results):
            why = _explain_unsound_judging(transcript)
        if why:
            found.append(Misgraded(attempt, why))
    return found


def explain_unsound_output(
    subject: Subject, transcript: Transcript, *, may_be_blank: bool = False
) -> str | None:
    """Say why a stored output is not the subject's answer to its case. Return None if it is."""
    if subject.model and not may_be_blank and not transcript.output.strip():
        return "a blank reply was graded as an answer"
    if subject.model and _POINTER_IN_A_PROMPT.search(transcript.prompt or ""):
        return "the model was given a Git LFS pointer in place of a file"
    may_hold_thinking = transcript.thinking is None and not subject.keeps_thinking
    if may_hold_thinking and split_thinking(transcript.output).thinking is not None:
        return "its thinking was graded with its answer"
    return None


def _explain_unsound_judging(transcript: Transcript) -> str | None:
    if transcript.removed:
        return f"the judge was not told that it removed {transcript.removed[0]}"
    files = transcript.written_files
    excused = find_clutter(files)
    if transcript.output.strip() or any(file.text is not None for file in files.values()):
        excused.update(filter(is_media_name, files))
    unseen = [name for name, file in files.items() if file.text is None and name not in excused]
    if unseen == ["..."]:  # It stood for the files past the limit.
        return "the judge was not shown all of its files"
    if unseen:
        return f"the judge was not shown {unseen[0]}"
    return None
