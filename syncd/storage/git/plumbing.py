"""The store's backend that runs the `git` program."""

import contextlib
import os
import re
import subprocess
import time
import weakref
from collections.abc import Mapping
from functools import cached_property

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.location import Location
from syncd.storage.git import program
from syncd.storage.git.cat_file import CatFile, GitObject
from syncd.storage.git.objects import Item
from syncd.storage.git.sizes import LARGEST_OBJECT, TooLarge

_COST_OF_A_START = 30  # In exchanges with a git that is running.
_CONFIG_CACHE_SECONDS = 1.0
_WRITE_OPTIONS = program.config_options(
    "core.fsync=objects,reference",
    "core.fsyncMethod=fsync",
    "core.fsyncObjectFiles=true",  # For git before 2.36.
    f"core.hooksPath={os.devnull}",  # syncd's refs are no business of the user's hooks.
)
_NOT_IN_A_REF = re.compile(r"[\0- ~^:?*\[\\]|\.\.|@\{")
# Where no such ref exists, git takes this for the output of `git describe`, and finds that commit.
_LIKE_A_DESCRIPTION = re.compile(r"-g[0-9a-fA-F]{4,}$")
_SMALL_FILE_SUFFIXES = (".json", ".yaml", ".yml", ".md")


class Plumbing:
    """Serves any repository that git can open. `cost` adds up the work that it has done."""

    def __init__(self, location: Location) -> None:
        self.cost = 0
        self._location = location
        self._cat_file = CatFile(location)
        self._settings: dict[str, list[str]] = {}
        self._settings_version: object = None
        # For a partial clone: what will probably be read, and what of that is known to be absent.
        self._expected_blobs: set[str] = set()
        self._expected_trees: set[str] = set()
        self._missing_blobs: set[str] = set()
        weakref.finalize(self, self._cat_file.close)
        _require_safe(location)

    @cached_property
    def promisor(self) -> str | None:
        """The remote that a partial clone fetches from."""
        for remote in self.remotes():
            if self.setting(f"remote.{remote}.promisor")[-1:] == ["true"]:
                return remote
        return next(iter(self.setting("extensions.partialclone")), None)

    def close(self) -> None:
        self._cat_file.close()

    def head_ref(self) -> str | None:
        head_file = os.path.join(self._location.git_dir, "HEAD")
        with contextlib.suppress(OSError), open(head_file, "rb") as stream:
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
        target = self._read_object(name)
        return target.id if target else None

    def find_commit(self, ref: str) -> str | None:
        """Return a ref's target, if that is a commit and the repository has it."""
        target = None if _NOT_IN_A_REF.search(ref) else self._read_object(ref)
        return target.id if target and target.kind == "commit" else None

    def ref_names(self) -> list[str]:
        listing = self._output("for-each-ref", "--format=%(refname)")
        return [os.fsdecode(name) for name in listing.split()]

    def setting(self, name: str) -> list[str]:
        # git lists the section and the key in lower case, and what lies between as it is written.
        section, _, rest = name.partition(".")
        subsection, dot, key = rest.rpartition(".")
        return self._load_settings().get(f"{section.lower()}.{subsection}{dot}{key.lower()}", [])

    def remotes(self) -> list[str]:
        settings = self._load_settings()
        matches = (re.fullmatch(r"remote\.(.+)\.(?:push)?url", name) for name in settings)
        return list(dict.fromkeys(match[1] for match in matches if match))

    def has(self, object_id: str) -> bool:
        if self.promisor:
            # Unlike `cat-file`, with `--missing` this fetches nothing in any version of git.
            options = ("--objects", "--no-walk", "--filter=tree:0", "--missing=allow-any")
            listing = self._answer("rev-list", *options, object_id, "--") or ""
            return object_id in listing.split()
        try:
            return self._read_exactly(object_id) is not None
        except TooLarge:
            return True

    def contains(self, commit: str, ancestor: str) -> bool:
        command = ("--no-replace-objects", "merge-base", "--is-ancestor", ancestor, commit)
        return self._answer(*command) is not None

    def expect_reads(self, tree: str, items: Mapping[str, Item]) -> None:
        """Note a tree's small files, which a partial clone would otherwise fetch one by one."""
        if self.promisor:
            self._expected_trees.add(tree)
            self._expected_blobs.update(
                item.id for name, item in items.items() if name.endswith(_SMALL_FILE_SUFFIXES)
            )

    def read(self, object_id: str, limit: int) -> bytes | None:
        if object_id in self._expected_blobs and object_id not in self._missing_blobs:
            self._find_missing_blobs()
        # What is at hand must be read without the network, however much beside it is missing.
        if object_id in self._missing_blobs:
            self._fetch_missing_blobs()
        return self._read_exactly(object_id, limit)

    def hash_file(self, path: str) -> str:
        # git then reads a huge file piece by piece. It would compress the pieces for nothing.
        options = program.config_options("core.bigFileThreshold=64m", "pack.compression=0")
        return self._output(*options, "hash-object", "--", path).decode().strip()

    def write(self, kind: str, content: bytes) -> str:
        command = ("hash-object", "-w", "-t", kind, "--stdin")
        return self._output(*_WRITE_OPTIONS, *command, given=content).decode().strip()

    def swap(self, name: str, to: str, expected: str | None) -> bool:
        """Move a ref, if it is at `expected`."""
        from syncd.storage.git.packs import flush_folder

        self.cost += _COST_OF_A_START
        command = ("update-ref", name, to, expected or "")
        try:
            # A reftable has one lock for all refs, which a signal to our process group must not
            # leave behind.
            program.output(self._location, *_WRITE_OPTIONS, *command, is_detached=True)
        except Fault:
            current = self.ref(name)
            if current == expected:
                raise
            return current == to
        for folder in (os.path.dirname(name), "reftable"):
            with contextlib.suppress(OSError):
                flush_folder(os.path.join(self._location.common_dir, folder))
        return True

    def _find_missing_blobs(self) -> None:
        from syncd.storage.git import partial

        blobs = self._expected_blobs
        trees = self._expected_trees
        self._expected_blobs = set()
        self._expected_trees = set()
        self._missing_blobs |= blobs & partial.find_missing(self._location, trees)

    def _fetch_missing_blobs(self) -> None:
        from syncd.storage.git import partial

        missing = self._missing_blobs
        self._missing_blobs = set()
        failure = partial.fetch_objects(self._location, str(self.promisor), missing)
        # git would go on to try any other promisor, but this one again is a waste of time.
        if failure is not None and len(self.remotes()) == 1:
            raise program.promisor_error(failure)

    def _load_settings(self) -> dict[str, list[str]]:
        """Return all settings. A change to the clone's file shows at once, others in a second."""
        config_file = os.path.join(self._location.common_dir, "config")
        version = (_stat_version(config_file), time.monotonic() // _CONFIG_CACHE_SECONDS)
        if version != self._settings_version:
            self._settings = _parse_settings(self._output("config", "--list", "-z"))
            self._settings_version = version
        return self._settings

    def _read_exactly(self, object_id: str, limit: int = LARGEST_OBJECT) -> bytes | None:
        found = self._read_object(object_id, limit)
        # To git, an id of SHA-1's length is short for one of SHA-256's.
        return found.content if found and found.id == object_id else None

    def _read_object(self, name: str, limit: int = LARGEST_OBJECT) -> GitObject | None:
        self.cost += 1
        return self._cat_file.read(name, limit)

    def _answer(self, *arguments: str) -> str | None:
        self.cost += _COST_OF_A_START
        return program.answer(self._location, *arguments)

    def _output(self, *arguments: str, given: bytes | None = None) -> bytes:
        self.cost += _COST_OF_A_START
        return program.output(self._location, *arguments, given=given)


def _parse_settings(listing: bytes) -> dict[str, list[str]]:
    settings: dict[str, list[str]] = {}
    for field in program.split_fields(listing):
        name, has_value, value = field.partition("\n")
        settings.setdefault(name, []).append(value if has_value else "true")
    return settings


def _stat_version(file: str) -> object:
    """Return a value that changes whenever the file does."""
    try:
        stat = os.stat(file)
    except FileNotFoundError:
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size


def _require_safe(location: Location) -> None:
    """Refuse another user's repository, whose config could run anything, wherever git would."""
    if _is_owned_by_user(location):
        return
    # git looks at the owner only when it finds the repository itself, and so not with --git-dir.
    command = ["git", "-C", location.top, "rev-parse", "--git-dir"]
    with program.require_git():
        result = subprocess.run(command, capture_output=True, env=program.git_environment())
    if result.returncode:
        reason = result.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
        raise Fault(
            Code.UNREADABLE_REPOSITORY,
            f"cannot open the repository: {reason}",
            "see whether `git status` works here; "
            "the repository must be yours, or listed in safe.directory",
        )


def _is_owned_by_user(location: Location) -> bool:
    if not hasattr(os, "geteuid"):
        return False
    try:
        return all(os.stat(folder).st_uid == os.geteuid() for folder in location)
    except OSError:
        return False
