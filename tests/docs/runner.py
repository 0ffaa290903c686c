"""Runs a page's examples from top to bottom, in one repository.

- In a `console` block, each line that starts with `$ ` is run by `sh` from the top of the repository. The lines under
  it are what it prints, on both streams. It must exit with 0, unless the last of them is `[exit N]`.
- `...` inside a line stands for any text. Alone on a line, it stands for any number of lines. Blank lines and the
  width of spaces do not count.
- A `yaml` block whose first line is a comment with just a file's name, such as `# paths/release.yaml`, is that file.
- A `pycon` block is a doctest, with the same `...`. They share their names, and start in the repository.
- Other blocks are left alone, as is one with `<!-- not run -->` on the line above it.
"""

import contextlib
import doctest
import re
import subprocess
from typing import NamedTuple

from tests.docs.pages import blocks

_FILE = re.compile(r"# ([\w./-]+\.ya?ml)\n")
_COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.MULTILINE)
_EXIT = re.compile(r"^\[exit (\d+)\]\s*\Z", re.MULTILINE)


class File(NamedTuple):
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


def examples(text):
    for block in blocks(text):
        if block.is_run and block.language == "yaml" and (named := _FILE.match(block.body)):
            yield File(named[1], block.body)
        elif block.is_run and block.language == "console":
            assert block.body.startswith("$ "), (
                f"line {block.line}: a console block starts with a command"
            )
            yield from _commands(block)
        elif block.is_run and block.language == "pycon":
            yield Doctest(block.line, block.body)


def _commands(block):
    for found in _COMMAND.finditer(block.body):
        line = block.line + block.body.count("\n", 0, found.start())
        code = _EXIT.search(found["output"])
        yield Command(
            line, found["command"], _EXIT.sub("", found["output"]), int(code[1]) if code else 0
        )


def matches(expected, printed):
    def pattern(line):
        return (
            r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        )

    tidied = "".join(line + "\n" for line in _lines(printed))
    return re.fullmatch("".join(map(pattern, _lines(expected))), tidied) is not None


def _lines(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def run_page(text, repo):
    """Returns how many commands were run."""
    count, names = 0, {}
    for example in examples(text):
        if isinstance(example, File):
            repo.write({example.name: example.content})
        elif isinstance(example, Doctest):
            count += _interpret(example, names, repo)
        else:
            _run(example, repo)
            count += 1
    return count


def _interpret(example, names, repo):
    test = doctest.DocTestParser().get_doctest(
        example.text, names, "the page", "page", example.line - 1
    )
    runner, said = (
        doctest.DocTestRunner(
            verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        ),
        [],
    )
    with contextlib.chdir(repo.path):
        failed, attempted = runner.run(test, out=said.append, clear_globs=False)
    assert not failed, "".join(said)
    names.update(test.globs)
    return attempted


def _run(command, repo):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(["sh", "-c", command.text], cwd=repo.path, encoding="utf-8", **streams)
    assert done.returncode == command.code and matches(command.output, done.stdout), (
        f"line {command.line}: $ {command.text}\n"
        f"--- the page has, with exit code {command.code}:\n{command.output}"
        f"--- it printed, with exit code {done.returncode}:\n{done.stdout}"
    )
