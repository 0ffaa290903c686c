"""Keeps the commands that edit definitions out of a library's copy."""

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.core.definitions.layout import Layout


def require_own_file(layout: Layout, file: str) -> None:
    library = layout.find_library(file)
    if library:
        raise Refusal(
            Code.CANNOT_EDIT,
            f"cannot change {file}: it is in the copy of the library `{library}`",
            "change it in the library's repository, and then update the library; "
            "or copy it out of libraries/ to make it your own",
        )
