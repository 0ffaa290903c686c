"""Makes a YAML file hold a new value, by changing only the characters that must change.

Loading a file and dumping it again would even out its indentation and rewrap its lines, so the text is spliced.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from syncd.base.canonical import canonical
from syncd.base.codes import Code
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.scalars import same
from syncd.core.formats.schema_shape import Shape
from syncd.core.formats.text import decode, decode_verbatim, encode_like
from syncd.core.formats.yaml.edit_text import YamlText
from syncd.core.formats.yaml.read import read_yaml
from syncd.core.formats.yaml.spans import Pointer


class NotRewritable(Exception):
    pass


def rewritten(content: bytes, wanted: dict[str, Any], shape: Shape) -> bytes:
    """The result is read back as `check` would read it, so it holds `wanted` and nothing else."""
    raw = decode_verbatim(content)
    text = YamlText(raw)
    try:
        _change(text, (), read_yaml(decode(content), shape)[0], wanted)
        result = encode_like(text.saved(), content)
        found, problems = read_yaml(decode(result), shape)
        if not problems and _equal(found, wanted):
            return result
    except Unreadable as error:
        if error.problem.code == Code.TOO_LARGE:
            raise NotRewritable(error.problem.message) from None
    shared = (
        "an alias or a merge key ties this value to another" if "*" in raw or "<<" in raw else None
    )
    raise NotRewritable(shared or "it would not read back as it was given")


def _change(text: YamlText, pointer: Pointer, old: Any, new: Any) -> None:
    if _equal(old, new):
        return
    node = text.node(pointer)
    if (
        isinstance(new, dict)
        and new
        and node.kind == "map"
        and all(key in new or key in node.names for key in old)
    ):
        _change_map(text, pointer, old, new)
    elif isinstance(new, list) and new and node.kind == "list":
        _change_list(text, pointer, old, new)
    elif pointer:
        text.replace(pointer, new)


def _change_map(text: YamlText, pointer: Pointer, old: dict[str, Any], new: dict[str, Any]) -> None:
    written = text.node(pointer).names
    previous = None
    for key, value in new.items():
        if key in written:
            _change(text, (*pointer, key), old[key], value)
        elif key in old and _equal(old[key], value):
            continue  # It comes through a merge key.
        else:
            text.add(pointer, key, value, after=previous)
        previous = key
    # Last, as a block map cannot be empty even for a moment.
    for key in old:
        if key not in new:
            text.remove((*pointer, key))


def _change_list(text: YamlText, pointer: Pointer, old: list[Any], new: list[Any]) -> None:
    for start, stop, items in _differences(old, new):
        paired = min(stop - start, len(items))
        for place in range(start, start + paired):
            _change(text, (*pointer, place), old[place], items[place - start])
        for place in range(start + paired, start + len(items)):
            text.insert(pointer, place, items[place - start])
        for place in reversed(range(start + paired, stop)):
            text.remove((*pointer, place))


def _differences(old: list[Any], new: list[Any]) -> Iterator[tuple[int, int, list[Any]]]:
    """Stretches of `old` and what replaces each, from the end, so that earlier places stay true."""
    matcher = SequenceMatcher(
        None, list(map(canonical, old)), list(map(canonical, new)), autojunk=False
    )
    for tag, start, stop, new_start, new_stop in reversed(matcher.get_opcodes()):
        if tag != "equal":
            yield start, stop, new[new_start:new_stop]


def _equal(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_equal(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_equal, one, other))
    return same(one, other)
