"""Finds the links and the `@` imports in Markdown. Code and comments have neither."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from syncd.core.formats.problems import Place

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A code span ends with as many backticks as it starts with, and within its paragraph.
_SPAN_OR_COMMENT = re.compile(
    r"(?<![`\\])(`{1,9}+)(?>(?:[^`\n]|\n(?![ \t]*+\n)|(?!\1(?!`))`++){1,2000})\1(?!`)"
    r"|(?P<comment><!--(?:(?!<!--)[\s\S])*?-->)"
)
_BEFORE_A_COMMENT = re.compile(r"^[^\S\n]*+(?=<!--)", re.MULTILINE)
_LINK = re.compile(
    r"(?:(?<![\w\]\\])\[(?>(?:[^][\n]|\[[^][\n]*+\])*)\]\([ \t]*+"
    r"|^ {0,3}\[(?!\^)[^][\n]++\]:[ \t]++)"
    r"(?:<(?P<bracketed>[^<>\n]++)>|(?P<bare>(?>(?:[^\s()]|\([^\s()]*+\))+)))"
    r"(?=[ \t]*+(?:[)\"']|$))"
)
_IMPORT = re.compile(r"(?<![^\s(*\[])@(?P<target>(?>(?:\\ |[\w./~#+-])+))(?![(@])")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_PLACEHOLDER = re.compile(r"[{}<>$*|…]|\.\.\.|path/to/")
CURSOR_SCHEME = "mdc:"  # Cursor writes it before a path from the top of the project.


class Mention(NamedTuple):
    """A path that a text names, with the characters on either side of it."""

    path: str
    place: Place
    before: str = ""
    after: str = ""


def list_links(text: str, first_line: int = 1) -> list[Mention]:
    """List the links to files. An address on the web, or a blank to fill in, is none."""
    if "](" not in text and "]:" not in text:
        return []
    links = []
    for number, match in _search_prose(_LINK, text, first_line):
        group = "bare" if match["bare"] else "bracketed"
        target = match[group].removeprefix(CURSOR_SCHEME)
        path = re.split(r"[#?]|:\d+(?:-\d+)?$", target)[0]
        path = unquote(re.sub(r"\\([_()\[\]])", r"\1", path))
        # `[text](url)` shows the form of a link, and `/pricing` is a page of a site.
        is_path = re.search(r"\.\w+$|^\.\.?/|^[^/].*/", path)
        if is_path and not (_SCHEME.match(target) or _PLACEHOLDER.search(path)):
            links.append(Mention(path, Place(number, match.start(group) + 1, match.end(group) + 1)))
    return links


def list_imports(text: str, first_line: int = 1) -> list[Mention]:
    """List each `@word` that is an import if there is such a file."""
    if not _IMPORT.search(text):
        return []
    imports = []
    for number, match in _search_prose(_IMPORT, text, first_line):
        written = match["target"].partition("#")[0].rstrip(".")
        start = match.start()
        end = start + 1 + len(written)
        if written and not written.startswith(("~", "/")):
            before = match.string[max(start - 1, 0) : start].strip()
            after = match.string[end : end + 1].strip()
            place = Place(number, start + 1, end + 1)
            imports.append(Mention(written.replace("\\ ", " "), place, before, after))
    return imports


def strip_comments(text: str) -> str:
    """Remove the HTML comments that start a line, as Claude Code does."""
    if "<!--" not in text:
        return text
    kept = []
    position = 0
    outside_code = _blank_code_blocks(text)
    line_starts = {indent.end() for indent in _BEFORE_A_COMMENT.finditer(text)}
    for match in _SPAN_OR_COMMENT.finditer(outside_code):
        if match["comment"] and match.start() in line_starts:
            kept.append(text[position : match.start()])
            position = match.end()
            while text.startswith("\n", position):
                position += 1
    return "".join(kept) + text[position:]


def _search_prose(
    pattern: re.Pattern[str], text: str, first_line: int
) -> Iterator[tuple[int, re.Match[str]]]:
    prose = _SPAN_OR_COMMENT.sub(
        lambda match: re.sub(r"[^\n]", "`", match[0]), _blank_code_blocks(text)
    )
    for number, line in enumerate(prose.split("\n"), first_line):
        for match in pattern.finditer(line):
            yield number, match


def _blank_code_blocks(text: str) -> str:
    """Put spaces in the place of code blocks, so that all else stays where it is."""
    lines = text.split("\n")
    for token in build_block_parser().parse(text):
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            lines[start:end] = [" " * len(line) for line in lines[start:end]]
    return "\n".join(lines)


@cache
def build_block_parser() -> "MarkdownIt":
    """Return a parser that finds the blocks of Markdown, and does not look inside them."""
    from markdown_it import MarkdownIt

    # Instructions are often wrapped in tags such as <example>, and what those hold is Markdown.
    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "text_join"])
