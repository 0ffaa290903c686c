"""Renders what an import did, and what it could not convert."""

import os
from collections import defaultdict
from collections.abc import Iterator

from syncd.base.replies.imports import Copies, Imported, ImportedInstructions, ImportProblem, Unread
from syncd.base.wording import counted, some
from syncd.cli.output.style import concat, paint_error
from syncd.core.render.phrases import more_line

_MOST_LISTED = 5


def render_import_problem(problem: ImportProblem) -> Iterator[str]:
    record = f"{problem['record']}: " if problem["record"] else ""
    yield concat(f"{problem['file']}: ", paint_error("error"), f": {record}{problem['message']}")
    yield f"   = help: {problem['hint']}"


def render_import(imported: Imported) -> Iterator[str]:
    yield f"Imported {_list_counts(imported) or 'nothing new'}."

    if imported["unchanged"]:
        yield f"Already here, and the same: {counted(len(imported['unchanged']), 'definition')}."
    if imported["kept"]:
        yield (
            "Already here, and different."
            " These were kept; the source's versions and their links were not imported:"
        )
        for file in imported["kept"]:
            yield f"  {file}"
        yield "To take the source's version of one, delete its file and import again."
    yield from _render_copies(imported["copies"])
    yield from _render_unread(imported["unread"])
    if imported["problems"]:
        yield f"Could not convert everything: {counted(len(imported['problems']), 'problem')}."
    if imported["written"]:
        files = counted(len(imported["written"]), "file")
        yield f"Wrote {files}. Nothing is committed yet; `git status` lists them."


def render_instructions(imported: ImportedInstructions) -> Iterator[str]:
    yield f"Found {_list_counts(imported) or 'nothing that can be read'}."
    names_by_kind = defaultdict(list)
    for directive in imported["directives"]:
        names_by_kind[directive["kind"]].append(directive["name"])
    for kind, names in sorted(names_by_kind.items()):
        yield f"  {kind} ({len(names):,}): {some(names, _MOST_LISTED)}"
    manual = [directive["name"] for directive in imported["directives"] if directive["manual_only"]]
    if manual:
        yield f"Only a person may invoke: {some(manual, _MOST_LISTED)}"
    yield from _render_copies(imported["copies"])
    yield from _render_unread(imported["unread"])

    if not imported["added"]:
        yield "`include` in .syncd.yaml has them all already."
        return
    verb = "Would add" if imported["dry_run"] else "Added"
    yield f"{verb} to `include` in .syncd.yaml:"
    for pattern in imported["added"]:
        yield f"  {pattern}"
    if not imported["dry_run"]:
        yield "Nothing was converted, and a new file of these kinds needs no import."
        yield "Next: `syncd check`, commit .syncd.yaml, and then `syncd find WORDS`."


def _list_counts(imported: Imported) -> str:
    counts = []
    for plural, number in imported["counts"].items():
        if number:
            counts.append(counted(number, plural[:-1].replace("_", " ")))
    return ", ".join(counts)


def _render_copies(copies: list[Copies]) -> Iterator[str]:
    if copies:
        yield "Copies and links that are one directive:"
    for item in copies[:_MOST_LISTED]:
        others = some([_shorten(file) for file in item["others"]], _MOST_LISTED)
        yield f"  {item['name']}: {_shorten(item['file'])}, and {others}"
    yield from more_line(copies, _MOST_LISTED, "  and {} more")


def _render_unread(unread: list[Unread]) -> Iterator[str]:
    """Render a few lines for each reason, however large the source is."""
    groups = defaultdict(list)
    for item in unread:
        groups[item["reason"], item["field"] is not None].append(item)
    folder = _find_outside_folder([item["file"] for item in unread])
    if folder:
        yield f"In {_shorten(folder)}:"
    for (reason, has_fields), items in groups.items():
        files = [_shorten(file, folder) for file in dict.fromkeys(item["file"] for item in items)]
        yield f"Not read ({reason}):"
        if has_fields:
            fields = list(dict.fromkeys(f"`{item['field']}`" for item in items))
            yield f"  {some(fields, 2 * _MOST_LISTED)} in {some(files, 2)}"
        else:
            yield f"  {some(files, _MOST_LISTED)}"
    if any(len(items) > _MOST_LISTED for items in groups.values()):
        yield "With --json, `unread` lists them all."


def _find_outside_folder(files: list[str]) -> str | None:
    """Return the folder that holds all these files, if it is not the current one."""
    if not files or not all(map(os.path.isabs, files)):
        return None
    folder = os.path.commonpath([os.path.dirname(file) for file in files])
    return folder if os.path.relpath(folder).startswith("..") else None


def _shorten(file: str, folder: str | None = None) -> str:
    return min(file, os.path.relpath(file, folder), key=len) if os.path.isabs(file) else file


def describe_how_to_activate(imported: Imported) -> str:
    steps = "commit or propose the files; then `syncd activate NAME`"
    if imported["counts"]["helpers"]:
        steps = f"read each new helper, and set `implementation_status: approved`; {steps}"
    return f"For a trigger to fire: {steps}."
