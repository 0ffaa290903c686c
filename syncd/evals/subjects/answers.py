"""What counts as a subject's answer."""

from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.assertions import list_assertions
from syncd.core.formats.thinking import Parted, part_thinking
from syncd.effects.runtime import EffectError


def extract_answer(text: str, *, keep_thinking: bool) -> Parted:
    """Part the answer from any thinking. Raises EffectError if the thinking never ends."""
    if keep_thinking:
        return Parted(text)
    parted = part_thinking(text)
    if parted.is_unfinished:
        hint = "give it more tokens, or set `keep_thinking: true` on the subject to grade it all"
        raise EffectError("the subject stopped in the middle of its thinking", hint)
    return parted


def expects_silence(case: Document) -> bool:
    """Return whether a case asks for an empty answer, with `equals: ""`."""
    return any(assertion.get("equals") == "" for assertion in list_assertions(case))
