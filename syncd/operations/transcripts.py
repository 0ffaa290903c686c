"""Shows one transcript: an agent's conversation, a subject's output, or a gate's deliverables."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.replies.core import Shown
from syncd.base.wording import clipped, some
from syncd.core.formats.atif import decode_trajectory
from syncd.core.render.trajectories import render_trajectory, summarize_trajectory
from syncd.repo.checkout import Checkout
from syncd.storage.records.layout import extract_id
from syncd.storage.records.search import match_files
from syncd.storage.records.transcripts import (
    Transcript,
    Transcripts,
    conversation_reference,
    make_reference,
    parse_reference,
)


def show_transcript(checkout: Checkout, name: str) -> Shown:
    """Show a transcript by its id, its reference, or the NAME/CONVERSATION that made it."""
    transcripts = Transcripts(checkout.store, checkout.remote())
    file = _find_file(transcripts, name)
    transcript = transcripts.load(file) if file else None
    if file is None or transcript is None:
        hint = Hint(
            "it may have been redacted; the clone that made it shares it by ",
            Call("sync"),
            " with `records.push: all`",
        )
        raise Refusal(Code.NOT_FOUND, f"this clone has no transcript `{clipped(name, 120)}`", hint)
    shown = Shown(
        kind="transcript",
        name=extract_id(file),
        description="",
        file=make_reference(file),
        definition=transcript.to_json(),
        used_by=[],
        content=transcript.output,
    )
    _add_conversation(shown, transcript)
    return shown


def _find_file(transcripts: Transcripts, name: str) -> str | None:
    if "/" in name:
        return parse_reference(name) or parse_reference(conversation_reference(name))
    files = match_files(name.lower(), transcripts.list_files())
    if len(files) > 1:
        message = f"`{name}` could be {some(sorted(map(extract_id, files)), 4)}"
        raise Refusal(Code.AMBIGUOUS_NAME, message, "give the whole id")
    return files[0] if files else None


def _add_conversation(shown: Shown, transcript: Transcript) -> None:
    try:
        trajectory = decode_trajectory(transcript.trajectory)
    except ValueError:
        return
    shown["description"] = summarize_trajectory(trajectory)
    shown["definition"] = trajectory.to_json()
    shown["content"] = "\n".join(render_trajectory(trajectory))
