"""A YAML text, and the four ways to change it. New lines copy the style of their neighbours, and no comment is lost."""

import re
from typing import Any

from syncd.core.formats.yaml.inline import inline
from syncd.core.formats.yaml.spans import Node, Pointer, comments_in, parse

_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")
_DASH = re.compile(r" *-(?: +(?=[^\s#])|(?=\s))")
_COLON = re.compile(r"\s*:")
_REST_OF_FLOW_LINE = re.compile(r"[ \t]*(,?)[ \t]*(?:#.*)?\n")
_BLOCK_HEADER = re.compile(r"[^|>]*[|>]([-+\d]*)")


class YamlText:
    def __init__(self, raw: str) -> None:
        body = raw.lstrip("\ufeff")
        self._marks = raw[: len(raw) - len(body)]
        # Each line keeps its own ending, also in a file that mixes them.
        self._endings: list[str] = _LINE_END.findall(body)
        self._usual_ending = max(
            dict.fromkeys(self._endings), key=self._endings.count, default="\n"
        )
        self._text = _LINE_END.sub("\n", body)
        self._root: Node | None = None
        root = self.node(())
        self._json_quote = '"' if root.is_flow and root.keys and root.keys[0].style == '"' else ""

    def saved(self) -> str:
        lines = zip(self._text.split("\n"), [*self._endings, ""], strict=True)
        return self._marks + "".join(line + ending for line, ending in lines)

    def node(self, pointer: Pointer) -> Node:
        node = self._root = self._root or parse(self._text)
        for part in pointer:
            node = node.values[node.place_of(part)]
        return node

    def replace(self, pointer: Pointer, value: Any) -> None:
        parent, node = self.node(pointer[:-1]), self.node(pointer)
        anchor = (
            getattr(node.event, "anchor", None)
            if self._text.startswith(("&", "!"), node.start)
            else None
        )
        start, written = (
            node.start,
            (f"&{anchor} " if anchor else "") + self._inline(value, like=node),
        )
        colon = (
            _COLON.match(self._text, parent.keys[parent.place_of(pointer[-1])].end)
            if parent.keys
            else None
        )
        if colon and (node.start == node.end or "\n" in self._text[colon.end() : node.start]):
            start, written = colon.end(), " " + written
        elif node.start == node.end:
            written = " " + written
        self._cut(start, max(start, node.end), written)

    def add(self, pointer: Pointer, key: str, value: Any, after: str | None) -> None:
        """Gives a map a new key, after the one named or else last."""
        node = self.node(pointer)
        place = len(node.keys) if after is None else node.place_of(after) + 1
        written = (
            f"{self._inline(key, like=node.keys[0] if node.keys else None)}: {self._inline(value)}"
        )
        if node.is_flow:
            self._insert_in_flow(node, place, written)
        else:
            indent = node.keys[0].start - self._line_start(node.keys[0].start)
            self._add_lines(node.values[place - 1], indent, [" " * indent + written])

    def insert(self, pointer: Pointer, place: int, value: Any) -> None:
        """Gives a list a new item."""
        node = self.node(pointer)
        neighbour = node.values[max(place - 1, 0)] if node.values else None
        if node.is_flow or neighbour is None:
            self._insert_in_flow(node, place, self._inline(value, like=neighbour))
            return
        line, dash = self._dash_of(neighbour)
        maps = [item for item in node.values if item.kind == "map"]
        if isinstance(value, dict) and value and not (maps and all(item.is_flow for item in maps)):
            first, *rest = (
                f"{self._inline(key)}: {self._inline(item)}" for key, item in value.items()
            )
            lines = [dash + first, *(" " * len(dash) + entry for entry in rest)]
        else:
            lines = [dash + self._inline(value, like=neighbour)]
        if place:
            self._add_lines(neighbour, dash.index("-"), lines)
            return
        # The comments right above an item are about that item.
        while line and self._text[self._line_start(line - 1) : line].lstrip().startswith("#"):
            line = self._line_start(line - 1)
        self._splice(line, line, "".join(f"{one}\n" for one in lines))

    def remove(self, pointer: Pointer) -> None:
        """Takes out a key or an item, which must not be the only one."""
        node = self.node(pointer[:-1])
        place = node.place_of(pointer[-1])
        start, end = node.start_of(place), node.values[place].end
        if not node.is_flow and (node.kind == "list" or self._starts_line(start)):
            start = (
                self._dash_of(node.values[place])[0]
                if node.kind == "list"
                else self._line_start(start)
            )
            self._remove_lines(start, self._line_end(end))
        elif place + 1 < len(node.values):
            self._cut(start, node.start_of(place + 1), "")
        else:
            self._cut(node.values[place - 1].end, end, "")

    def _inline(self, value: Any, like: Node | None = None) -> str:
        quote = (
            like.style
            if like and like.style in ("'", '"') and isinstance(value, str)
            else self._json_quote
        )
        return inline(value, quote, self._json_quote)

    def _insert_in_flow(self, node: Node, place: int, written: str) -> None:
        if not node.values:
            self._splice(node.event.end_mark.index, node.event.end_mark.index, written)
            return
        start = node.start_of(max(place - 1, 0))
        gap = (
            "\n" + self._text[self._line_start(start) : start] if self._starts_line(start) else " "
        )
        if place == 0:
            self._splice(start, start, f"{written},{gap}")
            return
        end = node.values[place - 1].end
        rest = _REST_OF_FLOW_LINE.match(self._text, end)
        if rest and gap != " ":
            self._splice(rest.end() - 1, rest.end() - 1, gap + written + rest[1])
            self._splice(end, end, "" if rest[1] else ",")
        else:
            self._splice(end, end, f", {written}")

    def _add_lines(self, after: Node, indent: int, lines: list[str]) -> None:
        """Comments that are indented under a value stay with it."""
        deeper_comments = re.compile(rf"(?:\n {{{indent + 1},}}#.*)*").match(
            self._text, self._line_end(after.end)
        )
        assert deeper_comments is not None
        at = deeper_comments.end()
        last = max(after.scalars(), key=lambda node: node.end, default=after)
        is_open_block = last.style in ("|", ">") and last.end == len(self._text)
        self._splice(at, at, "".join(f"\n{line}" for line in lines))
        if is_open_block and (header := _BLOCK_HEADER.match(self._text, last.start)):
            # The file ended inside this block. The line break that now follows must not become part of its text.
            self._splice(*header.span(1), header[1].strip("+-") + "-")

    def _remove_lines(self, start: int, end: int) -> None:
        if comments := self._comment_lines(start, end):
            self._splice(start, end, comments.removesuffix("\n"))
        else:
            self._splice(start, min(end + 1, len(self._text)), "")

    def _cut(self, start: int, end: int, written: str) -> None:
        """Replaces a stretch. Its comments move to the lines above."""
        comments, line = self._comment_lines(start, end), self._line_start(start)
        self._splice(start, end, written)
        self._splice(line, line, comments)

    def _comment_lines(self, start: int, end: int) -> str:
        line = self._text[self._line_start(start) : self._line_end(start)]
        indent = " " * (len(line) - len(line.lstrip(" ")))
        return "".join(
            f"{indent}{comment}\n" for comment in comments_in(self._text, self.node(()), start, end)
        )

    def _dash_of(self, item: Node) -> tuple[int, str]:
        """Where the line with an item's dash starts, and its text up to the item."""
        line = self._line_start(item.start)
        # The item may be a list, whose own first dash does not count.
        while not (dash := _DASH.match(self._text, line, item.start + 1)) and line:
            line = self._line_start(line - 1)
        written = dash[0] if dash else "-"
        return line, written + " " * written.endswith("-")

    def _splice(self, start: int, end: int, written: str) -> None:
        # Lines that are added at a line's end leave that line its own ending.
        first = self._text.count("\n", 0, start) + (
            written[:1] == "\n" == self._text[start : start + 1]
        )
        self._endings[first : first + self._text.count("\n", start, end)] = [
            self._usual_ending
        ] * written.count("\n")
        self._text, self._root = self._text[:start] + written + self._text[end:], None

    def _starts_line(self, at: int) -> bool:
        return not self._text[self._line_start(at) : at].strip()

    def _line_start(self, at: int) -> int:
        return self._text.rfind("\n", 0, at) + 1

    def _line_end(self, at: int) -> int:
        found = self._text.find("\n", at)
        return len(self._text) if found < 0 else found
