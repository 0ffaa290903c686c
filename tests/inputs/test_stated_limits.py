"""The page of limits gives the numbers that the code has."""

from pkgutil import resolve_name

import pytest

from tests.repos import PROJECT

# The start of a line of the page, its constant, and the unit that the page gives it in.
ROWS = [
    ("A file |", "core.formats.text:MAX_FILE_BYTES", "MiB"),
    ("A file of cases", "core.formats.text:MAX_CASES_BYTES", "MiB"),
    ("All the files of cases", "core.definitions.suites.finished_rules:MAX_SUITE_BYTES", "MiB"),
    ("Any other file", "base.files:LARGEST_READ", "MiB"),
    ("Any other object", "storage.git.sizes:LARGEST_OBJECT", "MiB"),
    ("Nesting in YAML", "core.formats.yaml.events:MAX_NESTING", "deep"),
    ("Nesting in YAML", "core.formats.jsonc:MAX_DEPTH", "deep"),
    ("Parts of a dotted key", "core.formats.toml:MAX_KEY_PARTS", "|"),
    ("Keys, values and brackets", "core.formats.yaml.events:MAX_CASES_EVENTS", "in a file"),
    ("What a file's aliases", "core.formats.yaml.read:MAX_ALIASED_VALUES", "values"),
    ("What a file's aliases", "core.formats.yaml.read:MAX_ALIASED_TEXT", "MiB"),
    ("Rows of CSV", "core.formats.csv:MAX_ROWS", "|"),
    ("Lists and objects", "core.formats.json:MAX_COLLECTIONS", "|"),
    ("Columns of CSV", "core.formats.csv:MAX_CELLS", "cells"),
    ("Cases that one test", "exchange.promptfoo.tests:MOST_COMBINATIONS", "|"),
    ("Cases of one configuration", "exchange.promptfoo.tests:MOST_CASES", "|"),
    ("A configuration, or", "exchange.sources:_LARGEST_BYTES", "MiB"),
    ("A condition", "core.definitions.conditions.parse_text:MAX_DEPTH", "deep"),
    ("A condition", "core.definitions.conditions.parse_text:MAX_LENGTH", "characters"),
    ("Comparisons", "core.definitions.conditions.rules:MAX_COMPARISONS", ""),
    ("A `regex`", "core.definitions.patterns:MAX_REGEX_LENGTH", "characters"),
    ("A `regex`", "core.definitions.patterns:MAX_REGEX_UNROLLED", "parts"),
    ("A `json_schema` |", "core.definitions.patterns:MAX_SCHEMA_VALUES", "values"),
    ("Wildcards", "core.definitions.scopes:MAX_WILDCARDS", ""),
    ("A file pattern", "core.definitions.scopes:MAX_PATTERN_LENGTH", "characters"),
    ("Patterns in one", "core.definitions.scopes:MAX_PATTERNS", "|"),
    ("What the braces", "core.definitions.instructions.globs:MAX_EXPANSIONS", "patterns"),
    ("A shell's code", "core.definitions.commands.shell_code:MAX_CODE_LENGTH", "characters"),
    ("A shell's code", "core.definitions.commands.shell_code:MAX_DEPTH", "deep"),
    ("The steps of a path", "core.check.calls:MAX_STEPS", "|"),
    ("Calls inside calls", "core.check.calls:MAX_DEPTH", "deep"),
    ("A project's state", "repo.arguments:MAX_STATE_BYTES", "KiB"),
    ("A note or a reason", "repo.arguments:MAX_WORDS_BYTES", "KiB"),
    ("A case's `files`, which", "evals.scratch:MOST_COPIED_MIB", ""),
    ("A case's `files` in", "core.formats.text:MAX_FILE_BYTES", "MiB"),
    ("A case's `files` in", "evals.subjects.model:LONGEST_ATTACHED_TEXT", "characters"),
    ("A model's reply", "effects.runtime:LARGEST_OUTPUT", "MiB"),
    ("What the judge is shown", "grading.judge:LONGEST_MATERIAL", "characters"),
    ("The walk of a path subject", "core.engine.simulate:MAX_MOVES", "steps"),
    ("One text in a conversation", "agents.headless.cleaning:LONGEST_TEXT", "characters"),
    ("A line that a client", "agents.headless.side_files:_LONGEST_LINE", "MiB"),
    ("All that an agent prints", "agents.headless.watch:_LARGEST_STREAM_MIB", ""),
    ("A conversation's transcript", "agents.headless.side_files:LARGEST_TRAJECTORY", "MiB"),
    ("A file at `$SYNCD", "agents.headless.side_files:LARGEST_TRAJECTORY", "MiB"),
    ("A request to the daemon", "daemon.server:_LARGEST_REQUEST", "MiB"),
    ("A hook's payload", "cli.guard.run:LARGEST_PAYLOAD", "MiB"),
    ("A message to the language", "lsp.messages:LARGEST_MESSAGE", "MiB"),
    ("A document in which", "lsp.server:MAX_FILE_BYTES", "MiB"),
    ("A form sent", "web.app:_LARGEST_FORM", "MiB"),
    ("A number in an address", "web.request:_LONGEST_NUMBER", "digits"),
    ("A copy has", "operations.libraries.fetch:MOST_FILES", "files"),
    ("A copy has", "operations.libraries.fetch:MOST_BYTES", "MiB"),
]
ROWS_ON_FETCHING = [
    ("The download", "storage.git.foreign:MOST_DOWNLOAD_BYTES", "MiB"),
    ("Files and folders", "storage.git.foreign_tree:MOST_LISTED_FILES", "|"),
    ("Text read to find", "storage.git.foreign_tree:MOST_READ_BYTES", "MiB"),
]
BYTES = {"KiB": 2**10, "MiB": 2**20}


@pytest.mark.parametrize(
    ("page", "rows"), [("limits.md", ROWS), ("library-commands.md", ROWS_ON_FETCHING)]
)
def test_each_stated_limit_is_its_constant(page, rows):
    lines = (PROJECT / "docs/reference" / page).read_text().splitlines()
    for start, constant, unit in rows:
        line = next(line for line in lines if line.removeprefix("| ").startswith(start))
        number = resolve_name(f"syncd.{constant}") // BYTES.get(unit, 1)
        assert f" {number:,} {unit}".rstrip() in line, constant
