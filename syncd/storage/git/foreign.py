"""Fetches one commit of another repository, with the user's credentials.

It goes into a scratch bare repository, and is never checked out. So no hook or filter runs, and
this clone gains no object or ref.
"""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, UsageError
from syncd.base.hints import Hint, Option
from syncd.base.location import Location
from syncd.base.wording import did_you_mean
from syncd.storage.git import program
from syncd.storage.git.addresses import Address
from syncd.storage.git.foreign_tree import ForeignTree
from syncd.storage.git.objects import is_object_id
from syncd.storage.git.remotes import end_with_descendants, summarize_failure

MOST_DOWNLOAD_BYTES = 256 * 2**20

_POLL_SECONDS = 0.05
_ABANDONED_SECONDS = 3600
_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
_NOT_IN_A_REF = re.compile(r"^[-+]|[\s~^:?*\[\\]|\.\.|@\{")
_CONNECTION_SETTINGS = (
    r"^((url|http|credential|protocol|ssh)\.|core\.(sshcommand|askpass|gitproxy))"
)
_SETTINGS = program.config_options(
    "protocol.ext.allow=never",
    f"core.hooksPath={os.devnull}",
    "fetch.unpackLimit=1",  # One pack, whose size is quick to watch.
    "gc.auto=0",
    "maintenance.auto=false",
)
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
_EVERYTHING = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")


