"""A file's text, and the way between its offsets and an editor's positions."""

from bisect import bisect_right
from itertools import accumulate

from lsprotocol import types

from syncd.core.formats.text import find_line_end

_BOM = "\ufeff"
# For each unit that an editor may count columns in: the codec, and the bytes in one unit.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Text:
    """A file's `text` as the validator reads it: with LF line ends, and no byte order mark.

    Offsets count its characters. Positions are those of the editor, which holds `written`.
    """

    def __init__(self, written: str, encoding: str = "utf-16") -> None:
        self._codec, self._unit_size = _UNITS[encoding]
        unmarked = written.lstrip(_BOM)
        self._mark_units = self._count_units(written[: len(written) - len(unmarked)])
        self._line_end = find_line_end(written)
        self.text = unmarked.replace("\r\n", "\n").replace("\r", "\n")
        self.lines = self.text.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def to_offset(self, position: types.Position) -> int:
        """Return the offset at a position. One past the end of its line is at that end."""
        if position.line >= len(self.lines):
            return len(self.text)
        units = position.character
        if position.line == 0:
            units -= self._mark_units
        offset = self._starts[position.line]
        for character in self.lines[position.line]:
            units -= self._count_units(character)
            if units < 0:
                break
            offset += 1
        return offset

    def find_offset(self, line: int, column: int) -> int:
        """Return the offset of a line and column that count from 1, as a diagnostic's do."""
        if line > len(self.lines):
            return len(self.text)
        return self._starts[line - 1] + min(column - 1, len(self.lines[line - 1]))

    def to_position(self, offset: int) -> types.Position:
        offset = min(offset, len(self.text))
        line = bisect_right(self._starts, offset) - 1
        units = self._count_units(self.text[self._starts[line] : offset])
        if line == 0:
            units += self._mark_units
        return types.Position(line, units)

    def to_range(self, start: int, end: int) -> types.Range:
        return types.Range(self.to_position(start), self.to_position(end))

    def find_range(self, line: int, column: int, end_column: int = 0) -> types.Range:
        """Return the range of a `Place`. An `end_column` of 0 is the end of the line."""
        end = self.find_offset(line, end_column or len(self.text) + 1)
        return self.to_range(self.find_offset(line, column), end)

    def build_edit(self, start: int, end: int, new_text: str) -> types.TextEdit:
        """Replace the text between two offsets, with the line ends that the file has."""
        return types.TextEdit(self.to_range(start, end), new_text.replace("\n", self._line_end))

    def _count_units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit_size
