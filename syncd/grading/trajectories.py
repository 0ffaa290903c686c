"""Reads a transcript's trajectory for grading, and words it for the judge."""

import json
import re
from collections.abc import Iterator

from syncd.core.formats.atif import Step, Trajectory, decode_trajectory, to_text
from syncd.core.formats.tool_calls import list_made_calls, list_steps
from syncd.effects.runtime import EffectError
from syncd.storage.records.transcripts import Transcript

# What a recording puts in the middle of a text that is too long to keep. In JSON, too.
_CUT = re.compile(r"(?:\n|\\n)\[[\d,]+ characters left out\]")
_NO_TRAJECTORY = "use `subject: {agent: NAME}`, or have the command write ATIF to $SYNCD_TRAJECTORY"


def require_trajectory(transcript: Transcript) -> Trajectory:
    """Return the trajectory. Raises EffectError if what the subject did is not known."""
    trajectory = _find_trajectory(transcript)
    if trajectory is None or not trajectory.has_known_calls:
        raise EffectError("the subject left no trajectory", _NO_TRAJECTORY)
    return trajectory


def is_cut(text: str) -> bool:
    return _CUT.search(text) is not None


def render_for_judge(transcript: Transcript) -> str | None:
    """Return all of a trajectory but its thinking. None if it adds nothing to the output.

    Each event is one line of JSON, so no text inside one can pose as another.
    """
    trajectory = _find_trajectory(transcript)
    if trajectory is None:
        return None
    steps = list(list_steps(trajectory))
    is_one_turn = sum(step.source == "user" for step in steps) <= 1
    if is_one_turn and not trajectory.has_known_calls:
        return None
    had_folder = transcript.files is not None
    # That an agent called nothing is worth knowing. A model's plain reply is just its output.
    if is_one_turn and not had_folder and not list_made_calls(trajectory):
        return None
    events = [event for step in steps for event in _list_events(step)]
    if not trajectory.has_known_calls:
        events.append({"note": "Any calls of tools were not recorded."})
    return "\n".join(json.dumps(event, ensure_ascii=False) for event in events)


def _find_trajectory(transcript: Transcript) -> Trajectory | None:
    if transcript.trajectory is None:
        return None
    try:
        return decode_trajectory(transcript.trajectory)
    except ValueError as error:
        message = f"the stored trajectory is not ATIF: {error}"
        raise EffectError(message, "run the case again, with --force") from None


def _list_events(step: Step) -> Iterator[dict[str, object]]:
    if step.source == "system":
        return  # It holds the instructions, which would tell the judge what to expect.
    message = to_text(step.message)
    if message:
        yield {step.source: message}
    for call in step.tool_calls or ():
        yield {"call": call.function_name, "arguments": call.arguments}
        yield from _list_results(step, call.tool_call_id)
    yield from _list_results(step, None)


def _list_results(step: Step, call_id: str | None) -> Iterator[dict[str, object]]:
    for result in step.results:
        if result.source_call_id == call_id:
            key = "error" if result.is_error else "result"
            yield {key: to_text(result.content)}
