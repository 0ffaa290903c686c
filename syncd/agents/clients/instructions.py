"""The section of AGENTS.md that tells an agent to use syncd."""

import re

from syncd.agents.clients.edits import Edit
from syncd.core.definitions.instructions.section import EARLIER_SECTIONS, MARK, SECTION
from syncd.core.formats.text import find_line_end

AGENTS_FILE = "AGENTS.md"

_AGENTS_IMPORT = re.compile(r"(?<!\S)@(?:\.{1,2}/)*AGENTS\.md\b")
_MARKDOWN_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def plan_section(file: str) -> Edit:
    return Edit(file, "the current section on workflows", add_section)


def add_section(text: str) -> str:
    newline = find_line_end(text)
    if MARK not in text:
        return append_paragraph(text, SECTION)
    for earlier in EARLIER_SECTIONS:
        text = text.replace(earlier.replace("\n", newline), SECTION.replace("\n", newline))
    return text


def has_only_section(text: str) -> bool:
    return add_section(text).split() == SECTION.split()


def leads_to_section(text: str) -> bool:
    """Return whether a file imports AGENTS.md, or holds the section, as a link to it does."""
    # An import inside code is only an example, and is not followed.
    return MARK in text or bool(_AGENTS_IMPORT.search(_MARKDOWN_CODE.sub("", text)))


def append_paragraph(text: str, paragraph: str) -> str:
    """Add `paragraph` after one blank line, with the text's own line endings."""
    newline = find_line_end(text)
    while text and not text.endswith(("\n\n", "\n\r\n")):
        text += newline
    return text + paragraph.replace("\n", newline)
