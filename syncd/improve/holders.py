"""A directive's instructions where they are written, and those files with other instructions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Protocol

from markdown_it import MarkdownIt

from syncd.core.check.entry import Entry
from syncd.core.definitions.instructions.generated import find_section
from syncd.core.definitions.instructions.kinds import find_kind
from syncd.core.definitions.instructions.section import EARLIER_SECTIONS, SECTION
from syncd.core.definitions.read import read_document
from syncd.core.definitions.source import Source, resolve
from syncd.core.formats.front_matter import read_front_matter
from syncd.core.formats.schema import load_shape
from syncd.core.formats.text import decode, decode_verbatim, encode_like
from syncd.core.formats.yaml.edit import NotRewritable, rewrite_yaml
from syncd.core.formats.yaml.edit_text import YamlText
from syncd.improve.prompt import Unusable

_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")
_ONLY_A_COMMENT = re.compile(r"\s*<!--(?:(?!-->).)*-->\s*", re.DOTALL)


class Holder(Protocol):
    """A file that holds instructions."""

    text: str

    def rewrite(self, text: str) -> bytes:
        """Return the file with these instructions, and all else as it is. Raises Unusable."""


def find_holders(source: Source, directive: Entry) -> dict[str, Holder]:
    """Return the files that hold a directive's instructions. Only copies make them several."""
    attachment = directive.attachment
    if attachment is None:
        return {directive.target: YamlHolder(source.read(directive.target))}
    holders: dict[str, Holder] = {}
    for path in (attachment.path, *directive.copies):
        file, _ = resolve(source, path)
        kind = find_kind(path)
        if kind and kind.body_key:
            holders[file] = TomlHolder(source.read(file), kind.body_key)
        else:
            holders[file] = MarkdownHolder(source.read(file))
    return holders


class YamlHolder:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._document, _ = read_document("directive", content)
        # A subject is given the description of a directive that has no instructions.
        self._written: str = self._document.get("instructions") or self._document["description"]
        self.text = self._written.strip()

    def rewrite(self, text: str) -> bytes:
        if self._written.endswith("\n"):
            text += "\n"
        wanted = self._document | {"instructions": text}
        try:
            quoted = rewrite_yaml(self._content, wanted, load_shape("directive"))
        except NotRewritable as error:
            raise Unusable(f"its file cannot take the text: {error}") from None
        yaml = YamlText(decode_verbatim(quoted))
        if "\n" not in text or yaml.find_node(()).is_flow:
            return quoted
        yaml.replace_with_block("instructions", text)
        block = encode_like(yaml.render(), quoted)
        # Some texts cannot be written as a block.
        return block if read_document("directive", block)[0] == wanted else quoted


class TomlHolder:
    def __init__(self, content: bytes, key: str) -> None:
        import tomlkit

        self._content = content
        self._key = key
        self.text = str(tomlkit.parse(decode(content))[key]).strip()

    def rewrite(self, text: str) -> bytes:
        import tomlkit

        original = decode_verbatim(self._content)
        document = tomlkit.parse(decode(self._content))
        document[self._key] = tomlkit.string(text + "\n", multiline=True)
        written = document.as_string().replace("\n", _find_usual_ending(original))
        return encode_like(written, self._content)


class MarkdownHolder:
    """Front matter, comments and the sections that syncd wrote are no part of its `text`."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        original = decode_verbatim(content)
        self._usual_ending = _find_usual_ending(original)
        self._lines = _LINE_END.split(original)
        self._endings = [*_LINE_END.findall(original), ""]
        fixed = set(_list_fixed_lines("\n".join(self._lines)))
        own = [index for index in range(len(self._lines)) if index not in fixed]
        written = [index for index in own if self._lines[index].strip()]
        self._own = [index for index in own if written and written[0] <= index <= written[-1]]
        self.text = "\n".join(self._lines[index] for index in self._own).rstrip()

    def rewrite(self, text: str) -> bytes:
        """Change only the lines that differ, so that the fixed ones keep their neighbours."""
        new = text.split("\n")
        # What stands for each line of the file. One more place takes what is added at the end.
        places = [[pair] for pair in zip(self._lines, self._endings, strict=True)]
        places.append([])
        matcher = SequenceMatcher(a=[self._lines[i] for i in self._own], b=new, autojunk=False)
        for tag, start, stop, new_start, new_stop in matcher.get_opcodes():
            if tag == "equal":
                continue
            for index in self._own[start:stop]:
                places[index] = []
            added = [(line, self._usual_ending) for line in new[new_start:new_stop]]
            if start < stop:
                places[self._own[start]] = added
            elif start:
                places[self._own[start - 1]] += added
            else:
                places[self._own[0] if self._own else -1][:0] = added
        *lines, (last_line, _) = [pair for place in places for pair in place] or [("", "")]
        written = "".join(line + (ending or self._usual_ending) for line, ending in lines)
        return encode_like(written + last_line, self._content)


def _list_fixed_lines(text: str) -> Iterator[int]:
    """Yield the indexes of the lines that are not the writer's instructions."""
    front = read_front_matter(text)
    first_body_line = front.body_line - 1 if front.body else text.count("\n") + 1
    yield from range(first_body_line)

    spans = []
    generated = find_section(text)
    if generated:
        spans.append((generated.start, generated.end - 1))
    for section in map(str.rstrip, (SECTION, *EARLIER_SECTIONS)):
        with suppress(ValueError):
            start = text.index(section)
            spans.append((start, start + len(section)))
    for start, end in spans:
        yield from range(text.count("\n", 0, start), text.count("\n", 0, end) + 1)

    for token in MarkdownIt().parse(front.body):
        is_comment = token.type == "html_block" and _ONLY_A_COMMENT.fullmatch(token.content)
        if is_comment and token.map and not token.level:
            yield from range(first_body_line + token.map[0], first_body_line + token.map[1])


def _find_usual_ending(text: str) -> str:
    endings: list[str] = _LINE_END.findall(text)
    return max(dict.fromkeys(endings), key=endings.count, default="\n")
