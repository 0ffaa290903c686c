"""Takes secrets out of an entry before any of it can reach a file or a message."""

import re
from collections.abc import Callable
from typing import Any

from syncd.core.formats.csv import as_key
from syncd.effects.secrets import MASK

_WORD = r"(?:token|secret|password|passwd|passphrase|(?:api|access|secret|private)[_-]?key|authorization|cookie)"
_SECRET_KEY = re.compile(rf"(?:\w*_)?(?:{_WORD}|credentials?|auth|pwd|pass|pin)|\w*password")
_IN_TEXT = re.compile(
    rf"""((?:{_WORD}["']?(?:=|: ?| = )|--[\w-]{{0,30}}{_WORD} |[?&](?:key|sig)=|(?:-u|--user) ["']?[\w.@-]+:"""
    r"""|hooks\.slack\.com/services/|/webhooks?/)["']?(?>(?:(?:bearer|basic|token) )?))"""
    r"""(?![$<{]|\[masked\])((?<=")[^"]+|(?<=')[^']+|[^\s"'&;,}]+)""",
    re.IGNORECASE,
)
_FLAG = re.compile(rf"--[\w-]*{_WORD}|-u|--user", re.IGNORECASE)
_REFERENCE = re.compile(r"(?:Bearer )?(?:\$\{[\w.]+\}|\$[A-Z_]+|<[\w ]+>)")


def without_secrets(value: Any, mask: Callable[[str], str], key: str = "") -> tuple[Any, list[str]]:
    """The value, and the keys at which something was masked."""
    if isinstance(value, dict):
        is_secret = bool(_SECRET_KEY.fullmatch(as_key(key)))
        inner = {
            name: without_secrets(one, mask, key if is_secret else name)
            for name, one in value.items()
        }
        return {name: one for name, (one, _) in inner.items()}, [
            at for _, keys in inner.values() for at in keys
        ]
    if isinstance(value, list):
        before = [None, *value]
        items = [
            without_secrets(one, mask, _key_after(before[at], one, key))
            for at, one in enumerate(value)
        ]
        return [one for one, _ in items], [key for _, keys in items if keys]
    if (
        value is None
        or isinstance(value, bool)
        or not str(value).strip()
        or _REFERENCE.fullmatch(str(value))
    ):
        return value, []
    if _SECRET_KEY.fullmatch(as_key(key)):
        return MASK, [key]
    masked = _IN_TEXT.sub(rf"\1{MASK}", mask(value)) if isinstance(value, str) else value
    return masked, [key] * (masked != value)


def _key_after(previous: object, argument: object, key: str) -> str:
    """In a list of arguments, the one after --token is the token."""
    if not isinstance(previous, str) or not _FLAG.fullmatch(previous):
        return key
    return key if previous in ("-u", "--user") and ":" not in str(argument) else "secret"
