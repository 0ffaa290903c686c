"""The `import` commands."""

import click

from syncd.base.replies.imports import Imported
from syncd.cli.console import Console
from syncd.cli.options import common_options, complete_files, with_console
from syncd.cli.output.exchange import (
    describe_how_to_activate,
    render_import,
    render_import_problem,
    render_instructions,
)
from syncd.operations import registry

_sources_argument = click.argument(
    "sources", nargs=-1, required=True, metavar="SOURCE...", shell_complete=complete_files
)


@click.group("import")
@common_options
def import_command() -> None:
    """Bring in your instruction files, skills or evals. Never overwrites."""


@import_command.command("instructions")
@click.option("--dry-run", is_flag=True, help="Say what would be included, and write nothing.")
@with_console
def instructions_command(console: Console, dry_run: bool) -> None:
    """Read the instruction files that this repository has, where they lie.

    Finds AGENTS.md, CLAUDE.md, GEMINI.md, Cursor rules, Copilot instructions, skills, commands and
    subagents at any depth, and adds a pattern for each kind to `include` in .syncd.yaml. Each file
    is then a directive. Converts nothing and commits nothing.

    Exits 1 if there is no such file.
    """
    console.emit(console.call(registry.import_instructions, dry_run=dry_run), render_instructions)


@import_command.command("aifp")
@_sources_argument
@with_console
def aifp_command(console: Console, sources: tuple[str, ...]) -> None:
    """Convert AIFP directives, flows and helpers to YAML.

    Each SOURCE is a JSON file, or a folder that holds them. Give them all in one run: flows and
    helper links are written into the directives' files, and a file that exists is never changed.
    Commits nothing.

    Exits 1 if something could not be converted; the rest is still imported.
    """
    files = [console.resolve_file(source) for source in sources]
    _emit_import(console, console.call(registry.import_aifp, sources=files))


@import_command.command("skill")
@_sources_argument
@with_console
def skill_command(console: Console, sources: tuple[str, ...]) -> None:
    """Link Agent Skills and their evals, and record their past iterations.

    Each SOURCE is a skill's folder, its evals.json, its workspace, or a tree of many skills. A
    skill in this repository is linked where it lies; any other is copied to skills/NAME. Importing
    again adds only what is new.

    Exits 1 if something could not be read; the rest is still imported.
    """
    files = [console.resolve_file(source) for source in sources]
    _emit_import(console, console.call(registry.import_skill, sources=files))


@import_command.command("directives")
@_sources_argument
@with_console
def directives_command(console: Console, sources: tuple[str, ...]) -> None:
    """Convert your own automations from CSV, JSON or YAML.

    Each SOURCE is a file, or a folder of them. The smallest CSV has the columns name and
    description; a time column makes a daily trigger, and an action becomes a helper that waits for
    your approval. Commits nothing.

    Exits 1 if an entry was left out or needs finishing; the rest is still imported.
    """
    files = [console.resolve_file(source) for source in sources]
    imported = console.call(registry.import_directives, sources=files)
    _emit_import(console, imported)
    if imported["written"]:
        console.remark(describe_how_to_activate(imported))


@import_command.command("promptfoo")
@click.argument("file", shell_complete=complete_files)
@with_console
def promptfoo_command(console: Console, file: str) -> None:
    """Convert a promptfoo configuration to suites and models.

    Each prompt becomes a suite with all the tests, and each provider a model in .syncd.yaml. An
    assertion that syncd lacks is named, and fails until you replace it. Runs no code, and commits
    nothing.

    Exits 1 if something could not be converted; the rest is still imported.
    """
    _emit_import(console, console.call(registry.import_promptfoo, file=console.resolve_file(file)))


def _emit_import(console: Console, imported: Imported) -> None:
    for problem in imported["problems"]:
        console.remark(*render_import_problem(problem))
    console.emit(imported, render_import)
    console.fail_if(imported["problems"])