class ForeignRepository:
    """Another repository, which has `seconds` to answer each request."""

    def __init__(self, location: Location, address: Address, seconds: float) -> None:
        self._location = location
        self._address = address
        self._seconds = seconds
        self._refs: dict[str, str] | None = None

    def find_commit(self, rev: str | None) -> str | None:
        """Ask where a branch, a tag or the default branch is. None if `rev` is a commit's id."""
        ref = self._find_ref(rev)
        if ref is None:
            return None
        refs = self._list_refs()
        return refs.get(ref + "^{}", refs[ref])

    @contextmanager
    def fetch(self, rev: str | None) -> Iterator[ForeignTree]:
        """Fetch a branch, a tag, a commit or the default branch, and yield its files."""
        ref = self._find_ref(rev)
        wanted = ref or str(rev).lower()
        with self._open_scratch() as scratch:
            name = self._download(scratch, wanted, is_ref=ref is not None)
            commit = program.answer(scratch, "rev-parse", "--verify", "-q", name + "^{commit}")
            if commit is None:
                raise self._explain_unknown(str(rev))
            with closing(ForeignTree(scratch, commit)) as tree:
                yield tree

    def _find_ref(self, rev: str | None) -> str | None:
        if rev is not None and (not rev or not rev.isprintable() or _NOT_IN_A_REF.search(rev)):
            hint = "give a branch, a tag or a commit id"
            raise UsageError(Code.UNKNOWN_REVISION, f"{rev[:80]!r} cannot name a revision", hint)
        refs = self._list_refs()
        if rev is None:
            if "HEAD" in refs:
                return "HEAD"
            message = f"{self._address.shown} has no commit on its default branch"
            raise UsageError(Code.UNKNOWN_REVISION, message, Hint("give ", Option("rev", "REV")))
        found = [ref for ref in (rev, f"refs/tags/{rev}", f"refs/heads/{rev}") if ref in refs]
        if len(found) > 1:
            message = f"{self._address.shown} has both a tag and a branch `{rev}`"
            raise UsageError(Code.UNKNOWN_REVISION, message, f"give {' or '.join(found)}")
        if found:
            return found[0]
        if _COMMIT.fullmatch(rev):
            return None
        raise self._explain_unknown(rev)

    def _list_refs(self) -> dict[str, str]:
        if self._refs is None:
            patterns = ("HEAD", "refs/heads/*", "refs/tags/*")
            listing = self._run(self._location, "ls-remote", "--", self._address.target, *patterns)
            rows = (line.partition("\t") for line in listing.splitlines())
            self._refs = {ref: commit for commit, _, ref in rows if is_object_id(commit)}
        return self._refs

    def _download(self, scratch: Location, wanted: str, *, is_ref: bool) -> str:
        """Fetch as little as the server allows, and return the commit's name in `scratch`."""
        target = self._address.target
        if is_ref or is_object_id(wanted):
            try:
                self._run(scratch, *_FETCH, "--depth=1", "--", target, wanted)
                return "FETCH_HEAD"
            except Fault as fault:
                # Some servers give no commit by its id, and the plainest give no shallow history.
                may_differ = not is_ref or "shallow" in fault.message
                if fault.code != Code.REMOTE_FAILED or not may_differ:
                    raise
        if is_ref:
            self._run(scratch, *_FETCH, "--", target, wanted)
            return "FETCH_HEAD"
        self._run(scratch, *_FETCH, "--", target, *_EVERYTHING)
        return wanted

    @contextmanager
    def _open_scratch(self) -> Iterator[Location]:
        # Inside the git directory, an `includeIf "gitdir:..."` gives it this clone's credentials.
        parent = self._location.clone_path("fetching")
        os.makedirs(parent, exist_ok=True)
        _remove_abandoned(parent)
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
            is_sha256 = any(len(commit) == 64 for commit in self._list_refs().values())
            algorithm = "sha256" if is_sha256 else "sha1"
            scratch = Location(folder, folder, folder)
            options = ("--quiet", "--bare", "--template=", f"--object-format={algorithm}")
            created = subprocess.run(
                ["git", "init", *options, folder],
                capture_output=True,
                env=program.git_environment(),
            )
            if created.returncode:
                why = summarize_failure(created.stderr.decode(errors="replace"))
                hint = "check permissions and free space"
                raise Fault(Code.GIT_FAILED, f"git init failed: {why}", hint)
            self._copy_connection_settings(scratch)
            yield scratch

    def _copy_connection_settings(self, scratch: Location) -> None:
        query = ("config", "--local", "--includes", "-z", "--get-regexp", _CONNECTION_SETTINGS)
        for setting in program.split_fields(program.attempt(self._location, *query).stdout):
            name, has_value, value = setting.partition("\n")
            program.output(scratch, "config", "--add", "--", name, value if has_value else "true")

    def _run(self, location: Location, *arguments: str) -> str:
        # Files and not pipes: a shared SSH connection outlives git, and would keep a pipe open.
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            with program.require_git():
                child = subprocess.Popen(
                    program.git_command(location, *_SETTINGS, *arguments),
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    env=program.git_environment(),
                )
            try:
                self._wait(child, location)
            except BaseException:
                end_with_descendants(child)
                raise
            if child.returncode:
                stderr.seek(0)
                raise self._explain_failure(stderr.read().decode(errors="replace"))
            stdout.seek(0)
            return os.fsdecode(stdout.read())

    def _wait(self, child: "subprocess.Popen[bytes]", location: Location) -> None:
        deadline = time.monotonic() + self._seconds
        while child.returncode is None:
            if time.monotonic() > deadline:
                message = f"{self._address.shown} did not answer in {self._seconds:g} s"
                hint = Hint("try again, or with a longer ", Option("timeout"))
                raise Fault(Code.REMOTE_TIMEOUT, message, hint)
            with suppress(subprocess.TimeoutExpired):
                child.wait(_POLL_SECONDS)
            if location != self._location and _measure_objects(location) > MOST_DOWNLOAD_BYTES:
                limit = f"{MOST_DOWNLOAD_BYTES / 2**20:g} MiB"
                message = f"{self._address.shown} is over {limit} to download"
                advice = "name a branch, a tag or a whole commit id, or use a smaller repository"
                raise Refusal(Code.TOO_LARGE, message, advice)

    def _explain_failure(self, stderr: str) -> Fault:
        shown = self._address.shown
        why = summarize_failure(stderr.replace(self._address.target, shown))
        hint = f"nothing was changed; once `git ls-remote {shown}` works, try again"
        return Fault(Code.REMOTE_FAILED, f"cannot fetch {shown}: {why}", hint)

    def _explain_unknown(self, rev: str) -> UsageError:
        names = [ref.split("/", 2)[-1] for ref in self._list_refs() if not ref.endswith("^{}")]
        hint = did_you_mean(rev, names, "give a branch, a tag or a commit id that it has")
        message = f"{self._address.shown} has no branch, tag or commit `{rev}`"
        return UsageError(Code.UNKNOWN_REVISION, message, hint)


def _measure_objects(scratch: Location) -> int:
    size = 0
    for folder, _, names in os.walk(os.path.join(scratch.git_dir, "objects")):
        for name in names:
            with suppress(OSError):  # git renames a pack once it is whole.
                size += os.path.getsize(os.path.join(folder, name))
    return size


def _remove_abandoned(parent: str) -> None:
    """Remove the scratch repositories of processes that were killed."""
    for name in os.listdir(parent):
        folder = os.path.join(parent, name)
        with suppress(OSError):
            if time.time() - os.path.getmtime(folder) > _ABANDONED_SECONDS:
                shutil.rmtree(folder)
