"""The most that is read of any one object, since anyone who can push chooses its size."""

from syncd.base.errors import Refusal

LARGEST_OBJECT = 64 * 2**20


class TooLarge(Refusal):
    pass


def require_readable(object_id: str, size: int) -> None:
    if size > LARGEST_OBJECT:
        message = f"the git object {object_id[:10]} is larger than {LARGEST_OBJECT // 2**20} MiB"
        raise TooLarge(
            "too-large",
            message,
            f"`git log --all --find-object={object_id[:10]}` shows which file it is",
        )
