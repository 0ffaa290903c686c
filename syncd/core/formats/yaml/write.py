"""Writes YAML that is pleasant to edit, and that reads back the same under YAML 1.1 and 1.2."""

import re
from itertools import pairwise
from typing import Any

import yaml

from syncd.core.formats.scalars import read_plain

_WIDTH = 100
_MAX_FLOW_LIST_WIDTH = 72


def format_yaml(value: object, *, spaced: bool = False) -> str:
    """Write a value as YAML. `spaced` puts blank lines around top-level keys of several lines."""
    text: str = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH)
    if spaced and isinstance(value, dict):
        return _add_blank_lines(text)
    return text


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Indent a list under its key."""
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def analyze_scalar(self, scalar: str) -> Any:
        """Allow tabs and trailing spaces in a `|` block.

        For just one of them, PyYAML would put a whole page of Markdown in quotes.
        """
        analysis = super().analyze_scalar(scalar)
        if not analysis.allow_block and "\n" in scalar and not scalar[0].isspace():
            without_blanks = re.sub("[ \t]", "x", scalar)
            analysis.allow_block = super().analyze_scalar(without_blanks).allow_block
        return analysis


def _represent_text(dumper: _Dumper, text: str) -> yaml.Node:
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, _choose_style(text))


def _choose_style(text: str) -> str | None:
    if re.search("[\x85\u2028\u2029]", text):  # Line breaks in YAML 1.1, but not in 1.2.
        return '"'
    if "\n" in text:
        return "|"
    # A reader would not unfold a line that is indented.
    if len(text) > _WIDTH and " " in text and not text.startswith(" "):
        return ">"
    if not isinstance(read_plain(text), str):
        return "'"
    return None


def _represent_list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    is_flat = all(not isinstance(item, dict | list) and "\n" not in str(item) for item in items)
    is_short = is_flat and len(", ".join(map(str, items))) <= _MAX_FLOW_LIST_WIDTH
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_short)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(list, _represent_list)


def _add_blank_lines(text: str) -> str:
    entries = re.split(r"^(?=[^\s:.])", text, flags=re.MULTILINE)[1:]
    if "".join(entries) != text:
        return text
    # After `|+`, a blank line would become part of the text.
    if re.search(r"[|>]\d?\+$", text, re.MULTILINE):
        return text
    parts = entries[:1]
    for previous, entry in pairwise(entries):
        if previous.count("\n") > 1 or entry.count("\n") > 1:
            parts.append("\n")
        parts.append(entry)
    return "".join(parts)
