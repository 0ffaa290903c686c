"""Talks to a remote through the `git` program, which alone knows the user's credentials and SSH config."""

import contextlib
import os
import re
import subprocess
import tempfile

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal
from syncd.base.location import Location
from syncd.base.wording import clipped, did_you_mean
from syncd.storage.git import program
from syncd.storage.git.store import Store

_CREDENTIALS = re.compile(r"(?<=://)[^\s/@]+@")
_NOISE = (
    "hint:",
    "To ",
    "Done",
    "error: failed to push some refs",
    "Please make sure",
    "and the repository exists",
)


class Rejected(Exception):
    """A push did not land. The message is git's."""


class Remote:
    def __init__(
        self, location: Location, name: str, seconds: float, may_be_a_url: bool = False
    ) -> None:
        known = names(location)
        if name not in known and not may_be_a_url:
            hint = f"add it with `git remote add {name} URL`, or name another with `git config syncd.remote NAME`"
            raise Refusal(
                Code.NO_REMOTE,
                f"this clone has no remote `{name}`",
                did_you_mean(name, known, hint),
            )
        self.name = name
        self.label = _CREDENTIALS.sub("", name)
        self._location = location
        self._seconds = seconds

    def push_urls(self) -> list[str]:
        return (
            program.answer(self._location, "remote", "get-url", "--push", "--all", self.name) or ""
        ).split("\n")

    def has_push_url(self) -> bool:
        return self.push_urls() != [program.answer(self._location, "remote", "get-url", self.name)]

    def branches(self, url: str | None = None) -> dict[str, str]:
        # The name is better than its own URL, as it brings that remote's settings.
        is_own = url is None or url == program.answer(
            self._location, "remote", "get-url", self.name
        )
        listed = self._require(
            "reach", "ls-remote", "--heads", "--", self.name if is_own else str(url)
        )
        rows = (line.partition("\trefs/heads/") for line in listed.split("\n"))
        return {name: commit for commit, _, name in rows if name}

    def fetch(self, branch: str, into: str) -> None:
        """By name, since a shallow or single-branch clone's own refspec leaves the branch out."""
        # FETCH_HEAD is the user's: a `git pull` at this moment would merge what it names.
        options = (
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--no-filter",
        )
        self._require(
            "fetch from",
            "fetch",
            *options,
            "--refmap=",
            "--",
            self.name,
            f"+refs/heads/{branch}:{into}",
        )

    def push(self, commit: str, branch: str) -> bool:
        """False if the branch was there already."""
        options = ("--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
        # git refuses to push one branch to a remote that is set up as a mirror.
        one_branch = ("-c", f"remote.{self.name}.mirror=false") if "=" not in self.name else ()
        code, out, err = self._run(
            *one_branch, "push", *options, "--", self.name, f"{commit}:refs/heads/{branch}"
        )
        if code:
            reasons = [line.rpartition("\t")[2] for line in out.split("\n") if line.startswith("!")]
            raise Rejected(_in_brief("\n".join([*reasons, err])))
        return not out.count("\n=\t")

    def _require(self, verb: str, *arguments: str) -> str:
        code, out, err = self._run(*arguments)
        if code:
            hint = f"records are safe in this clone; once `git fetch {self.label}` works, try again"
            raise Fault(Code.REMOTE_FAILED, f"cannot {verb} {self.label}: {_in_brief(err)}", hint)
        return out

    def _run(self, *arguments: str) -> tuple[int, str, str]:
        # Files and not pipes: a shared SSH connection outlives git, and would keep a pipe open.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            command = program.git_command(self._location, *arguments)
            environment = program.git_environment()
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=environment
            )
            try:
                code = child.wait(self._seconds)
            except subprocess.TimeoutExpired:
                _end(child)
                hint = "records are safe in this clone; run `syncd sync` later, or with a longer --timeout"
                raise Fault(
                    Code.REMOTE_TIMEOUT, f"{self.label} did not answer in {self._seconds:g} s", hint
                ) from None
            out.seek(0)
            err.seek(0)
            return code, os.fsdecode(out.read()), err.read().decode(errors="replace")


def names(location: Location) -> list[str]:
    return (program.answer(location, "remote") or "").split()


def for_requests(store: Store) -> str | None:
    """`records.remote` is passed over, since a file in the repository must not choose where a token goes."""
    return _chosen(store, "syncd.remote")


def for_pushing(store: Store, branch: str) -> str | None:
    return _chosen(
        store, f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote"
    )


def _chosen(store: Store, *settings: str) -> str | None:
    known = store.remotes()
    named = [name for setting in settings for name in store.setting(setting)[-1:]]
    return next(
        (one for one in [*named, "origin", *(known if len(known) == 1 else ())] if one in known),
        None,
    )


def _end(child: "subprocess.Popen[bytes]") -> None:
    """git stays in our process group, where it can ask for a password, so its helpers are found one by one."""
    import psutil

    with contextlib.suppress(psutil.Error):
        family = psutil.Process(child.pid).children(recursive=True)
        child.terminate()  # On SIGTERM git removes its locks.
        for member in family:
            with contextlib.suppress(psutil.Error):
                member.kill()
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(2)
    child.kill()
    child.wait()


def _in_brief(said: str) -> str:
    lines = (
        line.strip().removeprefix("remote:").strip().removeprefix("fatal: ")
        for line in said.split("\n")
    )
    kept = dict.fromkeys(line.rstrip(".") for line in lines if line and not line.startswith(_NOISE))
    return clipped(_CREDENTIALS.sub("", "; ".join(kept)), 500) or "git gave no reason"
