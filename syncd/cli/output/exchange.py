"""Renders what an import did, and what it could not convert."""

from collections.abc import Iterator

from syncd.base.replies.imports import Imported, ImportProblem
from syncd.base.wording import counted
from syncd.cli.output.style import concat, paint_error


def render_import_problem(problem: ImportProblem) -> Iterator[str]:
    record = f"{problem['record']}: " if problem["record"] else ""
    yield concat(f"{problem['file']}: ", paint_error("error"), f": {record}{problem['message']}")
    yield f"   = help: {problem['hint']}"


def render_import(imported: Imported) -> Iterator[str]:
    counts = []
    for plural, number in imported["counts"].items():
        if number:
            counts.append(counted(number, plural[:-1].replace("_", " ")))
    yield f"Imported {', '.join(counts) or 'nothing new'}."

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
    if imported["problems"]:
        yield f"Could not convert everything: {counted(len(imported['problems']), 'problem')}."
    if imported["written"]:
        files = counted(len(imported["written"]), "file")
        yield f"Wrote {files}. Nothing is committed yet; `git status` lists them."


def describe_how_to_activate(imported: Imported) -> str:
    steps = "commit or propose the files; then `syncd activate NAME`"
    if imported["counts"]["helpers"]:
        steps = f"read each new helper, and set `implementation_status: approved`; {steps}"
    return f"For a trigger to fire: {steps}."
