"""The store's work, done by the `git` program."""

import contextlib
import os
import re
import subprocess
import threading
import time
import weakref
from collections.abc import Iterable
from functools import cached_property

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.location import Location
from syncd.storage.git import program
from syncd.storage.git.sizes import TooLarge, require_readable

_COST_OF_A_START = 30  # in exchanges with a git that is running
_CONFIG_SECONDS = 1.0
# `fsyncObjectFiles` is for git before 2.36. syncd's refs are no business of the user's hooks.
_DURABLY = ("core.fsync=objects,reference", "core.fsyncMethod=fsync", "core.fsyncObjectFiles=true")
_WRITING = [part for one in (*_DURABLY, f"core.hooksPath={os.devnull}") for part in ("-c", one)]
_NOT_IN_A_REF = re.compile(r"[\0- ~^:?*\[\\]|\.\.|@\{")
# Where no such ref exists, git takes this for the output of `git describe`, and answers with that commit.
_LIKE_A_DESCRIPTION = re.compile(r"-g[0-9a-fA-F]{4,}$")


class Plumbing:
    def __init__(self, location: Location) -> None:
        self.cost = 0
        self._location = location
        self._reader = _Reader(location)
        self._config: tuple[object, dict[str, list[str]]] = None, {}
        self._expected: set[str] = set()
        self._folders: set[str] = set()
        self._missing: set[str] = set()
        weakref.finalize(self, self._reader.close)
        _require_safe(location)

    @cached_property
    def promisor(self) -> str | None:
        """The remote that a partial clone fetches from."""
        marked = (
            name
            for name in self.remotes()
            if self.setting(f"remote.{name}.promisor")[-1:] == ["true"]
        )
        return next(marked, None) or next(iter(self.setting("extensions.partialclone")), None)

    def close(self) -> None:
        self._reader.close()

    def head_ref(self) -> str | None:
        with (
            contextlib.suppress(OSError),
            open(os.path.join(self._location.git_dir, "HEAD"), "rb") as stream,
        ):
            line = os.fsdecode(stream.readline().strip())
            # With a reftable, the file is only a decoy.
            if line.startswith("ref: ") and not line.endswith("/.invalid"):
                return line.removeprefix("ref: ")
        return self._answer("symbolic-ref", "--quiet", "HEAD")

    def ref(self, name: str) -> str | None:
        if _NOT_IN_A_REF.search(name) or not (name == "HEAD" or name.startswith("refs/")):
            return None
        if _LIKE_A_DESCRIPTION.search(name):
            return self._answer("show-ref", "--verify", "--hash", name)
        return self._ask(name)[0]

    def ref_names(self) -> list[str]:
        return [
            os.fsdecode(name)
            for name in self._output("for-each-ref", "--format=%(refname)").split()
        ]

    def setting(self, name: str) -> list[str]:
        section, _, rest = name.partition(".")
        middle, dot, key = rest.rpartition(".")
        return self._settings().get(f"{section.lower()}.{middle}{dot}{key.lower()}", [])

    def remotes(self) -> list[str]:
        found = (re.fullmatch(r"remote\.(.+)\.(?:push)?url", name) for name in self._settings())
        return list(dict.fromkeys(one[1] for one in found if one))

    def has(self, object_id: str) -> bool:
        if self.promisor:
            # Unlike `cat-file`, with this option it fetches nothing in any version of git.
            options = ("--objects", "--no-walk", "--filter=tree:0", "--missing=allow-any")
            return object_id in (self._answer("rev-list", *options, object_id, "--") or "").split()
        try:
            return self._ask(object_id)[0] == object_id
        except TooLarge:
            return True

    def contains(self, commit: str, ancestor: str) -> bool:
        return (
            self._answer("--no-replace-objects", "merge-base", "--is-ancestor", ancestor, commit)
            is not None
        )

    def expect(self, tree: str, blobs: Iterable[str]) -> None:
        """A partial clone would fetch each of these by itself, when it is read."""
        self._folders.add(tree)
        self._expected.update(blobs)

    def read(self, object_id: str) -> bytes | None:
        if object_id in self._expected or object_id in self._missing:
            self._fetch_expected(object_id)
        found, content = self._ask(object_id)
        # To git, an id of SHA-1's length is short for one of SHA-256's.
        return content if found == object_id else None

    def id_as_stored(self, path: str) -> str:
        return self._output("hash-object", "--", path).decode().strip()

    def write(self, kind: str, content: bytes) -> str:
        return (
            self._output(*_WRITING, "hash-object", "-w", "-t", kind, "--stdin", given=content)
            .decode()
            .strip()
        )

    def swap(self, name: str, to: str, expected: str | None) -> bool:
        from syncd.storage.git.packs import flush_folder

        self.cost += _COST_OF_A_START
        try:
            # A reftable has one lock for all refs, so a signal to our process group must not leave it behind.
            program.output(
                self._location, *_WRITING, "update-ref", name, to, expected or "", is_detached=True
            )
        except Fault:
            if (found := self.ref(name)) != expected:
                return found == to
            raise
        for folder in (os.path.dirname(name), "reftable"):
            with contextlib.suppress(OSError):
                flush_folder(os.path.join(self._location.common_dir, folder))
        return True

    def _fetch_expected(self, needed: str) -> None:
        from syncd.storage.git import partial

        if needed not in self._missing:
            expected, folders, self._expected, self._folders = (
                self._expected,
                self._folders,
                set(),
                set(),
            )
            self._missing |= expected & partial.missing_under(self._location, folders)
        # What is at hand must be read without the network, however much beside it is missing.
        if needed not in self._missing:
            return
        missing, self._missing = self._missing, set()
        said = partial.fetch(self._location, str(self.promisor), missing)
        # git would go on to try any other promisor, but this one again is a waste of time.
        if said is not None and len(self.remotes()) == 1:
            raise program.unfetched(said)

    def _settings(self) -> dict[str, list[str]]:
        """A change to the repository's own file is seen at once, and one to another within a second."""
        key = (
            _stamp(os.path.join(self._location.common_dir, "config")),
            time.monotonic() // _CONFIG_SECONDS,
        )
        if key != self._config[0]:
            settings: dict[str, list[str]] = {}
            for field in program.fields(self._output("config", "--list", "-z")):
                name, has_value, value = field.partition("\n")
                settings.setdefault(name, []).append(value if has_value else "true")
            self._config = key, settings
        return self._config[1]

    def _ask(self, name: str) -> tuple[str | None, bytes | None]:
        self.cost += 1
        return self._reader.ask(name)

    def _answer(self, *arguments: str, extra: dict[str, str] | None = None) -> str | None:
        self.cost += _COST_OF_A_START
        return program.answer(self._location, *arguments, extra=extra)

    def _output(self, *arguments: str, given: bytes | None = None) -> bytes:
        self.cost += _COST_OF_A_START
        return program.output(self._location, *arguments, given=given)


