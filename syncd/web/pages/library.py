"""The library: search, and each directive or helper with what uses it and its history."""

from functools import partial
from typing import Any

import yaml
from starlette.responses import Response

from syncd.base.replies.core import Match
from syncd.core.definitions.constants import KINDS
from syncd.core.definitions.documents import Document
from syncd.operations import registry
from syncd.operations.show import read_skill_text
from syncd.repo.lookup import look_up, read_document, read_kind
from syncd.web.request import PageRequest, Route

_MOST_MATCHES = 200
_FIRST_COMMITS = 10
_MOST_USERS = 200
_FACTS = ("category", "keywords", "applies_to", "edits")
# The template lays these out, or they only repeat the files. Any other key is shown as YAML.
_KEYS_WITH_A_LAYOUT = {
    *_FACTS,
    "name",
    "description",
    "instructions",
    "instructions_file",
    "roadblocks",
    "skill",
    "skill_executables",
    "skill_files",
    "skill_front_matter",
}


def show_library(request: PageRequest) -> Response:
    definitions = request.checkout.definitions()
    text = request.query.get("q", "").strip()
    kind = read_kind(request.query["kind"]) if request.query.get("kind") else None
    matches: list[Match]
    if text:
        matches = request.call(registry.find, text=text, kind=kind, limit=_MOST_MATCHES)
    else:
        kind = kind or "directive"
        matches = definitions.of_kind(kind)
    paging = request.paging(len(matches))
    return request.render(
        "library.html",
        text=text,
        kind=kind,
        counts=dict.fromkeys(KINDS, 0) | definitions.counts(),
        matches=matches[paging.rows],
        paging=paging,
        is_cut_short=bool(text) and len(matches) == _MOST_MATCHES,
        broken=[] if text else [row for row in definitions.left_out() if row["kind"] == kind],
    )


def show_definition(request: PageRequest, kind: str) -> Response:
    definitions = request.checkout.definitions()
    # `show` would also unpack a skill's folder for an agent, and a GET writes nothing.
    match = look_up(definitions, request.params["name"], kind)
    document = read_document(definitions, match)
    name = match["name"]
    commit_count = max(request.number("commits", _FIRST_COMMITS), 1)
    commits = request.call(registry.log, name=f"{kind}:{name}", limit=commit_count + 1)
    users = [user.split(":", 1) for user in dict.fromkeys(definitions.used_by(kind, name))]
    # Where it is walked and tested matters more than which directives mention it.
    users.sort(key=lambda user: user[0] == "directive")
    others = {key: value for key, value in document.items() if key not in _KEYS_WITH_A_LAYOUT}
    return request.render(
        "definition.html",
        match=match,
        document=document,
        facts={key: _list_texts(document[key]) for key in _FACTS if document.get(key)},
        others={key: _format_yaml(value) for key, value in others.items()},
        helpers=_list_helpers(document),
        users=users[:_MOST_USERS],
        user_count=len(users),
        commits=commits[:commit_count],
        has_more_commits=len(commits) > commit_count,
    )


def show_skill_file(request: PageRequest) -> Response:
    name = request.params["name"]
    file = request.query.get("name", "")
    content = read_skill_text(request.checkout.definitions(), name, file)
    return request.render("skill_file.html", name=name, file=file, content=content)


def _list_helpers(document: Document) -> list[str]:
    uses = document.get("helpers", ())
    return list(dict.fromkeys(use if isinstance(use, str) else use["name"] for use in uses))


def _list_texts(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item if isinstance(item, str) else _format_yaml(item) for item in items]


def _format_yaml(value: Any) -> str:
    text = yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=100)
    return text.removesuffix("...\n").rstrip("\n")


ROUTES = [
    Route("GET", "/library", show_library),
    Route("GET", "/directives/{name}", partial(show_definition, kind="directive")),
    Route("GET", "/directives/{name}/file", show_skill_file),
    Route("GET", "/helpers/{name}", partial(show_definition, kind="helper")),
]
