"""Runs a page's examples from top to bottom, in one repository.

- In a `console` block, each line that starts with `$ ` is run by `sh` from the top of the
  repository. The lines under it are what it prints, on both streams. It must exit with 0, unless
  the last of them is `[exit N]`.
- Paste real output. Ids, times, the repository's folder, blank lines and the width of spaces may
  differ. `...` inside a line stands for any text, and alone on a line for any number of lines.
- `<!-- setup: COMMAND -->` runs a command that the reader need not see.
- A `yaml` block that starts with a file's name, such as `# paths/release.yaml`, is that file.
- A `pycon` block is a doctest. They share their names, and start in the repository.
- Other blocks are left alone, as is one with `<!-- not run -->` on the line above it.
"""

import contextlib
import doctest
import re
import subprocess
from typing import NamedTuple

from tests.docs.pages import find_blocks

# Where the pages say that the repository is.
FOLDER = "/home/you/shop"

_FILE = re.compile(r"# ([\w./-]+\.ya?ml)\n")
_SETUP = re.compile(r"^<!-- setup: (.*) -->$", re.MULTILINE)
_COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.MULTILINE)
_EXIT = re.compile(r"^\[exit (\d+)\]\s*\Z", re.MULTILINE)
_VARYING = re.compile(
    r"""
      \d{4}-\d\d-\d\d (?: [T\ ] \d\d:\d\d [:\d.]* Z? )?     # A date or a time
    | (?<=records/) [\d/-]{17} | (?<=blobs/) \w\w/          # A folder of records
    | \b (?=[a-z]*\d) [0-9a-z]{7,} \b | \b [a-f]{7,} \b     # An id
    | (?<=\() [a-z]{10} (?=\))                              # An evaluation's, if it has no digit
    """,
    re.VERBOSE,
)


class File(NamedTuple):
    line: int
    name: str
    content: str


class Command(NamedTuple):
    line: int
    text: str
    output: str
    code: int


class Doctest(NamedTuple):
    line: int
    text: str


def find_examples(page):
    examples = [
        Command(page.count("\n", 0, setup.start()) + 1, setup[1], "...", 0)
        for setup in _SETUP.finditer(page)
    ]
    for block in find_blocks(page):
        if block.is_run:
            examples += _read_block(block)
    return sorted(examples, key=lambda example: example.line)


def _read_block(block):
    named = _FILE.match(block.body)
    if block.language == "yaml" and named:
        yield File(block.line, named[1], block.body)
    elif block.language == "console":
        yield from _read_commands(block)
    elif block.language == "pycon":
        yield Doctest(block.line, block.body)


def _read_commands(block):
    assert block.body.startswith("$ "), f"line {block.line}: a console block starts with a command"
    for found in _COMMAND.finditer(block.body):
        line = block.line + block.body.count("\n", 0, found.start())
        exited = _EXIT.search(found["output"])
        code = int(exited[1]) if exited else 0
        yield Command(line, found["command"], _EXIT.sub("", found["output"]), code)


def matches(expected, printed):
    pattern = "".join(map(_make_pattern, _tidy_lines(expected)))
    tidied = "".join(line + "\n" for line in _tidy_lines(printed))
    return re.fullmatch(pattern, tidied) is not None


def _make_pattern(line):
    if line == "...":
        return r"(?:.*\n)*"
    return ".*".join(map(re.escape, line.split("..."))) + r"\n"


def _tidy_lines(text):
    lines = _VARYING.sub("#", text).splitlines()
    return [" ".join(line.split()) for line in lines if line.strip()]


def run_page(page, repo):
    """Run the examples, and return how many there were."""
    count = 0
    names = {}
    for example in find_examples(page):
        if isinstance(example, File):
            repo.write({example.name: example.content})
        elif isinstance(example, Doctest):
            count += _run_doctest(example, names, repo)
        else:
            _run_command(example, repo)
            count += 1
    return count


def _run_doctest(example, names, repo):
    parser = doctest.DocTestParser()
    test = parser.get_doctest(example.text, names, "the page", "page", example.line - 1)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    runner = doctest.DocTestRunner(verbose=False, optionflags=flags)
    report = []
    with contextlib.chdir(repo.path):
        failed, attempted = runner.run(test, out=report.append, clear_globs=False)
    assert not failed, "".join(report)
    names.update(test.globs)
    return attempted


def _run_command(command, repo):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(["sh", "-c", command.text], cwd=repo.path, encoding="utf-8", **streams)
    printed = done.stdout.replace(str(repo.path), FOLDER)
    assert done.returncode == command.code and matches(command.output, printed), (
        f"line {command.line}: $ {command.text}\n"
        f"--- the page has, with exit code {command.code}:\n{command.output}"
        f"--- it printed, with exit code {done.returncode}:\n{printed}"
    )
