"""Real repositories for tests, and the ways to run syncd in them."""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from syncd.base.location import locate
from syncd.cli.main import run
from syncd.operations import registry
from syncd.operations.dispatch import Dispatcher

PROJECT = Path(__file__).resolve().parent.parent
SYNCD = [sys.executable, "-P", "-m", "syncd"]


class Ran(NamedTuple):
    code: int
    out: str
    err: str


def public_data(name):
    """Third-party files that are not part of this repository."""
    folder = Path(os.environ.get("TEST_DATA", PROJECT.parent / "shared" / "data")) / name
    if not folder.exists():
        pytest.skip(
            f"the public data set {name} is absent; set TEST_DATA to the folder that holds it"
        )
    return folder


def eventually(probe, seconds=30):
    deadline = time.monotonic() + seconds
    while True:
        found = probe()
        if found:
            return found
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def git_version(program):
    text = subprocess.run([program, "version"], capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", text)[:2]))


def use_git(monkeypatch, has_config_hooks):
    """TEST_OTHER_GIT names a second git, so that both ways of installing hooks are tested."""
    for program in filter(None, ["git", os.environ.get("TEST_OTHER_GIT")]):
        if (git_version(program) >= (2, 54)) == has_config_hooks:
            if program != "git":
                monkeypatch.setenv(
                    "PATH", os.path.dirname(program) + os.pathsep + os.environ["PATH"]
                )
            return
    pytest.skip(f"needs a git {'from' if has_config_hooks else 'before'} 2.54; set TEST_OTHER_GIT")


def script(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *options):
        Path(path).mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", *options)
        return repo

    def try_git(self, *arguments, **options):
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=self.path, capture_output=True, text=True, **options
        )
        return Ran(done.returncode, done.stdout, done.stderr)

    def git(self, *arguments, **options):
        ran = self.try_git(*arguments, **options)
        assert ran.code == 0, ran
        return ran.out.strip()

    def write(self, files):
        """Write files. Text is dedented, bytes stay as they are, a dict is JSON, None deletes."""
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            elif isinstance(content, bytes):
                file.write_bytes(content)
            else:
                text = (
                    json.dumps(content)
                    if isinstance(content, dict)
                    else textwrap.dedent(content).lstrip("\n")
                )
                file.write_text(text, encoding="utf-8")

    def commit(self, files=None, message="Change"):
        """Commits everything, past any hook."""
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def have_a_bug(self, is_there):
        """A test, `test_cart`, for the gates of the starter library's fix_bug."""
        test = """
            import os, unittest
            class T(unittest.TestCase):
                def test_cart(self):
                    assert os.path.exists("mended")
        """
        self.write({"test_cart.py": test})
        if not is_there:
            self.write({"mended": "yes\n"})
        self.syncd("trust", "--yes")

    def worktree(self, name):
        self.git("worktree", "add", "-q", self.path.parent / name)
        return Repo(self.path.parent / name)

    def clone(self, name, *options):
        """By URL, since git ignores --depth and --filter for a plain path."""
        self.git("clone", "-q", *options, self.path.as_uri(), self.path.parent / name)
        return Repo(self.path.parent / name)

    def run(self, *arguments):
        """The real command line, in this process."""
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = run(["-C", str(self.path), *map(str, arguments)])
        return Ran(code, out.getvalue(), err.getvalue())

    def spawn(self, *arguments, **options):
        """The real command line, in a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*SYNCD, *map(str, arguments)], cwd=self.path, **pipes | options)

    def syncd(self, *arguments, code=0):
        ran = self.run("--json", *arguments)
        assert ran.code == code, ran
        return json.loads(ran.out)

    def refused(self, *arguments, code=1):
        return self.syncd(*arguments, code=code)["error"]

    def diagnostics(self, *arguments):
        return json.loads(self.run("check", "--json", *arguments).out)["diagnostics"]

    def column(self, query, *parameters):
        return [next(iter(row.values())) for row in self.syncd("sql", query, *parameters)]

    def change_state(self, values, unset, project):
        """Sets and removes keys in one record, which the command line does in two."""
        dispatcher = Dispatcher(locate(str(self.path)))
        dispatcher.run(registry.set_state, set=values, unset=unset, project=project)
        dispatcher.close()