class _Reader:
    """One `git cat-file`, which threads take turns on. It is started again whenever it has gone."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._lock = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None

    def ask(self, name: str) -> tuple[str | None, bytes | None]:
        with self._lock:
            for _ in range(2):
                try:
                    return self._exchange(name)
                except (BrokenPipeError, EOFError):
                    self.close()
                except BaseException:
                    self.close()  # The rest of this answer would be taken for the next.
                    raise
        said = (
            program.attempt(self._location, "cat-file", "-e", name)
            .stderr.decode(errors="replace")
            .strip()
        )
        if program.is_about_a_promisor(said):
            raise program.unfetched(said)
        hint = "see whether `git status` and `git fsck` work here"
        raise Fault(
            Code.UNREADABLE_REPOSITORY,
            f"git cannot read {name}: {said or 'it gave no reason'}",
            hint,
        )

    def close(self) -> None:
        with self._lock:
            child, self._child = self._child, None
            if child:
                with contextlib.suppress(OSError), child:
                    child.kill()

    def _exchange(self, name: str) -> tuple[str | None, bytes | None]:
        self._child = child = self._child or program.start(
            self._location, "--no-replace-objects", "cat-file", "--batch"
        )
        assert child.stdin and child.stdout
        child.stdin.write(os.fsencode(name) + b"\n")
        child.stdin.flush()
        if not (line := child.stdout.readline()).endswith(b"\n"):
            raise EOFError
        if len(heading := line.split()) != 3:
            return None, None
        require_readable(heading[0].decode(), int(heading[2]))
        content = child.stdout.read(int(heading[2]))
        if child.stdout.read(1) != b"\n":
            raise EOFError
        return heading[0].decode(), content


def _stamp(file: str) -> tuple[int, int, int] | None:
    try:
        stat = os.stat(file)
    except FileNotFoundError:
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size


def _require_safe(location: Location) -> None:
    """Another user's config could run anything. git looks at the owner only when it finds the repository itself."""
    with contextlib.suppress(OSError):
        if hasattr(os, "geteuid") and {os.stat(folder).st_uid for folder in location} == {
            os.geteuid()
        }:
            return
    with program.needing_git():
        command = ["git", "-C", location.top, "rev-parse", "--git-dir"]
        done = subprocess.run(command, capture_output=True, env=program.git_environment())
    if done.returncode:
        said = done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
        hint = "see whether `git status` works here; the repository must be yours, or listed in safe.directory"
        raise Fault(Code.UNREADABLE_REPOSITORY, f"cannot open the repository: {said}", hint)
