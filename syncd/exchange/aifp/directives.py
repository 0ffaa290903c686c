"""Drafts one directive, without its links to other definitions."""

from functools import partial
from typing import Any

from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode
from syncd.exchange.aifp.fields import (
    Fields,
    decode_json_text,
    read_integer,
    read_list,
    read_number,
    read_object,
    read_text,
    read_texts,
)
from syncd.exchange.drafts import Draft, drop_empty
from syncd.exchange.problems import Unconvertible
from syncd.exchange.sources import Sources, read_bytes

_KEYWORD_KEYS = ("intent_keywords_json", "intent_keywords", "keywords")
_ROADBLOCK_PARTS = ("issue", "resolution")


def draft_directive(fields: Fields, sources: Sources, file: str) -> Draft:
    if "trigger" in fields.rest and "workflow" not in fields.rest:
        raise Unconvertible(
            "it is a user's automation, with a `trigger`, "
            "and would never fire if it were imported as this",
            "import its file with `syncd import directives`",
        )
    name = fields.take_name()
    read_fraction = partial(read_number, least=0, most=1)
    document = {
        "description": fields.take_required("description", read_text),
        "instructions": _load_instructions(fields, sources, file),
        "category": _take_category(fields),
        "level": fields.take("level", partial(read_integer, least=0)),
        "keywords": _take_keywords(fields),
        "confidence_threshold": fields.take("confidence_threshold", read_fraction),
        "workflow": fields.take("workflow", decode_json_text),
        "roadblocks": [
            *_take_roadblocks(fields, "roadblocks_json"),
            *_take_roadblocks(fields, "roadblocks"),
        ],
    }
    fields.rest.pop("parent_directive", None)  # Linking decides where it goes.
    document["metadata"] = fields.rest
    return Draft("directive", name, drop_empty(document), group=fields.get_text("type"))


def _load_instructions(fields: Fields, sources: Sources, file: str) -> str | None:
    markdown = sources.find_markdown(fields.get_text("md_file_path"), file)
    if markdown is None:
        if fields.get_text("md_file_path"):
            reason = "the Markdown file that it names is not in the sources"
            sources.account.add_unread(file, reason, "md_file_path")
        return None
    sources.account.mark_read([markdown])
    try:
        text = _read_markdown(markdown).lstrip("\n").rstrip()
    except Unconvertible as error:
        fields.report(error.with_prefix(f"its instructions were not taken from {markdown}: "))
        return None
    return text + "\n" if text else None


def _read_markdown(file: str) -> str:
    try:
        return decode(read_bytes(file))
    except Unreadable as error:
        raise Unconvertible(error.problem.message, "shorten it, or save it as UTF-8") from None


def _take_category(fields: Fields) -> str | None:
    """Take a category that is text, or the name out of one that is an object."""
    category = decode_json_text(fields.rest.get("category"))
    if not isinstance(category, dict):
        return fields.take("category", read_text)
    name = category.get("name")
    if not isinstance(name, str):
        return None
    details = drop_empty(category | {"name": None})
    if details:
        fields.rest["category"] = details
    else:
        del fields.rest["category"]
    return name


def _take_keywords(fields: Fields) -> list[str]:
    keywords = []
    for key in _KEYWORD_KEYS:
        keywords += fields.take(key, read_texts) or []
    return list(dict.fromkeys(keywords))


def _take_roadblocks(fields: Fields, key: str) -> list[dict[str, str]]:
    roadblocks = fields.take(key, _read_roadblocks) or []
    # A roadblock has no `metadata` of its own, so one that says more stays in the directive's.
    detailed = [item for item in roadblocks if drop_empty(item).keys() - _ROADBLOCK_PARTS]
    if detailed:
        fields.rest[key] = detailed
    return [{part: roadblock[part] for part in _ROADBLOCK_PARTS} for roadblock in roadblocks]


def _read_roadblocks(value: object) -> list[dict[str, Any]]:
    return [_read_roadblock(item) for item in read_list(value)]


def _read_roadblock(value: object) -> dict[str, Any]:
    roadblock = read_object(value)
    if not all(isinstance(roadblock.get(part), str) for part in _ROADBLOCK_PARTS):
        message = "a roadblock lacks its `issue` or `resolution`"
        raise Unconvertible(message, "give each of them both, as text")
    return roadblock
