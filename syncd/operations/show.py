"""Questions about definitions."""

import re
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Match, Shown
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.paths.model import KINDS, Document
from syncd.core.definitions.source import resolve, under
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.text import decode
from syncd.gates.show import show_evaluation
from syncd.operations.pinned_directives import pinned_directive, pinned_file
from syncd.repo.checkout import Checkout
from syncd.repo.lookup import document_of, kind_named, look_up, require_positive
from syncd.storage.index.definitions.queries import Definitions
from syncd.storage.index.definitions.search import search

# git matches every file against every path that it is given, so past this it is quicker to filter afterwards.
_MOST_PATHSPECS = 50


def list_kind(checkout: Checkout, kind: str, *, worktree: bool = False) -> list[dict[str, Any]]:
    """Lists directives, paths, chains, helpers, suites, automations, projects or walks."""
    kind = kind_named(kind, (*KINDS, "chain", "automation", "project", "walk"))
    if kind == "automation":
        from syncd.triggers.activate import automations

        return [dict(one) for one in automations(checkout, worktree)]
    if kind == "chain":
        definitions = checkout.definitions(worktree)
        return [
            dict(match)
            for match in definitions.of_kind("path")
            if definitions.is_chain(match["name"])
        ]
    if kind in KINDS:
        return [dict(match) for match in checkout.definitions(worktree).of_kind(kind)]
    if kind == "walk":
        return checkout.records().walks()
    walks = [(head, head["walk"] or {"status": "idle"}) for head in checkout.records().heads()]
    return [
        {
            "name": head["project"],
            **{key: walk.get(key) for key in ("status", "path", "step")},
            "time": head["time"],
        }
        for head, walk in walks
    ]


def find(
    checkout: Checkout,
    text: str,
    *,
    kind: str | None = None,
    limit: int = 20,
    offset: int = 0,
    worktree: bool = False,
) -> list[Match]:
    """Searches names, keywords, descriptions and instructions. The best match is first."""
    require_positive("limit", limit)
    require_positive("offset", offset, 0)
    if not text.strip():
        raise UsageError(Code.EMPTY_SEARCH, "there is nothing to search for", "give a word or two")
    database = checkout.definitions(worktree).database
    return search(database, text, kind and kind_named(kind), offset + limit)[offset:]


def show(
    checkout: Checkout,
    name: str,
    *,
    file: str | None = None,
    project: str | None = None,
    worktree: bool = False,
) -> Shown:
    """One definition, by NAME or KIND:NAME. With `file`, also the content of that file of its skill."""
    if name.startswith("evaluation:"):
        return show_evaluation(checkout, name.partition(":")[2])
    definitions = checkout.definitions(worktree)
    try:
        match = look_up(definitions, re.sub("^chain:", "path:", name))
    except Refusal as refusal:
        if worktree or refusal.code == Code.AMBIGUOUS_NAME:
            raise
        shown = _show_pinned(checkout, name, file, project, refusal)
    else:
        shown = _show_defined(checkout, definitions, match, file, project)
    if "skill_files" in (document := shown["definition"]):
        document["skill_files"] = sorted(document["skill_files"])
    return shown


def _show_defined(
    checkout: Checkout,
    definitions: Definitions,
    match: Match,
    file: str | None,
    project: str | None,
) -> Shown:
    kind, name, document = match["kind"], match["name"], document_of(definitions, match)
    shown = Shown(
        kind=kind,
        name=name,
        description=match["description"],
        file=match["file"],
        definition=document,
        used_by=definitions.used_by(kind, name),
    )
    is_pinnable = (
        kind == "directive"
        and not definitions.from_work_tree
        and (file is not None or "skill" in document)
    )
    found = pinned_directive(checkout, name, project) if is_pinnable else None
    if found and file is None and found[1].get("skill_files") != document.get("skill_files"):
        checkout.warn(
            f"this is HEAD's {name}, but --file gives the other files that {found[0]} is pinned to"
        )
    if file is not None:
        # The pinned file is the one that fits the instructions that were served.
        content = pinned_file(checkout, found[1], file) if found else None
        shown["content"] = _as_text(
            file, _skill_file(definitions, name, document, file) if content is None else content
        )
    return shown


def _show_pinned(
    checkout: Checkout, typed: str, file: str | None, project: str | None, refusal: Refusal
) -> Shown:
    """A reply sends an agent here for a directive of its walk, which HEAD may have lost since."""
    name = typed.removeprefix("directive:")
    if (found := pinned_directive(checkout, name, project, of_any_chain=True)) is None:
        raise refusal
    holder, document = found
    checkout.warn(f"{refusal.message}; this is the version that {holder} is pinned to")
    shown = Shown(
        kind="directive",
        name=name,
        description=document["description"],
        file="",
        definition=document,
        used_by=[],
    )
    if file is not None:
        if (content := pinned_file(checkout, document, file)) is None:
            _require_listed(name, document, file)
            raise refusal
        shown["content"] = _as_text(file, content)
    return shown


def _require_listed(name: str, document: Document, file: str) -> None:
    known = sorted(document.get("skill_files", ()))
    if under(file) not in known:
        hint = did_you_mean(
            file, known, f"its files are {some(known)}" if known else "only a skill has other files"
        )
        raise Refusal(Code.NOT_FOUND, f"`{name}` has no file `{file}`", hint)


def _skill_file(definitions: Definitions, name: str, document: Document, file: str) -> bytes:
    _require_listed(name, document, file)
    source = definitions.source()
    return source.read(resolve(source, under(document["skill"], file))[0])


def _as_text(file: str, content: bytes) -> str:
    try:
        return decode(content)
    except Unreadable as error:
        raise Refusal(
            Code.NOT_TEXT, f"{file} cannot be served as text: {error}", "read it from the work tree"
        ) from None


def uncommitted(checkout: Checkout) -> list[str]:
    """The files that would change an answer if they were committed."""
    from syncd.core.definitions.layout import Layout
    from syncd.storage.git import sources

    definitions = checkout.definitions()
    if definitions.config is None:
        return []
    layout = Layout(definitions.config)
    inputs = definitions.inputs()
    skills = tuple(
        path for path in inputs if path.endswith("/") and path[:-1] not in layout.folders()
    )
    named = {path for path, seen in inputs.items() if seen != "folder" and not path.endswith("/")}
    within = [path or "." for path in (*layout.folders(), *skills, *named)]
    changed = sources.uncommitted(
        checkout.location, within if len(within) <= _MOST_PATHSPECS else ()
    )
    return [
        file for file in changed if file in named or file.startswith(skills) or layout.slot(file)
    ]
