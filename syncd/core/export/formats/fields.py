"""Writes front matter, TOML and globs, so that a user's text stays text."""

import json
import re
from collections.abc import Collection, Mapping

from syncd.core.export.items import Item
from syncd.core.formats.yaml.write import format_yaml

_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_WORD = re.compile(r"\w+(?:-\w+)*", re.ASCII)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f]")


def quote(text: str) -> str:
    """Write text on one line, in a form that YAML and TOML read alike."""
    return _UNPRINTABLE.sub(_escape, json.dumps(text, ensure_ascii=False))


def format_front_matter(fields: Mapping[str, object]) -> str:
    lines = []
    for key, value in fields.items():
        if _WORD.fullmatch(key) and isinstance(value, str) and not _WORD.fullmatch(value):
            # Some clients end the front matter at any three hyphens.
            lines.append(f"{key}: " + quote(value).replace("---", "--\\u002d") + "\n")
        elif key == "paths" and isinstance(value, list):
            lines += ["paths:\n", *(f"  - {quote(pattern)}\n" for pattern in value)]
        else:
            lines.append(format_yaml({key: value}))
    return f"---\n{''.join(lines)}---\n" if lines else ""


def format_toml(fields: Mapping[str, str], text_key: str, text: str) -> str:
    lines = [f"{key} = {quote(value)}\n" for key, value in fields.items()]
    escaped = _CONTROL.sub(_escape, text.replace("\\", "\\\\").replace('"""', '""\\"'))
    return "".join(lines) + f'{text_key} = """\n{escaped}"""\n'


def describe(item: Item) -> str:
    """Return an item's description on one line. Clients refuse an empty one."""
    return " ".join(item.description.split()) or item.name


def name_lost_fields(item: Item, kept: Collection[str] = ()) -> list[str]:
    lost = [f"`{key}`" for key in item.fields if key not in kept]
    losses = [f"cannot express {', '.join(lost)}"] if lost else []
    if item.applies_to and item.role != "rule":
        losses.append("cannot limit it to some files")
    if item.is_manual and item.role == "subagent":
        losses.append("cannot keep the model from invoking it")
    return losses


def join_globs(item: Item) -> tuple[str, list[str]]:
    """Write a scope as globs between commas, and say what is lost."""
    globs = []
    losses = []
    for pattern in item.applies_to:
        if pattern.startswith("!"):
            losses.append(
                f"cannot express the exception `{pattern}`, so the rule applies there too"
            )
        else:
            # A comma would end the glob, and `?` matches it.
            globs.append(re.sub(r"[,\x00-\x1f]", "?", _convert_pattern(pattern)))
    return ",".join(dict.fromkeys(globs)), losses


def _convert_pattern(pattern: str) -> str:
    """Turn a pattern as in .gitignore into a glob from the top of the repository."""
    is_anchored = "/" in pattern.rstrip("/") or pattern == "**"
    glob = pattern.lstrip("/") if is_anchored else f"**/{pattern}"
    return glob + "**" if glob.endswith("/") else glob


def _escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
