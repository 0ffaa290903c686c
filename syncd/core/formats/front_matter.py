"""Reads the fields between the two `---` lines that start a Markdown file.

Clients accept much there that is not YAML, such as `globs: **/*.ts`, or a colon in a description.
So where the whole is not YAML, each field is read by itself, and one that is not YAML is text.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from syncd.core.formats.problems import Unreadable
from syncd.core.formats.scalars import read_plain
from syncd.core.formats.text import normalize_line_ends

_OPENING = re.compile(r"\s*+---[ \t]*+\n")
_CLOSING = re.compile(r"^---[ \t]*+$\n?", re.MULTILINE)
_KEY = re.compile(r"""(["']?)(?P<key>\w[\w.-]*+)\1[ \t]*+:(?!//)""")
_LIST_ITEM = re.compile(r"-(?:[ \t]|$)")
_BLOCK_HEADER = re.compile(r"[|>][-+0-9]{0,2}(?:[ \t]+#.*)?")
_COMMENT = re.compile(r"(?:^|[ \t])#(?:[ \t].*)?$")
# YAML takes the rest of the line for a comment at `issue #12`, which no writer means.
_HASH_IN_TEXT = re.compile(r"[ \t]#\S")
# These hold text, even if it looks like a list, as `[pr-number]` does, or like a number.
_TEXT_KEYS = ("name", "description", "when_to_use")


class Field(NamedTuple):
    """One field as it is written."""

    line: int  # Of its key, counted from the top of the file.
    written: str  # All that follows the colon, up to the next field.

    @property
    def is_cut_by_yaml(self) -> bool:
        """Whether it is unquoted text in which YAML would take a `#` to start a comment."""
        text = _fold_lines(self.written)
        return not text.startswith(("'", '"', "|", ">")) and bool(_HASH_IN_TEXT.search(text))


class FrontMatter(NamedTuple):
    """A Markdown file, split into its fields and its body."""

    fields: dict[str, Any]
    body: str
    body_line: int  # The line of the file that the body starts on.
    spellings: dict[str, Field]
    is_present: bool = True
    bad_line: int | None = None  # Where a strict YAML parser gives up, if it does.

    def get_text(self, key: str) -> str:
        value = self.fields.get(key)
        return "" if value is None else str(value).strip()

    def is_true(self, key: str) -> bool:
        return self.get_text(key).lower() in ("true", "yes", "on", "1")

    def find_line(self, key: str) -> int:
        return self.spellings[key].line if key in self.spellings else 1

    def list_patterns(self, key: str) -> list[str]:
        """Return the globs of a field, which may be a list, or text with commas between them."""
        value = self.fields.get(key)
        if isinstance(value, dict) and key in self.spellings:  # YAML's reading of `{src,lib}`.
            value = _fold_lines(self.spellings[key].written)
        items = value if isinstance(value, list) else [value]
        texts = [str(item) for item in items if item is not None]
        return [pattern for text in texts for pattern in _split_patterns(text)]


def read_front_matter(text: str) -> FrontMatter:
    """Split any text. One with no front matter is all body."""
    text = normalize_line_ends(text.lstrip("\ufeff"))
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, opening.end()) if opening else None
    if opening is None or closing is None:
        return FrontMatter({}, text, 1, {}, is_present=False)

    block = text[opening.end() : closing.start()]
    first_line = opening[0].count("\n") + 1
    spellings = dict(_split_fields(block, first_line))
    fields, bad_line = _read_strictly(block, first_line)
    if fields is None and not spellings:  # It is prose between two horizontal rules.
        return FrontMatter({}, text, 1, {}, is_present=False)
    if fields is None:
        fields = {key: _read_field(field.written) for key, field in spellings.items()}
    for key in _TEXT_KEYS:
        if key in spellings and key in fields:
            fields[key] = _restore_text(fields[key], spellings[key])

    body = text[closing.end() :].lstrip("\n")
    body_line = text.count("\n", 0, len(text) - len(body)) + 1
    return FrontMatter(fields, body, body_line, spellings, bad_line=bad_line)


