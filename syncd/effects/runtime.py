"""What every effect needs: approval to act, a way to be cancelled, and one kind of error."""

import threading
from typing import NamedTuple

from syncd.base.hints import Hint
from syncd.effects.secrets import Masker
from syncd.effects.trust import Trust

LARGEST_OUTPUT_MIB = 8
LARGEST_OUTPUT = LARGEST_OUTPUT_MIB * 2**20


class Runtime(NamedTuple):
    trust: Trust
    mask: Masker
    cancelled: threading.Event


class EffectError(Exception):
    """A command or a call gave no answer. `is_fatal` means that the next would fare no better."""

    def __init__(self, message: str, hint: Hint | str = "", *, is_fatal: bool = False) -> None:
        super().__init__(f"{message}; {hint}" if hint else message)
        self.message = message
        self.hint = hint
        self.is_fatal = is_fatal


class Cancelled(Exception):
    """The work was cancelled. It is not a result of any kind."""
