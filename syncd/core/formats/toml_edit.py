"""Edits TOML as `Jsonc` edits JSON, and keeps its comments beside what they describe."""

import copy
import re
from collections.abc import Iterator, Sequence
from typing import Any

from syncd.core.formats.text import find_line_end
from syncd.core.formats.toml import read_toml

_HEADER = re.compile(r"[ \t]*\[")
_LONGEST_LINE = 100


class Toml:
    """A TOML text. Raises ValueError if it is broken, or if an edit would change anything else."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._data = _parse(text)
        self._newline = find_line_end(text)

    def get(self, *keys: str) -> Any:
        """Return the value under some keys, or None."""
        value: Any = self._data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def get_list(self, *keys: str) -> list[Any]:
        """Return the list under some keys, which is empty where there is no value."""
        value = self.get(*keys)
        if value is None:
            return []
        if not isinstance(value, list):
            raise ValueError(f"`{keys[-1]}` must be a list")
        return value

    def put(self, keys: Sequence[str | int], value: Any, comment: str = "") -> None:
        """Set a value. An index past the end of a list appends. A new key gets the comment."""
        names = [key for key in keys if isinstance(key, str)]
        if isinstance(keys[-1], int) and self.get(*names) is None:
            self.put(names, [value], comment)
            return
        wanted = _with_value(self._data, keys, value)
        for text in self._draft(keys, value, comment):
            if _means(text, wanted):
                self.text = text
                self._data = wanted
                return
        name = ".".join(map(str, keys))
        raise ValueError(f"`{name}` cannot be set without changing something else")

    def _draft(self, keys: Sequence[str | int], value: Any, comment: str) -> Iterator[str]:
        """Yield texts that may have the value. TOML has many ways to write one table."""
        names = [key for key in keys if isinstance(key, str)]
        # tomlkit would put a new key below the next table's comment, or in the wrong table.
        is_new = self.get(*names) is None
        if is_new and isinstance(value, dict):
            yield self._append_table(names, value)
        elif is_new:
            lines = self.text.splitlines(keepends=True)
            for depth, end in _find_tables(lines, names):
                yield self._insert(lines, end, _format_entry(names[depth:], value, comment))
            # What looked like a table's header may have been a line of a long string.
            yield self._insert(lines, 0, _format_entry(names, value, comment))
        yield self._change_in_place(keys, value)

    def _change_in_place(self, keys: Sequence[str | int], value: Any) -> str:
        """Change a value, or add to a list or to a table that is written inline."""
        import tomlkit

        document = tomlkit.parse(self.text.replace("\r\n", "\n"))
        parent: Any = document
        for key in keys[:-1]:
            if key not in parent:
                parent[key] = tomlkit.inline_table()
            parent = parent[key]
        _set_or_append(parent, keys[-1], value)
        return document.as_string().replace("\n", self._newline)

    def _append_table(self, names: Sequence[str], table: dict[str, Any]) -> str:
        text = self.text
        while text and not text.endswith(("\n\n", "\n\r\n")):
            text += self._newline
        entries = [_format_entry([key], value, "") for key, value in table.items()]
        added = f"[{'.'.join(names)}]\n" + "".join(entries)
        return text + added.replace("\n", self._newline)

    def _insert(self, lines: list[str], end: int, entry: str) -> str:
        before = "".join(lines[:end])
        after = "".join(lines[end:])
        if before and not before.endswith("\n"):
            before += self._newline
        if not before and after.strip():
            entry += "\n"
        return before + entry.replace("\n", self._newline) + after


def _parse(text: str) -> dict[str, Any]:
    # Floats stay as they are written, since `nan` would fail the check of an edit.
    return read_toml(text, parse_float=lambda number: (number,))


def _means(text: str, data: dict[str, Any]) -> bool:
    try:
        return _parse(text) == data
    except ValueError:
        return False


def _with_value(data: dict[str, Any], keys: Sequence[str | int], value: Any) -> dict[str, Any]:
    changed = copy.deepcopy(data)
    parent: Any = changed
    for depth, key in enumerate(keys):
        if isinstance(key, str) and not isinstance(parent, dict):
            raise ValueError(f"`{keys[depth - 1]}` must be a table")
        if depth < len(keys) - 1:
            parent = parent.setdefault(key, {})
    _set_or_append(parent, keys[-1], value)
    return changed


def _set_or_append(parent: Any, key: str | int, value: Any) -> None:
    if key == len(parent):
        parent.append(value)
    else:
        parent[key] = value


def _find_tables(lines: list[str], names: Sequence[str]) -> list[tuple[int, int]]:
    """Find the tables that a key lies under, the innermost first.

    Each is the number of its own keys, and the index of the line after its last entry.
    """
    ends = {0: 0}
    depth: int | None = 0
    for index, line in enumerate(lines):
        header = _read_header(line)
        if header is not None:
            is_above = header == names[: len(header)]
            depth = len(header) if is_above else None
        # An editor's `#:schema` must stay on the first line.
        is_remark = line.lstrip().startswith("#") and not line.startswith("#:")
        if depth is not None and line.strip() and not is_remark:
            ends[depth] = index + 1
    return sorted(ends.items(), reverse=True)


def _read_header(line: str) -> list[str] | None:
    """Return the keys of the table that a line begins, or None if it begins none."""
    if not _HEADER.match(line):
        return None
    try:
        table = read_toml(line)
    except ValueError:
        return None
    keys = []
    while isinstance(table, dict) and table:
        key, table = table.popitem()
        keys.append(key)
    return keys


def _format_entry(names: Sequence[str], value: Any, comment: str) -> str:
    import tomlkit

    item = tomlkit.item(value)
    if isinstance(value, list) and len(item.as_string()) > _LONGEST_LINE:
        item.multiline(True)
    entry = f"{'.'.join(names)} = {item.as_string()}"
    return f"{entry}  # {comment}\n" if comment else f"{entry}\n"
