"""A subject's work as the judge is shown it: its output, and what it did to files."""

import base64
import re

from syncd.base.wording import some
from syncd.core.formats.media import is_media_name
from syncd.core.formats.text import decode_verbatim
from syncd.effects.runtime import EffectError
from syncd.grading.judge import LONGEST_MATERIAL
from syncd.storage.records.transcripts import Transcript, WrittenFile

TOO_LARGE = "it is too large"  # Why a transcript has no content for a file.
TOO_MANY = "too many"  # How the reason ends, for the file that stands for those with no entry.
_BINARY_CHARACTER = re.compile(r"[\x00-\x06\x0e-\x19]")
_MOST_CLUTTER_NAMED = 20
_REMEDY = "if the judge need not read it, list it under the subject's `clutter`"


def render_work(transcript: Transcript) -> str:
    """Return all of the work, and name its clutter and media.

    Raises EffectError if any other file cannot be shown.
    """
    files = transcript.written_files
    media = list_media(transcript)
    own = {
        name: _render_file(name, file)
        for name, file in files.items()
        if not file.clutter and name not in media
    }
    if media and not (transcript.output.strip() or own or transcript.removed):
        message = f"the judge reads text, and the subject made only {some(media, 3)}"
        raise EffectError(message, "check such a file with `file_exists` or `command`")
    parts = [transcript.output, *own.values()]
    parts += [f"[It removed the file {name}]" for name in transcript.removed or ()]
    parts += [f"[It wrote the file {name}, which is not text and is not shown]" for name in media]
    clutter = [name for name, file in files.items() if file.clutter]
    if clutter:
        names = some(clutter, _MOST_CLUTTER_NAMED)
        parts.append(f"[It also left these files, which are not shown: {names}]")

    work = "\n\n".join(parts)
    if len(work) > LONGEST_MATERIAL >= len(transcript.output) and own:
        largest = max(own, key=lambda name: len(own[name]))
        message = (
            f"there are {len(work):,} characters to judge, and the limit is {LONGEST_MATERIAL:,}; "
            f"the largest file is {largest}"
        )
        raise EffectError(message, _REMEDY)
    return work


def list_media(transcript: Transcript) -> list[str]:
    """List the subject's own images, sounds, videos and fonts, unless they are really text."""
    return [
        name
        for name, file in transcript.written_files.items()
        if is_media_name(name)
        and not file.clutter
        and file.omitted in (None, TOO_LARGE)
        and _read_text(file) is None
    ]


def can_render_work(transcript: Transcript) -> bool:
    try:
        render_work(transcript)
    except EffectError:
        return False
    return True


def decode_text_file(content: bytes) -> str | None:
    """Return a file's text, or None if it is binary or in no encoding of Unicode."""
    try:
        text = decode_verbatim(content)
    except UnicodeDecodeError:
        return None
    return None if _BINARY_CHARACTER.search(text) else text


def _read_text(file: WrittenFile) -> str | None:
    if file.base64 is not None:
        return decode_text_file(base64.b64decode(file.base64))
    return file.text


def _render_file(name: str, file: WrittenFile) -> str:
    if file.link is not None:
        return f"[It made {name} a link to {file.link}]"
    text = _read_text(file)
    if text is None:
        why = file.omitted or "it is not text in UTF-8, UTF-16 or UTF-32"
        raise EffectError(f"the judge cannot be shown {name}, as {why}", _REMEDY)
    return f"[It wrote the file {name}:\n{text}]"