def _read_strictly(block: str, first_line: int) -> tuple[dict[str, Any] | None, int | None]:
    """Return the fields if the block is a YAML map, and the line of its first fault."""
    from syncd.core.formats.yaml.read import read_yaml

    try:
        fields, problems = read_yaml(block)
    except Unreadable as error:
        fields, problems = False, [error.problem]
    bad_line = None
    if problems and problems[0].place:
        bad_line = first_line + problems[0].place[0] - 1
    if fields is None:
        return {}, None
    if isinstance(fields, dict):
        return fields, bad_line
    return None, bad_line or first_line


def _split_fields(block: str, first_line: int) -> Iterator[tuple[str, Field]]:
    lines = block.split("\n")
    written = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    margin = len(written[0]) - len(written[0].lstrip()) if written else 0
    lines = [line[:margin].lstrip() + line[margin:] for line in lines]
    keys = {index: _KEY.match(line) for index, line in enumerate(lines)}
    starts = [(index, key) for index, key in keys.items() if key]
    ends = [index for index, _ in starts[1:]] + [len(lines)]
    for (start, key), end in zip(starts, ends, strict=False):
        rest = [line for line in lines[start + 1 : end] if not line.startswith("#")]
        yield key["key"], Field(first_line + start, "\n".join([lines[start][key.end() :], *rest]))


def _read_field(written: str) -> Any:
    from syncd.core.formats.yaml.read import read_yaml

    try:
        fields, _ = read_yaml(f"value: {written}\n")
    except Unreadable:
        return _read_loosely(written)
    return fields["value"] if len(fields) == 1 else _read_loosely(written)


def _read_loosely(written: str) -> Any:
    first, *rest = [line.strip() for line in written.split("\n")]
    if _BLOCK_HEADER.fullmatch(first):
        separator = "\n" if first.startswith("|") else " "
        return separator.join(rest).strip()
    items = [line for line in rest if line and not line.startswith("#")]
    if items and not _fold_lines(first) and all(map(_LIST_ITEM.match, items)):
        return [_unquote(_fold_lines(item[1:])) for item in items]
    text = _fold_lines(written)
    return read_plain(text) if _unquote(text) == text else _unquote(text)


def _restore_text(value: Any, field: Field) -> str | None:
    """Return the text that was written, where YAML made something else of it."""
    if value is None or (isinstance(value, str) and not field.is_cut_by_yaml):
        return value
    return _fold_lines(field.written)


def _fold_lines(written: str) -> str:
    lines = [_COMMENT.sub("", line).strip() for line in written.split("\n")]
    return " ".join(line for line in lines if line)


def _unquote(text: str) -> str:
    """Remove the quotes round a whole text. `"a" or "b"` keeps its own."""
    quote = text[:1]
    if len(text) < 2 or quote not in "'\"" or text[-1] != quote:
        return text
    inside = text[1:-1]
    closes_early = re.match(rf"[^{quote}]*[^\s{quote}\\]{quote}[\s,]", inside)
    if closes_early and re.search(rf"[\s,]{quote}[^{quote}]*$", inside):
        return text
    return inside


def _split_patterns(text: str) -> list[str]:
    """Split at commas and line ends, but not inside the braces of `*.{ts,tsx}`."""
    text = text.strip()
    if _is_bracketed_list(text):
        text = text[1:-1]
    patterns = []
    start = depth = 0
    for mark in re.finditer(r"[{},\n]", text):
        if mark[0] == "{":
            depth += 1
        elif mark[0] == "}":
            depth = max(depth - 1, 0)
        elif not depth:
            patterns.append(text[start : mark.start()])
            start = mark.end()
    patterns.append(text[start:])
    patterns = [_unquote(pattern.strip()).strip() for pattern in patterns]
    return [pattern for pattern in patterns if pattern]


def _is_bracketed_list(text: str) -> bool:
    """Return whether the first bracket closes at the very end, unlike that of `[ab]*.[ch]`."""
    if not text.startswith("["):
        return False
    depth = 0
    for bracket in re.finditer(r"[][]", text):
        depth += 1 if bracket[0] == "[" else -1
        if not depth:
            return bracket.end() == len(text)
    return False
