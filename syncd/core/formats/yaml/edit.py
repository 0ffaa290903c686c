"""Makes a YAML file hold a new value, by changing only the characters that must change.

Loading a file and dumping it again would even out its indentation and rewrap its lines, so the
text is spliced.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from syncd.base.canonical import canonical
from syncd.base.codes import Code
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.scalars import same
from syncd.core.formats.schema_shape import Shape
from syncd.core.formats.text import decode, decode_verbatim, encode_like
from syncd.core.formats.yaml.edit_text import YamlText
from syncd.core.formats.yaml.read import read_yaml


class NotRewritable(Exception):
    """A file that cannot be made to hold the value. The message says why."""


def rewrite_yaml(
    content: bytes, wanted: dict[str, Any], shape: Shape, *, block_maps: bool = False
) -> bytes:
    """Return a file's content, edited to hold `wanted`. Raises NotRewritable.

    The result is read back as `check` would read it, so it holds `wanted` and nothing else.
    With `block_maps`, the map under a new key has a line for each of its own keys.
    """
    original = decode_verbatim(content)
    text = YamlText(original, block_maps=block_maps)
    try:
        current, _ = read_yaml(decode(content), shape)
        _change_value(text, (), current, wanted)
        result = encode_like(text.render(), content)
        read_back, problems = read_yaml(decode(result), shape)
        if not problems and _is_equal(read_back, wanted):
            return result
    except Unreadable as error:
        if error.problem.code == Code.TOO_LARGE:
            raise NotRewritable(error.problem.message) from None
    if "*" in original or "<<" in original:
        raise NotRewritable("an alias or a merge key ties this value to another")
    raise NotRewritable("it would not read back as it was given")


def _change_value(text: YamlText, pointer: KeyPath, old: Any, new: Any) -> None:
    if _is_equal(old, new):
        return
    node = text.find_node(pointer)
    if isinstance(new, dict) and new and node.kind == "map":
        # A key that comes through a merge key has no line to remove.
        if all(key in new or key in node.key_names for key in old):
            _change_map(text, pointer, old, new)
            return
    elif isinstance(new, list) and new and node.kind == "list":
        _change_list(text, pointer, old, new)
        return
    if pointer:
        text.replace(pointer, new)


def _change_map(text: YamlText, pointer: KeyPath, old: dict[str, Any], new: dict[str, Any]) -> None:
    written_keys = text.find_node(pointer).key_names
    previous = None
    for key, value in new.items():
        if key in written_keys:
            _change_value(text, (*pointer, key), old[key], value)
        elif key in old and _is_equal(old[key], value):
            continue  # It comes through a merge key.
        else:
            text.add_key(pointer, key, value, after=previous)
        previous = key
    # Removing comes last, as a block map cannot be empty even for a moment.
    for key in old:
        if key not in new:
            text.remove((*pointer, key))


def _change_list(text: YamlText, pointer: KeyPath, old: list[Any], new: list[Any]) -> None:
    for start, stop, items in _diff_lists(old, new):
        paired_stop = min(stop, start + len(items))
        for index in range(start, paired_stop):
            _change_value(text, (*pointer, index), old[index], items[index - start])
        for index in range(paired_stop, start + len(items)):
            text.insert_item(pointer, index, items[index - start])
        for index in reversed(range(paired_stop, stop)):
            text.remove((*pointer, index))


def _diff_lists(old: list[Any], new: list[Any]) -> Iterator[tuple[int, int, list[Any]]]:
    """Yield the start and stop of each stretch of `old` that changes, and what replaces it.

    The last comes first, so that editing one leaves the indexes of the others true.
    """
    matcher = SequenceMatcher(
        a=[canonical(item) for item in old], b=[canonical(item) for item in new], autojunk=False
    )
    for tag, start, stop, new_start, new_stop in reversed(matcher.get_opcodes()):
        if tag != "equal":
            yield start, stop, new[new_start:new_stop]


def _is_equal(left: Any, right: Any) -> bool:
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_is_equal(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_is_equal, left, right))
    return same(left, right)
