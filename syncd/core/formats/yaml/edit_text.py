"""A YAML text, and the ways to change it.

New lines copy the style of their neighbours, and no comment is lost.
"""

import re
from typing import Any

from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.yaml.inline import format_inline
from syncd.core.formats.yaml.spans import Node, find_comments, parse_nodes

_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")
_DASH = re.compile(r" *-(?: +(?=[^\s#])|(?=\s))")
_COLON = re.compile(r"\s*:")
_REST_OF_FLOW_LINE = re.compile(r"[ \t]*(?P<comma>,?)[ \t]*(?:#.*)?\n")
_BLOCK_HEADER = re.compile(r"[^|>]*[|>](?P<indicators>[-+\d]*)")


class YamlText:
    """A text that is edited with LF line ends, and gets its own back when it is rendered."""

    def __init__(self, original: str, *, block_maps: bool = False) -> None:
        self._block_maps = block_maps
        body = original.lstrip("\ufeff")
        self._byte_order_marks = original.removesuffix(body)
        # Each line keeps its own ending, also in a file that mixes them.
        self._endings: list[str] = _LINE_END.findall(body)
        distinct_endings = dict.fromkeys(self._endings)
        self._usual_ending = max(distinct_endings, key=self._endings.count, default="\n")
        self._text = _LINE_END.sub("\n", body)
        self._root: Node | None = None
        # A file that is JSON stays JSON.
        root = self.find_node(())
        is_json = root.is_flow and root.keys and root.keys[0].style == '"'
        self._default_quote = '"' if is_json else ""

    def render(self) -> str:
        lines = zip(self._text.split("\n"), [*self._endings, ""], strict=True)
        return self._byte_order_marks + "".join(line + ending for line, ending in lines)

    def find_node(self, pointer: KeyPath) -> Node:
        if self._root is None:
            self._root = parse_nodes(self._text)
        node = self._root
        for part in pointer:
            node = node.values[node.find_index(part)]
        return node

    def replace(self, pointer: KeyPath, value: Any) -> None:
        """Put a new value in the place of an old one, which keeps its anchor."""
        node = self.find_node(pointer)
        written = self._format(value, like=node)
        anchor = getattr(node.event, "anchor", None)
        if anchor and self._text.startswith(("&", "!"), node.start):
            written = f"&{anchor} {written}"

        start = node.start
        is_empty = node.start == node.end
        colon = self._find_colon(pointer)
        if colon and (is_empty or "\n" in self._text[colon.end() : node.start]):
            start = colon.end()  # The new value goes on its key's line.
            written = " " + written
        elif is_empty:
            written = " " + written
        self._splice_keeping_comments(start, max(start, node.end), written)

    def replace_with_block(self, key: str, value: str) -> None:
        """Write a top-level text as a `|` block. A comment after it stays on its key's line."""
        node = self.find_node((key,))
        if node.is_block_scalar:
            return
        first_key = self.find_node(()).keys[0].start
        indent = " " * (first_key - self._find_line_start(first_key) + 2)
        lines = [indent + line if line else "" for line in value.removesuffix("\n").split("\n")]
        self._insert(self._find_line_end(node.end), "".join(f"\n{line}" for line in lines))
        self._splice(node.start, node.end, "|" if value.endswith("\n") else "|-")

    def add_key(self, pointer: KeyPath, key: str, value: Any, after: str | None) -> None:
        """Give a map a new key, after the one named or else last."""
        node = self.find_node(pointer)
        index = len(node.keys) if after is None else node.find_index(after) + 1
        first_key = node.keys[0] if node.keys else None
        entry = f"{self._format(key, like=first_key)}: {self._format(value)}"
        if node.is_flow:
            self._insert_in_flow(node, index, entry)
        else:
            indent = node.keys[0].start - self._find_line_start(node.keys[0].start)
            lines = [" " * indent + entry]
            if self._block_maps:
                lines = self._format_as_block(key, value, " " * indent)
            self._add_lines_after(node.values[index - 1], indent, lines)

    def insert_item(self, pointer: KeyPath, index: int, value: Any) -> None:
        """Give a list a new item."""
        node = self.find_node(pointer)
        neighbour = node.values[max(index - 1, 0)] if node.values else None
        if node.is_flow or neighbour is None:
            self._insert_in_flow(node, index, self._format(value, like=neighbour))
            return

        line_start, dash = self._find_dash(neighbour)
        if isinstance(value, dict) and value and not _has_only_flow_maps(node):
            lines = self._format_block_map(value, dash)
        else:
            lines = [dash + self._format(value, like=neighbour)]
        if index == 0:
            self._add_lines_before(line_start, lines)
        else:
            self._add_lines_after(neighbour, dash.index("-"), lines)

    def remove(self, pointer: KeyPath) -> None:
        """Take out a key or an item, which must not be the only one."""
        parent = self.find_node(pointer[:-1])
        index = parent.find_index(pointer[-1])
        start = parent.get_entry_start(index)
        end = parent.values[index].end
        if not parent.is_flow and parent.kind == "list":
            line_start, _ = self._find_dash(parent.values[index])
            self._remove_lines(line_start, self._find_line_end(end))
        elif not parent.is_flow and self._starts_line(start):
            self._remove_lines(self._find_line_start(start), self._find_line_end(end))
        elif index + 1 < len(parent.values):
            self._splice_keeping_comments(start, parent.get_entry_start(index + 1), "")
        else:
            self._splice_keeping_comments(parent.values[index - 1].end, end, "")

    def _format(self, value: Any, like: Node | None = None) -> str:
        """Write a value on one line. Text takes the quotes of the node that it is `like`."""
        quote = self._default_quote
        if like and like.style in ("'", '"') and isinstance(value, str):
            quote = like.style
        return format_inline(value, quote, key_quote=self._default_quote)

    def _format_as_block(self, key: str, value: Any, indent: str) -> list[str]:
        if not isinstance(value, dict) or not value:
            return [f"{indent}{self._format(key)}: {self._format(value)}"]
        lines = [f"{indent}{self._format(key)}:"]
        for inner_key, inner in value.items():
            lines += self._format_as_block(inner_key, inner, indent + "  ")
        return lines

    def _format_block_map(self, mapping: dict[str, Any], dash: str) -> list[str]:
        entries = [f"{self._format(key)}: {self._format(item)}" for key, item in mapping.items()]
        indent = " " * len(dash)
        return [dash + entries[0], *(indent + entry for entry in entries[1:])]

    def _insert_in_flow(self, node: Node, index: int, entry: str) -> None:
        if not node.values:
            self._insert(node.event.end_mark.index, entry)
            return
        start = node.get_entry_start(max(index - 1, 0))
        is_one_per_line = self._starts_line(start)
        gap = " "
        if is_one_per_line:
            gap = "\n" + self._text[self._find_line_start(start) : start]
        if index == 0:
            self._insert(start, f"{entry},{gap}")
            return

        end = node.values[index - 1].end
        rest_of_line = _REST_OF_FLOW_LINE.match(self._text, end)
        if rest_of_line and is_one_per_line:
            comma = rest_of_line["comma"]
            self._insert(rest_of_line.end() - 1, gap + entry + comma)
            if not comma:
                self._insert(end, ",")
        else:
            self._insert(end, f", {entry}")

    def _add_lines_before(self, line_start: int, lines: list[str]) -> None:
        # The comments right above an item are about that item.
        while line_start:
            previous_start = self._find_line_start(line_start - 1)
            if not self._text[previous_start:line_start].lstrip().startswith("#"):
                break
            line_start = previous_start
        self._insert(line_start, "".join(f"{line}\n" for line in lines))

    def _add_lines_after(self, node: Node, indent: int, lines: list[str]) -> None:
        position = self._find_line_end(node.end)
        # Comments that are indented under a value stay with it.
        comments = re.compile(rf"(?:\n {{{indent + 1},}}#.*)+").match(self._text, position)
        if comments:
            position = comments.end()
        last = max(node.iter_scalars(), key=lambda scalar: scalar.end, default=node)
        file_ends_in_block = last.is_block_scalar and last.end == len(self._text)
        self._insert(position, "".join(f"\n{line}" for line in lines))
        if file_ends_in_block:
            self._strip_final_line_break(last)

    def _strip_final_line_break(self, block: Node) -> None:
        """Turn `|` into `|-`, so that a line break after the block is no part of its text."""
        header = _BLOCK_HEADER.match(self._text, block.start)
        if header:
            start, end = header.span("indicators")
            self._splice(start, end, header["indicators"].strip("+-") + "-")

    def _remove_lines(self, start: int, end: int) -> None:
        comments = self._format_comments(start, end)
        if comments:
            self._splice(start, end, comments.removesuffix("\n"))
        else:
            self._splice(start, min(end + 1, len(self._text)), "")

    def _splice_keeping_comments(self, start: int, end: int, written: str) -> None:
        """Replace a stretch, and move its comments to the lines above."""
        comments = self._format_comments(start, end)
        line_start = self._find_line_start(start)
        self._splice(start, end, written)
        self._insert(line_start, comments)

    def _format_comments(self, start: int, end: int) -> str:
        """Write the comments of a stretch one to a line, indented like its first line."""
        line = self._text[self._find_line_start(start) : self._find_line_end(start)]
        indent = line.removesuffix(line.lstrip(" "))
        comments = find_comments(self._text, self.find_node(()), start, end)
        return "".join(f"{indent}{comment}\n" for comment in comments)

    def _insert(self, position: int, written: str) -> None:
        self._splice(position, position, written)

    def _splice(self, start: int, end: int, written: str) -> None:
        first_line = self._text.count("\n", 0, start)
        if written.startswith("\n") and self._text.startswith("\n", start):
            first_line += 1  # Lines that are added at a line's end leave it its own ending.
        last_line = first_line + self._text.count("\n", start, end)
        self._endings[first_line:last_line] = [self._usual_ending] * written.count("\n")
        self._text = self._text[:start] + written + self._text[end:]
        self._root = None

    def _find_colon(self, pointer: KeyPath) -> re.Match[str] | None:
        """Find the colon before a value, if it is in a map."""
        parent = self.find_node(pointer[:-1])
        if not parent.keys:
            return None
        key = parent.keys[parent.find_index(pointer[-1])]
        return _COLON.match(self._text, key.end)

    def _find_dash(self, item: Node) -> tuple[int, str]:
        """Return where the line with an item's dash starts, and its text up to the item."""
        line_start = self._find_line_start(item.start)
        while True:
            # The item may be a list, whose own first dash does not count.
            match = _DASH.match(self._text, line_start, item.start + 1)
            if match or line_start == 0:
                break
            line_start = self._find_line_start(line_start - 1)
        dash = match[0] if match else "-"
        if dash.endswith("-"):
            dash += " "
        return line_start, dash

    def _starts_line(self, position: int) -> bool:
        return not self._text[self._find_line_start(position) : position].strip()

    def _find_line_start(self, position: int) -> int:
        return self._text.rfind("\n", 0, position) + 1

    def _find_line_end(self, position: int) -> int:
        end = self._text.find("\n", position)
        return len(self._text) if end < 0 else end


def _has_only_flow_maps(node: Node) -> bool:
    """Return whether a list has maps, and writes each of them in braces."""
    maps = [item for item in node.values if item.kind == "map"]
    return bool(maps) and all(item.is_flow for item in maps)
