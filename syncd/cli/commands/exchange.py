from collections.abc import Iterator

import click

from syncd.base.replies.imports import Imported, ImportProblem
from syncd.base.wording import counted
from syncd.cli.console import Console, common_options, joined, paint, with_console


@click.group("import")
@common_options
def import_command() -> None:
    """Bring existing material in. Never overwrites."""


@import_command.command("aifp")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@with_console
def aifp(console: Console, sources: tuple[str, ...]) -> None:
    """Convert AIFP directives, flows and helpers to YAML.

    Each SOURCE is a JSON file, or a folder that holds them. Give them all in one run: flows and helper links are
    written into the directives' files, and a file that exists is never changed. Commits nothing.

    Exits 1 if something could not be converted; the rest is still imported.
    """
    _report(console, console.call("import_aifp", sources=list(map(console.from_folder, sources))))


@import_command.command("skill")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@with_console
def skill(console: Console, sources: tuple[str, ...]) -> None:
    """Link Agent Skills and their evals, and record their past iterations.

    Each SOURCE is a skill's folder, its evals.json, its workspace, or a tree of many skills. A skill in this
    repository is linked where it lies; any other is copied to skills/NAME. Importing again adds only what is new.

    Exits 1 if something could not be read; the rest is still imported.
    """
    _report(console, console.call("import_skill", sources=list(map(console.from_folder, sources))))


@import_command.command("directives")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@with_console
def directives(console: Console, sources: tuple[str, ...]) -> None:
    """Convert your own automations from CSV, JSON or YAML.

    Each SOURCE is a file, or a folder of them. The smallest CSV has the columns name and description; a time column
    makes a daily trigger, and an action becomes a helper that waits for your approval. Commits nothing.

    Exits 1 if an entry was left out or needs finishing; the rest is still imported.
    """
    result = console.call("import_directives", sources=list(map(console.from_folder, sources)))
    _report(console, result)
    if result["written"] and not console.as_json:
        review = "read each new helper, and set `implementation_status: approved`; " * bool(
            result["counts"]["helpers"]
        )
        console.tell(
            f"For a trigger to fire: {review}commit or propose the files; then `syncd activate NAME`."
        )


def _report(console: Console, result: Imported) -> None:
    if not console.as_json:
        for problem in result["problems"]:
            console.tell(*_render_problem(problem))
    console.emit(result, _render_import)
    console.exit_code = int(bool(result["problems"]))


def _render_problem(problem: ImportProblem) -> Iterator[str]:
    record = f"{problem['record']}: " if problem["record"] else ""
    yield joined(
        f"{problem['file']}: ",
        paint("error", fg="red", bold=True),
        f": {record}{problem['message']}",
    )
    yield f"   = help: {problem['hint']}"


def _render_import(result: Imported) -> Iterator[str]:
    counts = [
        counted(number, noun[:-1].replace("_", " "))
        for noun, number in result["counts"].items()
        if number
    ]
    yield f"Imported {', '.join(counts)}." if counts else "Imported nothing new."
    if result["unchanged"]:
        yield f"Already here, and the same: {counted(len(result['unchanged']), 'definition')}."
    if result["kept"]:
        yield "Already here, and different. These were kept; the source's versions and their links were not imported:"
        yield from (f"  {file}" for file in result["kept"])
        yield "To take the source's version of one, delete its file and import again."
    if result["problems"]:
        yield f"Could not convert everything: {counted(len(result['problems']), 'problem')}."
    if result["written"]:
        yield f"Wrote {counted(len(result['written']), 'file')}. Nothing is committed yet; `git status` lists them."
