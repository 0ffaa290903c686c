"""Shows one run in full: each attempt's output, verdicts and trajectory."""

from typing import Any

from syncd.base.replies.core import Shown
from syncd.base.replies.evals import Attempt, ShownAttempt
from syncd.base.wording import clipped
from syncd.core.formats.atif import decode_trajectory
from syncd.core.render.trajectories import render_trajectory
from syncd.evals.load import names_case
from syncd.evals.logbook.failures import read_imported_output
from syncd.evals.logbook.lookup import resolve_run
from syncd.repo.checkout import Checkout
from syncd.storage.index.evals.queries import Logbook
from syncd.storage.records.transcripts import Transcript, Transcripts, parse_reference

# Characters of all the outputs and trajectories together, so as not to flood an agent's context.
_MOST_TEXT_FOR_AN_AGENT = 24_000
_LEAST_TEXT_OF_A_PART = 200


def names_run(checkout: Checkout, typed: str) -> bool:
    """Return whether a name is SUITE/CASE, and not something else with a slash, such as a file."""
    recorded = Logbook(checkout.records().database).suites()
    defined = checkout.definitions(worktree=True).names("suite")
    return names_case(typed, [*recorded, *defined])


def show_run(checkout: Checkout, typed: str, *, as_agent: bool = False) -> Shown:
    """Show the run SUITE/CASE, or SUITE/CASE@ITERATION."""
    history, iteration, run = resolve_run(checkout, typed)
    transcripts = Transcripts(checkout.store, checkout.remote())
    attempts = [
        _add_transcript(attempt, load_transcript(checkout, transcripts, attempt))
        for attempt in history.logbook.attempts(run["run_id"])
    ]
    details = {
        **run,
        "iteration": iteration,
        "current": history.is_current(iteration),
        "feedback": history.feedback(iteration).get(run["case"], []),
        "attempts": _shorten_attempts(attempts) if as_agent else attempts,
    }
    return Shown(
        kind="run",
        name=run["run_id"],
        description=run["status"],
        file="",
        definition=details,
        used_by=[],
    )


def load_transcript(
    checkout: Checkout, transcripts: Transcripts, attempt: Attempt
) -> Transcript | None:
    reference = attempt["transcript_ref"]
    if reference is None:
        return None
    file = parse_reference(reference)
    if file is not None:
        return transcripts.load(file)
    text = read_imported_output(checkout, reference).text
    return None if text is None else Transcript(output=text)


def _add_transcript(attempt: Attempt, transcript: Transcript | None) -> ShownAttempt:
    if transcript is None:
        return ShownAttempt(
            **attempt, output=None, thinking=None, files=[], removed=[], trajectory=None
        )
    return ShownAttempt(
        **attempt,
        output=transcript.output,
        thinking=transcript.thinking,
        files=[name for name, file in transcript.written_files.items() if not file.clutter],
        removed=transcript.removed or [],
        trajectory=_find_trajectory(transcript),
    )


def _find_trajectory(transcript: Transcript) -> dict[str, Any] | None:
    """Return its trajectory if that is sound. A fetched one is anyone's work."""
    try:
        decode_trajectory(transcript.trajectory)
    except ValueError:
        return None
    return transcript.trajectory


def _shorten_attempts(attempts: list[ShownAttempt]) -> list[dict[str, Any]]:
    """Clip the long parts. A trajectory becomes text, which is far shorter than its JSON."""
    shortened: list[dict[str, Any]] = []
    for attempt in attempts:
        shortened.append({**attempt, "thinking": None})
        if attempt["trajectory"]:
            lines = render_trajectory(decode_trajectory(attempt["trajectory"]))
            shortened[-1]["trajectory"] = "\n".join(lines)
    parts = [(short, key) for short in shortened for key in ("output", "trajectory") if short[key]]
    for short, key in parts:
        longest = max(_MOST_TEXT_FOR_AN_AGENT // len(parts), _LEAST_TEXT_OF_A_PART)
        short[key] = clipped(short[key], longest)
    return shortened
