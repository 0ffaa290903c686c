"""One directive, without its links to other definitions."""

from typing import Any

from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode
from syncd.exchange.aifp.fields import Fields, items, mapping, number, structure, text, texts, whole
from syncd.exchange.drafts import Draft, without_empty
from syncd.exchange.sources import Sources, Unconvertible, read_bytes

_ROADBLOCK = ("issue", "resolution")


def draft_directive(fields: Fields, sources: Sources, file: str) -> Draft:
    if "trigger" in fields.rest and "workflow" not in fields.rest:
        message = "it is a user's automation, with a `trigger`, and would never fire if it were imported as this"
        raise Unconvertible(message, "import its file with `syncd import directives`")
    name = fields.name()
    document = {
        "description": fields.need("description", text),
        "instructions": _instructions(fields, sources, file),
        "category": _category(fields),
        "level": fields.take("level", lambda value: whole(value, 0)),
        "keywords": _keywords(fields),
        "confidence_threshold": fields.take(
            "confidence_threshold", lambda value: number(value, 0, 1)
        ),
        "workflow": fields.take("workflow", structure),
        "roadblocks": _roadblocks(fields, "roadblocks_json") + _roadblocks(fields, "roadblocks"),
    }
    fields.rest.pop("parent_directive", None)  # Linking decides where it goes.
    group = fields.rest.get("type")
    document = without_empty(document | {"metadata": fields.rest})
    return Draft("directive", name, group if isinstance(group, str) else "", document)


def _instructions(fields: Fields, sources: Sources, file: str) -> str | None:
    named = fields.rest.get("md_file_path")
    if not isinstance(named, str) or not (markdown := sources.markdown(named, file)):
        return None
    try:
        words = decode(read_bytes(markdown)).lstrip("\n").rstrip()
        return words and words + "\n"
    except Unreadable as error:
        cause = Unconvertible(error.problem.message, "shorten it, or save it as UTF-8")
    except Unconvertible as error:
        cause = error
    fields.complain(
        Unconvertible(
            f"its instructions were not taken from {markdown}: {cause.message}", cause.hint
        )
    )
    return None


def _category(fields: Fields) -> str | None:
    written = structure(fields.rest.get("category"))
    if not isinstance(written, dict):
        return fields.take("category", text)
    if not isinstance(name := written.get("name"), str):
        return None
    fields.rest["category"] = without_empty(written | {"name": None})
    fields.rest = without_empty(fields.rest)
    return name


def _keywords(fields: Fields) -> list[str]:
    lists = [
        fields.take(key, texts) or []
        for key in ("intent_keywords_json", "intent_keywords", "keywords")
    ]
    return list(dict.fromkeys(word for words in lists for word in words))


def _roadblocks(fields: Fields, key: str) -> list[dict[str, str]]:
    written = fields.take(key, lambda value: [_roadblock(item) for item in items(value)]) or []
    # A roadblock has no `metadata` of its own.
    if fuller := [one for one in written if without_empty(one).keys() - _ROADBLOCK]:
        fields.rest[key] = fuller
    return [{part: one[part] for part in _ROADBLOCK} for one in written]


def _roadblock(item: object) -> dict[str, Any]:
    written = mapping(item)
    if not all(isinstance(written.get(part), str) for part in _ROADBLOCK):
        raise Unconvertible(
            "a roadblock lacks its `issue` or `resolution`", "give each of them both, as text"
        )
    return written
