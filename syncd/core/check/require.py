"""Checks that the rules of `require` name paths which can be walked."""

from collections.abc import Callable, Iterator, Mapping

from syncd.base.codes import Code
from syncd.core.check.entry import Entry
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.documents import Document, Names
from syncd.core.formats.problems import Problem


def check_required_paths(
    required: Names, paths: Mapping[str, Entry], load: Callable[[Entry], Document]
) -> Iterator[Problem]:
    for pointer, name in required:
        if name not in paths:
            advice = "add it under paths/ and `git add` it, or take it out of this rule"
            message = f"there is no path `{name}`"
            yield Problem(Code.UNKNOWN_REFERENCE, message, advice, pointer).suggest(name, paths)
        elif not paths[name].left_out and is_chain(load(paths[name])):
            message = f"`{name}` is a chain, and has no walk"
            yield Problem(Code.UNKNOWN_REFERENCE, message, "name a path with steps", pointer)
