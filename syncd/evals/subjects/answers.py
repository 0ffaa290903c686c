"""What counts as a subject's answer."""

from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.assertions import list_assertions
from syncd.core.formats.thinking import SplitText, split_thinking
from syncd.effects.runtime import EffectError


def extract_answer(text: str, *, keep_thinking: bool) -> SplitText:
    """Separate the answer from any thinking. Raises EffectError if the thinking never ends."""
    if keep_thinking:
        return SplitText(text)
    split = split_thinking(text)
    if split.is_unfinished:
        hint = "give it more tokens, or set `keep_thinking: true` on the subject to grade it all"
        raise EffectError("the subject stopped in the middle of its thinking", hint)
    return split


def expects_silence(case: Document) -> bool:
    """Return whether a case asks for an empty answer, with `equals: ""`."""
    return any(assertion.get("equals") == "" for assertion in list_assertions(case))
