"""Takes secrets out of an entry before any of it can reach a file or a message."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from syncd.core.formats.csv import normalize_key
from syncd.effects.secrets import MASK

_WORD = (
    r"(?:token|secret|password|passwd|passphrase|authorization|cookie"
    r"|(?:api|access|secret|private)[_-]?key)"
)
_SECRET_KEY = re.compile(rf"(?:\w*_)?(?:{_WORD}|credentials?|auth|pwd|pass|pin)|\w*password")
_BEFORE_A_SECRET = (
    rf"""{_WORD}["']?(?:=|: ?| = )"""
    rf"|--[\w-]{{0,30}}{_WORD} "
    r"|[?&](?:key|sig)="
    r"""|(?:-u|--user) ["']?[\w.@-]+:"""
    r"|hooks\.slack\.com/services/|/webhooks?/"
)
_SECRET_IN_TEXT = re.compile(
    rf"""((?:{_BEFORE_A_SECRET})["']?(?>(?:(?:bearer|basic|token) )?))"""
    r"(?![$<{]|\[masked\])"  # A placeholder is no secret.
    r"""((?<=")[^"]+|(?<=')[^']+|[^\s"'&;,}]+)""",
    re.IGNORECASE,
)
_SECRET_FLAG = re.compile(rf"--[\w-]*{_WORD}|-u|--user", re.IGNORECASE)
_REFERENCE = re.compile(r"(?:Bearer )?(?:\$\{[\w.]+\}|\$[A-Z_]+|<[\w ]+>)")


class Masked(NamedTuple):
    value: Any
    keys: list[str]  # those at which something was masked


def mask_secrets(value: Any, mask: Callable[[str], str], key: str = "") -> Masked:
    """Mask the secrets in a JSON value that stands under `key`."""
    if isinstance(value, dict):
        return _mask_map(value, mask, key)
    if isinstance(value, list):
        return _mask_list(value, mask, key)
    if _cannot_be_a_secret(value):
        return Masked(value, [])
    if _is_secret_key(key):
        return Masked(MASK, [key])
    if not isinstance(value, str):
        return Masked(value, [])
    text = _SECRET_IN_TEXT.sub(rf"\1{MASK}", mask(value))
    return Masked(text, [] if text == value else [key])


def _mask_map(fields: dict[str, Any], mask: Callable[[str], str], key: str) -> Masked:
    is_all_secret = _is_secret_key(key)
    masked_fields = {}
    keys = []
    for name, value in fields.items():
        masked = mask_secrets(value, mask, key if is_all_secret else name)
        masked_fields[name] = masked.value
        keys += masked.keys
    return Masked(masked_fields, keys)


def _mask_list(items: list[Any], mask: Callable[[str], str], key: str) -> Masked:
    masked_items = []
    keys = []
    for previous, item in pairwise([None, *items]):
        masked = mask_secrets(item, mask, "secret" if _is_secret_argument(previous, item) else key)
        masked_items.append(masked.value)
        if masked.keys:
            keys.append(key)
    return Masked(masked_items, keys)


def _cannot_be_a_secret(value: object) -> bool:
    if value is None or isinstance(value, bool):
        return True
    return not str(value).strip() or bool(_REFERENCE.fullmatch(str(value)))


def _is_secret_key(key: str) -> bool:
    return bool(_SECRET_KEY.fullmatch(normalize_key(key)))


def _is_secret_argument(previous: object, argument: object) -> bool:
    """Return whether an argument is a secret, as the one after --token is."""
    if previous in ("-u", "--user"):
        return ":" in str(argument)
    return isinstance(previous, str) and bool(_SECRET_FLAG.fullmatch(previous))
