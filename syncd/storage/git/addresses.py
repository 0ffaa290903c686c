"""The address of another repository, as a user gave it or a file holds it."""

import os
import re
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import UsageError
from syncd.base.location import Location

_SCHEMES = ("https", "http", "ssh", "git+ssh", "git", "file")
_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*)://(?:(?P<user>[^/]*)@)?(?P<rest>.*)")
_SSH_SHORTHAND = re.compile(r"(?:[^/@:]+@)?(?P<host>\[[^/]+\]|[^/@:]{2,}):.*")
_REMOTE_HELPER = re.compile(r"[\w+.-]*::")
# A password with a slash in it, or one in front of an SSH host, where git would print it.
_STRAY_PASSWORD = re.compile(r"[\w+.-]+://[^/@:\[]*:(?!\d+/)[^/@]*/.*@|[^/@:]+:[^/]*@[^/]*:")
_HINT = "give what you would give `git clone`: an https or ssh URL, or a folder"


class Address(NamedTuple):
    shown: str  # It has no credentials, so it may be printed and committed.
    target: str  # What git is given.
    has_credentials: bool = False


def parse_address(location: Location, url: str, folder: str | None = None) -> Address:
    """Read a URL or a path. A relative one starts in `folder`, or else at the worktree's top.

    No message quotes the URL, as it may hold a password.
    """
    if not url.strip() or not url.isprintable():
        raise _refuse("it is empty, or has a control character")
    if url.startswith("-"):
        raise _refuse("it starts with a dash")
    if _REMOTE_HELPER.match(url):
        raise _refuse("it names a program to run")
    if _STRAY_PASSWORD.match(url):
        hint = "leave the password out, and let a git credential helper or an SSH key give it"
        raise _refuse("it seems to hold a password that git cannot read", hint)
    parts = _URL.fullmatch(url)
    if parts:
        return _parse_url(parts)
    if _SSH_SHORTHAND.fullmatch(url):
        return Address(url, url)
    return _parse_path(location, url, folder)


def _parse_url(parts: re.Match[str]) -> Address:
    url = parts[0]
    scheme, user, rest = parts["scheme"], parts["user"], parts["rest"]
    if scheme not in _SCHEMES:
        raise _refuse(f"its scheme is none of {', '.join(_SCHEMES)}")
    if scheme.startswith("http"):
        if "?" in rest or "#" in rest:
            raise _refuse("it has a ? or a #")
        # A token often stands where the user's name does.
        return Address(f"{scheme}://{rest}", url, has_credentials=user is not None)
    if user and ":" in user:
        url = f"{scheme}://{user.partition(':')[0]}@{rest}"
        return Address(url, url, has_credentials=True)
    return Address(url, url)


def _parse_path(location: Location, path: str, folder: str | None) -> Address:
    path = os.path.expanduser(path)
    if os.path.isabs(path):
        return Address(path, path)
    start = os.path.realpath(folder) if folder else location.top
    target = os.path.normpath(os.path.join(start, path))
    shown = os.path.relpath(target, location.top)
    if not shown.startswith("."):
        shown = f"./{shown}"
    if folder is None and not os.path.exists(target):
        # A linked worktree may lie anywhere, and the path was most likely meant for the main one.
        target = os.path.normpath(os.path.join(os.path.dirname(location.common_dir), path))
    return Address(shown, target)


def _refuse(why: str, hint: str = _HINT) -> UsageError:
    return UsageError(Code.BAD_URL, f"that is not the URL of a git repository: {why}", hint)
