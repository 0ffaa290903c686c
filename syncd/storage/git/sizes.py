"""The most that is read of any one object, since anyone who can push chooses its size."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal

LARGEST_OBJECT = 64 * 2**20


class TooLarge(Refusal):
    """An object was not loaded, because of its size."""


def require_readable(object_id: str, size: int, limit: int) -> None:
    if size > limit:
        short_id = object_id[:10]
        raise TooLarge(
            Code.TOO_LARGE,
            f"the git object {short_id} is larger than {limit // 2**20} MiB",
            f"`git log --all --find-object={short_id}` shows which file it is",
        )
