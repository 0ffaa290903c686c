"""The errors that syncd raises on purpose."""

from typing import Any, Self

from syncd.base.hints import Hint, decode_hint, encode_hint


class SyncdError(Exception):
    """What went wrong (`code`, `message`), what to do (`hint`), and facts that help (`details`)."""

    exit_code = 3

    def __init__(self, code: str, message: str, hint: Hint | str = "", **details: Any) -> None:
        self.code = str(code)
        self.message = message
        self.hint = str(hint)
        self.remedy = Hint(hint)  # The hint as data, which is private to syncd.
        self.details = details
        super().__init__(self.code, message, self.hint)

    def __str__(self) -> str:
        return f"{self.message} ({self.hint})" if self.hint else self.message

    def with_hint(self, hint: Hint | str) -> Self:
        return type(self)(self.code, self.message, hint, **self.details)

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, "hint": self.hint, **self.details}


class Refusal(SyncdError):
    """The request was understood and turned down. Nothing changed."""

    exit_code = 1


class UsageError(SyncdError):
    """The request makes no sense as it stands."""

    exit_code = 2


class Fault(SyncdError):
    """The environment, or syncd itself, failed."""

    exit_code = 3


def encode_error(error: SyncdError) -> dict[str, Any]:
    """Turn an error into JSON values, for the way from the daemon to its client."""
    return error.to_json() | {"hint": encode_hint(error.remedy)}


def decode_error(exit_code: int, encoded: dict[str, Any]) -> SyncdError:
    kind = {1: Refusal, 2: UsageError}.get(exit_code, Fault)
    fields: dict[str, Any] = dict(encoded, hint=decode_hint(encoded["hint"]))
    return kind(**fields)
