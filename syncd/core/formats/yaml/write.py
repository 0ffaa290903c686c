"""Values as YAML that a person would enjoy editing, and that reads back the same under YAML 1.1 and 1.2."""

import re
from itertools import pairwise
from typing import Any

import yaml

from syncd.core.formats.scalars import read_plain

_WIDTH = 100
_LONGEST_FLOW_LIST = 72
_TEXT = "tag:yaml.org,2002:str"


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def analyze_scalar(self, scalar: str) -> Any:
        """PyYAML would put a page of Markdown in quotes for one tab or trailing space, which a `|` block can hold."""
        analysis = super().analyze_scalar(scalar)
        if not analysis.allow_block and "\n" in scalar and not scalar[0].isspace():
            analysis.allow_block = super().analyze_scalar(re.sub("[ \t]", "x", scalar)).allow_block
        return analysis


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    style = None
    if re.search("[\x85\u2028\u2029]", text):
        style = '"'
    elif "\n" in text:
        style = "|"
    elif (
        len(text) > _WIDTH and " " in text and not text.startswith(" ")
    ):  # An indented line is not unfolded.
        style = ">"
    elif not isinstance(read_plain(text), str):
        style = "'"
    return dumper.represent_scalar(_TEXT, text, style)


def _list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    is_flat = all(not isinstance(item, dict | list) and "\n" not in str(item) for item in items)
    is_short = is_flat and len(", ".join(map(str, items))) <= _LONGEST_FLOW_LIST
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_short)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)


def as_yaml(value: object, spaced: bool = False) -> str:
    """`spaced` sets off each top-level key whose value takes several lines with blank lines."""
    text: str = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH)
    return _spaced(text) if spaced and isinstance(value, dict) else text


def _spaced(text: str) -> str:
    entries = re.split(r"^(?=[^\s:.])", text, flags=re.MULTILINE)[1:]
    # After `|+`, a blank line would become part of the text.
    if "".join(entries) != text or re.search(r"[|>]\d?\+$", text, re.MULTILINE):
        return text
    is_long = [entry.count("\n") > 1 for entry in entries]
    gaps = ["", *("\n" * any(pair) for pair in pairwise(is_long))]
    return "".join(gap + entry for gap, entry in zip(gaps, entries, strict=True))
