"""Talks to a remote through the `git` program, which alone knows credentials and SSH config."""

import contextlib
import os
import re
import subprocess
import tempfile

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal
from syncd.base.hints import Call, Hint, Option
from syncd.base.location import Location
from syncd.base.wording import clipped, did_you_mean
from syncd.storage.git import program
from syncd.storage.git.store import Store

_CREDENTIALS = re.compile(r"(?<=://)[^\s/@]+@")
_NOISE_PREFIXES = (
    "hint:",
    "To ",
    "Done",
    "error: failed to push some refs",
    "Please make sure",
    "and the repository exists",
)
_FETCH = (
    "fetch",
    "--quiet",
    "--no-tags",
    "--keep",  # As a pack. A `git prune` at this moment would delete loose objects.
    # FETCH_HEAD is the user's: a `git pull` at this moment would merge what it names.
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-filter",
    "--refmap=",
)
_PUSH = ("push", "--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")


class Rejected(Exception):
    """A push did not land. The message is git's."""


class Remote:
    """One of the clone's remotes, which has `seconds` to answer each request."""

    def __init__(
        self, location: Location, name: str, seconds: float, *, may_be_a_url: bool = False
    ) -> None:
        if not may_be_a_url:
            _require_remote(location, name)
        self.name = name
        self.label = _CREDENTIALS.sub("", name)  # Safe to show.
        self._location = location
        self._seconds = seconds

    def push_urls(self) -> list[str]:
        urls = program.answer(self._location, "remote", "get-url", "--push", "--all", self.name)
        return (urls or "").split("\n")

    def has_push_url(self) -> bool:
        """Return whether pushes go anywhere but where fetches come from."""
        return self.push_urls() != [self._read_fetch_url()]

    def branches(self, url: str | None = None) -> dict[str, str]:
        """Ask the remote, or one of its URLs, where each of its branches is."""
        # The name is better than its own URL, as it brings that remote's settings.
        target = self.name if url is None or url == self._read_fetch_url() else url
        listing = self._require("reach", "ls-remote", "--heads", "--", target)
        rows = (line.partition("\trefs/heads/") for line in listing.split("\n"))
        return {name: commit for commit, _, name in rows if name}

    def fetch(self, branch: str, into: str) -> None:
        """Fetch a branch by name, since a shallow or single-branch clone's refspec omits it."""
        self._require("fetch from", *_FETCH, "--", self.name, f"+refs/heads/{branch}:{into}")

    def push(self, commit: str, branch: str) -> bool:
        """Push a commit to a branch. False if the branch was there already. Raises Rejected."""
        settings = []
        if "=" not in self.name:
            # git refuses to push one branch to a remote that is set up as a mirror.
            settings = ["-c", f"remote.{self.name}.mirror=false"]
        result = self._run(*settings, *_PUSH, "--", self.name, f"{commit}:refs/heads/{branch}")
        # The line for a ref starts with `!` if it was rejected, and `=` if it was up to date.
        if result.returncode:
            lines = result.stdout.split("\n")
            reasons = [line.rpartition("\t")[2] for line in lines if line.startswith("!")]
            raise Rejected(summarize_failure("\n".join([*reasons, result.stderr])))
        return "\n=\t" not in result.stdout

    def _read_fetch_url(self) -> str | None:
        return program.answer(self._location, "remote", "get-url", self.name)

    def _require(self, verb: str, *arguments: str) -> str:
        result = self._run(*arguments)
        if result.returncode:
            raise Fault(
                Code.REMOTE_FAILED,
                f"cannot {verb} {self.label}: {summarize_failure(result.stderr)}",
                f"records are safe in this clone; once `git fetch {self.label}` works, try again",
            )
        return result.stdout

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = program.git_command(self._location, *arguments)
        # Files and not pipes: a shared SSH connection outlives git, and would keep a pipe open.
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env=program.git_environment(),
            )
            self._wait(child)
            stdout.seek(0)
            stderr.seek(0)
            return subprocess.CompletedProcess(
                command,
                child.returncode,
                os.fsdecode(stdout.read()),
                stderr.read().decode(errors="replace"),
            )

    def _wait(self, child: "subprocess.Popen[bytes]") -> None:
        try:
            child.wait(self._seconds)
        except subprocess.TimeoutExpired:
            end_with_descendants(child)
            hint = Hint(
                "records are safe in this clone; run ",
                Call("sync"),
                " later, or with a longer ",
                Option("timeout"),
            )
            message = f"{self.label} did not answer in {self._seconds:g} s"
            raise Fault(Code.REMOTE_TIMEOUT, message, hint) from None


def list_remotes(location: Location) -> list[str]:
    return (program.answer(location, "remote") or "").split()


def choose_request_remote(store: Store) -> str | None:
    """Return the remote on whose forge merge requests are opened.

    `records.remote` is passed over, as a file in the repository must not choose where a token goes.
    """
    return _choose_remote(store, "syncd.remote")


def choose_push_remote(store: Store, branch: str) -> str | None:
    return _choose_remote(
        store, f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote"
    )


def _choose_remote(store: Store, *settings: str) -> str | None:
    """Return the first remote that a setting names, or else origin, or else the only one."""
    known = store.remotes()
    configured = [name for setting in settings for name in store.setting(setting)[-1:]]
    for name in (*configured, "origin"):
        if name in known:
            return name
    return known[0] if len(known) == 1 else None


def _require_remote(location: Location, name: str) -> None:
    known = list_remotes(location)
    if name not in known:
        advice = (
            f"add it with `git remote add {name} URL`, "
            "or name another with `git config syncd.remote NAME`"
        )
        message = f"this clone has no remote `{name}`"
        raise Refusal(Code.NO_REMOTE, message, did_you_mean(name, known, advice))


def end_with_descendants(child: "subprocess.Popen[bytes]") -> None:
    import psutil

    # git stays in our process group, where it can ask for a password. So its own children are
    # found one by one.
    with contextlib.suppress(psutil.Error):
        descendants = psutil.Process(child.pid).children(recursive=True)
        child.terminate()  # On SIGTERM git removes its locks.
        for descendant in descendants:
            with contextlib.suppress(psutil.Error):
                descendant.kill()
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(2)
    child.kill()
    child.wait()


def summarize_failure(stderr: str) -> str:
    """Put git's reasons on one line, without its advice or any credentials."""
    reasons = []
    for line in stderr.split("\n"):
        reason = line.strip().removeprefix("remote:").strip().removeprefix("fatal: ")
        if reason and not reason.startswith(_NOISE_PREFIXES):
            reasons.append(reason.rstrip("."))
    summary = "; ".join(dict.fromkeys(reasons))
    return clipped(_CREDENTIALS.sub("", summary), 500) or "git gave no reason"
